@import dev.cvs.report.internal.shared.ReportText
@param Heatmap map
@param Heatmap.Block block
<h4>${block.title()} <small>${block.scope()}</small></h4>
@template.heatrows(map, block, block.rows())
@if(!block.folded().isEmpty())
<details><summary>${ReportText.count(block.folded().size(), "further row")}; the worst come first</summary>
@template.heatrows(map, block, block.folded())
@if(block.rowsLeftOut() > 0)<small>${ReportText.count(block.rowsLeftOut(), "more row")} left out; cvs compare --all lists every change.</small>@endif
</details>
@endif
