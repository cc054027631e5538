@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.result.JobResult
@param JobSection section
@param String purpose
!{JobResult first = section.first(); boolean matrix = section.cells().size() > 1;}
<article class="card job">
<header id="${matrix ? null : "job-" + section.cells().get(0).index()}">@template.badge(section.style())<h3>${matrix ? first.name() : ReportText.title(first)}</h3>
<small>${first.type()} · ${section.extent()}</small></header>
@if(!purpose.isEmpty())<p class="dim">${purpose}</p>@endif
@for(String best : ReportText.first(6, section.best()))<p><b>Best:</b> ${best}</p>@endfor
@if(section.best().size() > 6)<p class="dim">result.json has ${section.best().size() - 6} more winners.</p>@endif
@template.charts(ReportText.first(4, section.charts()))
@if(section.charts().size() > 4)
<details><summary>${ReportText.count(section.charts().size() - 4, "more chart")}</summary>
@template.charts(ReportText.after(4, section.charts()))
</details>
@endif
@if(section.chartsLeftOut() > 0)<p class="dim">${ReportText.count(section.chartsLeftOut(), "further chart")} left out; measurements.csv has every value.</p>@endif
@for(JobSection.Cell cell : section.cells())
@if(matrix)
<details id="job-${cell.index()}" open="${VerdictStyle.of(cell.job().verdict()).blocks()}"><summary>@template.badge(VerdictStyle.of(cell.job().verdict())) ${ReportText.labels(cell.job().labels())} <small>${ReportText.time(cell.job().seconds())}${ReportText.isUngated(cell.job()) ? " · ungated" : ""}</small></summary>
@template.cell(cell)
</details>
@else
@template.cell(cell)
@endif
@endfor
</article>
