@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.internal.shared.HostList
@param FindingCards evidence
<section id="findings">
<h2>Findings</h2>
@for(FindingCards.Card card : evidence.cards())
!{FindingGroup group = card.group();}
<article class="card finding ${group.style().style}" id="${card.id()}">
<header>@template.badge(group.style())@if(!group.nodes().isEmpty())<span class="host">${HostList.fold(group.nodes())}</span>@endif<p>${group.sentence()}</p><small><a href="#job-${group.cell()}">${ReportText.title(group.job())}</a> · ${group.code()}</small></header>
@for(FindingCards.Row row : ReportText.first(2, card.rows()))
@template.evidence(row, group.findings().size() > 1)
@endfor
@if(card.rows().size() > 2)
<details><summary>${card.rows().size() - 2} more</summary>
@for(FindingCards.Row row : ReportText.after(2, card.rows()))
@template.evidence(row, true)
@endfor
</details>
@endif
@if(!card.rows().isEmpty() && card.rows().size() < group.findings().size())<small>result.json has all ${group.findings().size()}.</small>@endif
</article>
@endfor
@if(evidence.leftOut() > 0)<p class="dim">result.json has ${ReportText.count(evidence.leftOut(), "more finding")}.</p>@endif
</section>
