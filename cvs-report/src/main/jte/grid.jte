@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.result.JobResult
@import java.util.List
@param VerdictGrid grid
@param List<JobResult> jobs
!{boolean racked = grid.hasRacks();}
<section id="nodes">
<h2>Nodes <span class="key">@for(VerdictStyle style : List.of(VerdictStyle.PASS, VerdictStyle.FAIL, VerdictStyle.ERROR, VerdictStyle.SKIPPED))<span><i class="${style.style}">${style.sign}</i> ${style.meaning}</span>@endfor</span></h2>
@if(!grid.racks().isEmpty())
<div class="card map ${racked ? "racked" : ""}">
@for(VerdictGrid.Rack rack : grid.racks())
<div>
@if(racked)<h4>${rack.name().isEmpty() ? "no rack" : rack.name()} <small>${rack.count(VerdictStyle.PASS)}/${rack.tiles().size()}</small></h4>@endif
<div class="tiles">@for(VerdictGrid.Tile tile : rack.tiles())!{VerdictStyle style = tile.cell().style();}@if(tile.cell().target().isEmpty())<i class="${style.style}" data-node="${tile.node()}" title="${tile.node()}: ${style.meaning}">${style.sign}</i>@else<a class="${style.style}" href="#${tile.cell().target()}" title="${tile.node()}: ${style.meaning}">${style.sign}</a>@endif@endfor</div>
</div>
@endfor
</div>
@endif
<div class="card scroll">
<table class="grid ${jobs.size() > 9 ? "wide" : ""}">
<thead><tr>@if(racked)<th>Rack</th>@endif<th>Nodes</th>@for(int index = 0; index < jobs.size(); index++)<th class="column"><a href="#job-${index}">${ReportText.title(jobs.get(index))}</a></th>@endfor</tr></thead>
@for(VerdictGrid.Band band : grid.bands())
<tbody>
@for(int index = 0; index < band.rows().size(); index++)
!{VerdictGrid.Row row = band.rows().get(index);}
<tr>@if(racked && index == 0)<th class="rack" rowspan="${band.rows().size()}">${ReportText.hosts(band.racks())}</th>@endif<th class="host ${row.overall().style().blocks() ? "" : "quiet"}" data-node="${row.overall().target().isEmpty() ? row.nodes().get(0) : null}">@if(row.overall().target().isEmpty())${ReportText.hosts(row.nodes())}@else<a href="#${row.overall().target()}">${ReportText.hosts(row.nodes())}</a>@endif@if(row.nodes().size() > 1) <small>×${row.nodes().size()}</small>@endif</th>@for(VerdictGrid.Cell cell : row.cells())<td class="${cell.style().style}">@if(cell.target().isEmpty())${cell.style().sign}@else<a href="#${cell.target()}">${cell.style().sign}</a>@endif</td>@endfor</tr>
@endfor
</tbody>
@endfor
</table>
</div>
</section>
