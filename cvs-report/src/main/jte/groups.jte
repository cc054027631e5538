@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.result.Location
@import java.util.List
@param TriedGroups search
@param List<Location.Group> groups
@if(!groups.isEmpty())
<table class="list groups">
@for(Location.Group group : groups)
<tr><td>@template.badge(VerdictStyle.of(group.verdict()))</td><td>round ${group.round()}</td><th class="host">${ReportText.hosts(group.nodes())}</th><td class="number">${search.figure(group)}</td><td>${group.reason().orElse("")} @template.logs(ReportText.first(4, group.logs()))</td></tr>
@endfor
</table>
@endif
