@import dev.cvs.report.internal.shared.ReportText
@import java.util.List
@param JobSection.Cell cell
!{List<String> logs = cell.job().logs();}
@if(cell.search().isPresent())
@template.search(cell.search().get())
@endif
!{List<Long> failed = cell.failedOfAll();}
@if(!failed.isEmpty())<p class="share"><meter value="${failed.get(0)}" max="${failed.get(1)}"></meter> ${ReportText.number(failed.get(0))} of ${ReportText.number(failed.get(1))} failed</p>@endif
@template.figures(ReportText.first(6, cell.figures()))
@if(cell.figures().size() > 6)
<details><summary>${ReportText.count(cell.figures().size() - 6, "more metric")}</summary>
@template.figures(ReportText.after(6, cell.figures()))
</details>
@endif
@if(!logs.isEmpty())
<details class="screen"><summary>${ReportText.count(logs.size(), "log")}</summary>
<p>@template.logs(ReportText.first(64, logs))@if(logs.size() > 64) and ${logs.size() - 64} more beside them.@endif</p>
</details>
@endif
