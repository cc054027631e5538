@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.report.Change
@import java.util.List
@param Heatmap map
@param Heatmap.Block block
@param List<Heatmap.Row> rows
!{boolean single = block.columns().isEmpty(); int width = block.columnsPerTable();}
@for(int from = 0; from < Math.max(1, block.columns().size()); from += width)
<div class="scroll"><table class="heat">
<thead><tr><th></th>@if(single)<th>A</th><th>B</th><th>B of A</th>@endif@for(String column : ReportText.first(width, ReportText.after(from, block.columns())))<th>${column}</th>@endfor</tr></thead>
@for(Heatmap.Row row : rows)
<tr><th>${row.name()}</th>
@for(var cell : ReportText.first(width, ReportText.after(from, row.cells())))
@if(cell.isEmpty())
<td class="plain"></td>
@else
!{Change change = cell.get(); String before = Heatmap.value(change.reference(), change); String after = Heatmap.value(change.value(), change);}
@if(single)<td class="plain">${before}</td><td class="plain">${after}</td>@endif
<td class="${map.style(change)}" title="A: ${before}, B: ${after}">${Heatmap.text(change)}</td>
@endif
@endfor
</tr>
@endfor
</table></div>
@endfor
