@import dev.cvs.result.RunResult
@import java.util.List
@param Overview overview
@param FindingCards evidence
!{RunResult run = overview.run();}
<section id="summary">
<header class="verdict ${overview.mark().style}">
<div class="stamp">${overview.mark().sign} ${overview.mark().name()}</div>
<div class="headline">
<h1>${overview.headline()}</h1>
<p><b>${run.name()}</b> · ${Text.count(run.jobs().size(), "job")} · ${Text.date(run.started())} · ${Text.time(run.seconds())}</p>
</div>
@if(!overview.nodes().isEmpty())
<dl class="counts">
@for(Mark mark : List.of(Mark.PASS, Mark.FAIL, Mark.ERROR, Mark.SKIPPED))
<div class="${overview.count(mark) == 0 ? "none" : mark.style}"><dt>${mark.sign} ${mark.meaning}</dt><dd>${Text.number(overview.count(mark))}</dd></div>
@endfor
</dl>
@endif
</header>
<div class="first">
@if(!overview.trouble().isEmpty())
<div class="card" id="trouble">
<h3>What is wrong</h3>
@for(Overview.Trouble trouble : Text.first(6, overview.trouble()))
@template.trouble(overview, trouble, evidence)
@endfor
@if(overview.trouble().size() > 6)
<details><summary>${overview.trouble().size() - 6} more</summary>
@for(Overview.Trouble trouble : Text.first(100, Text.after(6, overview.trouble())))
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
@if(evidence.warnings() > 0)<li>${Text.count(evidence.warnings(), "warning")} under <a href="#findings">Findings</a></li>@endif
</ul>
@endif
</div>
</div>
</section>
