@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.result.RunResult
@param RunResult run
<section id="record">
<h2>For the record</h2>
<div class="card">
<table class="list facts">
<tr><th>run</th><td>started</td><td>${ReportText.date(run.started())}</td></tr>
@for(var fact : run.facts().entrySet())
@if(!fact.getKey().startsWith("job "))<tr><th></th><td>${fact.getKey()}</td><td>${fact.getValue()}</td></tr>@endif
@endfor
@for(var job : Grouping.by(run.jobs(), cell -> java.util.Map.entry(cell.name(), cell.facts())).entrySet())
!{String title = job.getValue().size() == 1 ? job.getValue().get(0).title() : job.getKey().getKey();}
@for(var fact : job.getKey().getValue().entrySet())
<tr><th>${title}</th><td>${fact.getKey()}</td><td>${fact.getValue()}</td></tr>
!{title = "";}
@endfor
@endfor
</table>
@if(run.suite().isPresent())
<details class="paper"><summary>The suite as it was run</summary><pre>${run.suite().get()}</pre></details>
@endif
</div>
</section>
