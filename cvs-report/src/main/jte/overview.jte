@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.result.RunResult
@import java.util.List
@param Overview overview
@param FindingCards evidence
!{RunResult run = overview.run();}
<section id="summary">
<header class="verdict ${overview.style().style}">
<div class="stamp">${overview.style().sign} ${overview.style().name()}</div>
<div class="headline">
<h1>${overview.headline()}</h1>
<p><b>${run.name()}</b> · ${ReportText.count(run.jobs().size(), "job")} · ${ReportText.date(run.started())} · ${ReportText.time(run.seconds())}</p>
</div>
@if(!overview.nodes().isEmpty() && !overview.isDiagnosis())
<dl class="counts">
@for(VerdictStyle style : List.of(VerdictStyle.PASS, VerdictStyle.FAIL, VerdictStyle.ERROR, VerdictStyle.SKIPPED))
<div class="${overview.count(style) == 0 ? "none" : style.style}"><dt>${style.sign} ${style.meaning}</dt><dd>${ReportText.number(overview.count(style))}</dd></div>
@endfor
</dl>
@endif
</header>
<div class="first">
@if(!overview.trouble().isEmpty())
<div class="card" id="trouble">
<h3>What is wrong</h3>
@for(VerdictStyle style : List.of(VerdictStyle.FAIL, VerdictStyle.ERROR))
@if(overview.count(style) > 0)<p class="hosts"><small>All ${style.name()}</small> <code>${overview.hostList(style)}</code><button type="button" class="copy" hidden>Copy</button></p>@endif
@endfor
@for(Overview.Trouble trouble : ReportText.first(6, overview.trouble()))
@template.trouble(overview, trouble, evidence)
@endfor
@if(overview.trouble().size() > 6)
<details><summary>${overview.trouble().size() - 6} more</summary>
@for(Overview.Trouble trouble : ReportText.first(100, ReportText.after(6, overview.trouble())))
@template.trouble(overview, trouble, evidence)
@endfor
@if(overview.trouble().size() > 106)<p class="dim">The others are under <a href="#nodes">Nodes</a>.</p>@endif
</details>
@endif
</div>
@endif
<div class="card" id="untested">
<h3>What was not tested</h3>
@if(overview.untested().isEmpty())
<p>${overview.trouble().isEmpty() ? "No job of this suite left a node out, and each had limits to meet." : "No job left a node out."}</p>
@else
<ul>@for(String gap : overview.untested())<li>${gap}</li>@endfor</ul>
@endif
@if(!run.warnings().isEmpty() || evidence.warnings() > 0)
<h3>Warnings</h3>
<ul>
@for(String warning : run.warnings())<li>${warning}</li>@endfor
@if(evidence.warnings() > 0)<li>${ReportText.count(evidence.warnings(), "warning")} under <a href="#findings">Findings</a></li>@endif
</ul>
@endif
</div>
</div>
</section>
