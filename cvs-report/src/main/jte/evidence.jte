@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.log.LogLine
@param FindingCards.Row row
@param boolean several
!{LogLine line = row.finding().evidence().orElse(null);}
<div class="evidence" id="${row.id()}"><small>@if(several)<b>${row.finding().node().orElse("")}</b> @endif${row.detail()}
@if(line != null)
@if(row.href().isEmpty())<span class="log">${ReportText.place(line)}</span>@else<a class="log" href="${row.href()}">${ReportText.place(line)}</a>@endif
@endif
</small>@if(line != null)<pre>${line.text()}</pre>@endif
@if(!row.cells().isEmpty())<dl class="cells">@for(var cell : row.cells())<div><dt>${cell.getKey()}</dt><dd>${cell.getValue()}</dd></div>@endfor</dl>@endif</div>
