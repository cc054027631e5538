@import dev.cvs.report.internal.shared.ReportText
@import java.util.List
@param List<JobSection.Figure> figures
!{boolean several = figures.stream().anyMatch(figure -> figure.values() > 1);}
@if(!figures.isEmpty())
<div class="scroll"><table class="list figures">
<thead><tr><th>Metric</th><th class="number">${several ? "Median" : "Value"}</th><th class="number">${several ? "Range" : ""}</th><th class="number">${several ? "Values" : ""}</th><th>Limits</th></tr></thead>
@for(JobSection.Figure figure : figures)
<tr class="${figure.missed() > 0 ? "missed" : null}"><th>${figure.metric().name()}</th><td class="number">${figure.median()}</td><td class="number">${figure.range()}</td><td class="number">${several ? ReportText.number(figure.values()) : ""}</td><td>${figure.limits()}@if(figure.missed() > 0) <span class="badge fail">✕ ${figure.missed()} failed</span>@endif</td></tr>
@endfor
</table></div>
@endif
