@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.report.Change
@import dev.cvs.report.Comparison
@import dev.cvs.result.RunResult
@import java.util.List
@import java.util.Locale
@param Heatmap map
!{Comparison comparison = map.comparison; VerdictStyle style = VerdictStyle.of(comparison.verdict()); List<Heatmap.Fact> facts = map.facts();}
@template.layout(
    title = comparison.verdict() + ": " + comparison.run().name() + " against its reference",
    charts = false,
    nav = @`<a href="#summary">Summary</a><a href="#heatmap">Heatmap</a>`,
    body = @`
<section id="summary">
<header class="verdict ${style.style}">
<div class="stamp">${style.sign} ${style.name()}</div>
<div class="headline"><h1>${comparison.headline()}</h1><p>B against A, with a tolerance of ${comparison.tolerance().toString()}</p></div>
<dl class="counts">
@for(Change.Kind kind : Change.Kind.values())
!{int count = comparison.changes(kind).size();}
<div class="${count == 0 ? "none" : ""}"><dt>${kind.name().toLowerCase(Locale.ROOT)}</dt><dd>${ReportText.number(count)}</dd></div>
@endfor
</dl>
</header>
<div class="card">
<table class="list sides">
<thead><tr><th></th><th>A, the reference</th><th>B</th></tr></thead>
<tr><th>run</th>@for(RunResult run : List.of(comparison.reference(), comparison.run()))<td>@template.badge(VerdictStyle.of(run.verdict())) ${run.name()} · ${ReportText.date(run.started())}${run.complete() ? "" : " · not finished"}</td>@endfor</tr>
@if(!map.reports.isEmpty())<tr><th>report</th>@for(var report : map.reports)<td><a class="log" href="${FindingCards.href(report)}">${report.toString()}</a></td>@endfor</tr>@endif
@for(Heatmap.Fact fact : facts)
<tr><th>${fact.name()}</th><td>${fact.before()}</td><td>${fact.after()}</td></tr>
@endfor
</table>
@if(!comparison.jobsThatNoLongerPass().isEmpty())<p>Passed in A, but not in B: <b>${String.join(", ", comparison.jobsThatNoLongerPass())}</b></p>@endif
@if(!comparison.nodesThatNoLongerPass().isEmpty())<p>Nodes that no longer pass: <b>${ReportText.hosts(comparison.nodesThatNoLongerPass())}</b></p>@endif
</div>
</section>
<section id="heatmap">
<h2>B as a share of A <span class="key"><span><i class="regressed">✕</i> worse</span><span><i class="improved">✓</i> better</span><span><i class="unknown"></i> no reference</span></span></h2>
@for(var job : map.jobs().entrySet())
<article class="card job"><header><h3>${job.getKey()}</h3></header>
@for(Heatmap.Block block : job.getValue())
@template.heat(map, block)
@endfor
</article>
@endfor
</section>
`)
