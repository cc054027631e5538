@import dev.cvs.report.internal.shared.ReportText
@import java.util.List
@param List<Chart> charts
@if(!charts.isEmpty())
<div class="charts">
@for(Chart chart : charts)
<figure><h4>${chart.title()} <small>${ReportText.joined(" · ", chart.yLabel(), chart.scope())}</small></h4>
<div class="chart" role="img" aria-label="${chart.title()}" data-chart="${chart.json()}"><noscript>Charts need JavaScript.</noscript></div>
<figcaption>${chart.caption()}</figcaption><details class="values screen" hidden><summary>As a table</summary></details></figure>
@endfor
</div>
@endif
