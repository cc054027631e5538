@import dev.cvs.report.internal.shared.ReportText
@param Overview overview
@param Overview.Trouble trouble
@param FindingCards evidence
!{String racks = overview.racksOf(trouble.nodes());}
<div class="trouble">
<div>@template.badge(trouble.style())</div>
<div>
@if(trouble.nodes().isEmpty())
<span class="dim">No node named</span>
@else
<a class="host" href="#${evidence.target(trouble.reasons().get(0)).id()}">${ReportText.hosts(trouble.nodes())}</a>
<small>${ReportText.joined(" · ", trouble.nodes().size() > 1 ? ReportText.count(trouble.nodes().size(), "node") : "", racks.isEmpty() ? "" : "rack " + racks)}</small>
@endif
</div>
<ul>
@for(FindingGroup reason : ReportText.first(2, trouble.reasons()))
<li><a class="job" href="#${evidence.target(reason).id()}">${ReportText.title(reason.job())}</a> ${reason.sentence()}@if(reason.lastWords().isPresent()): <code>${reason.lastWords().get()}</code>@endif</li>
@endfor
@if(trouble.reasons().size() > 2)<li class="dim">and ${trouble.reasons().size() - 2} more under <a href="#findings">Findings</a></li>@endif
<li class="next">${trouble.nextStep()}</li>
</ul>
</div>
