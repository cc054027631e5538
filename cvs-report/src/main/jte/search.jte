@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.result.Location
@import java.util.List
@param TriedGroups search
!{List<Location.Group> shown = search.shown(); List<Location.Group> others = new java.util.ArrayList<>(ReportText.after(20, shown)); others.addAll(search.folded());}
<div class="search">
<h4>Groups that locate tried <small>${search.tally()}</small></h4>
<p>Good in this job, whatever others found: <span class="host">${search.location().healthy().isEmpty() ? "no node" : search.location().healthy()}</span></p>
@template.charts(search.charts())
@template.groups(search, ReportText.first(20, shown))
@if(!others.isEmpty())
<details><summary>${ReportText.count(others.size(), shown.size() > 20 ? "more group" : "group")}${shown.size() > 20 ? "" : " that passed"}</summary>
@template.groups(search, ReportText.first(2000, others))
@if(others.size() > 2000)<small>result.json has the others.</small>@endif
</details>
@endif
</div>
