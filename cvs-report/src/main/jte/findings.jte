@import dev.cvs.internal.shared.HostList
@param FindingCards evidence
<section id="findings">
<h2>Findings</h2>
@for(FindingCards.Card card : evidence.cards())
!{Fold fold = card.fold();}
<article class="card finding ${fold.mark().style}" id="${card.id()}">
<header>@template.badge(fold.mark())@if(!fold.nodes().isEmpty())<span class="host">${HostList.fold(fold.nodes())}</span>@endif<p>${fold.sentence()}</p><small><a href="#job-${fold.cell()}">${fold.job().title()}</a> · ${fold.code()}</small></header>
@for(FindingCards.Row row : Text.first(2, card.rows()))
@template.evidence(row, fold.findings().size() > 1)
@endfor
@if(card.rows().size() > 2)
<details><summary>${card.rows().size() - 2} more</summary>
@for(FindingCards.Row row : Text.after(2, card.rows()))
@template.evidence(row, true)
@endfor
</details>
@endif
@if(!card.rows().isEmpty() && card.rows().size() < fold.findings().size())<small>result.json has all ${fold.findings().size()}.</small>@endif
</article>
@endfor
@if(evidence.leftOut() > 0)<p class="dim">result.json has ${Text.count(evidence.leftOut(), "more finding")}.</p>@endif
</section>
