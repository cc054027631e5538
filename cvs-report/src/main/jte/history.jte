@import dev.cvs.report.internal.shared.ReportText
@import dev.cvs.Numbers
@import dev.cvs.report.History
@param History history
@template.layout(
    title = "History of the nodes",
    charts = false,
    nav = @`<a href="#nodes">Nodes</a><a href="#drifts">Drifts</a>`,
    body = @`
<h1>${history.headline()}</h1>
@for(String problem : history.unreadable())<p>Left out: ${problem}</p>@endfor
<section id="nodes">
<h2>The nodes that failed or could not be checked, the most suspect first</h2>
@for(History.NodeRecord node : history.nodes())
@if(!node.events().isEmpty() || node.errors() > 0)
<details class="card"><summary><b>${node.node()}</b> failed ${node.failures()} of ${node.runs()} runs@if(node.errors() > 0), and ${node.errors()} could not check it@endif. Its latest verdict is @template.badge(VerdictStyle.of(node.latest()))</summary>
<ul>
@for(History.Event event : node.events())
<li>${ReportText.date(event.time())}: ${event.message()}${event.counts() || event.code().equals("replaced") ? "" : " (that part has been replaced)"}<br><small>${event.run()}</small></li>
@endfor
</ul>
</details>
@endif
@endfor
</section>
<section id="drifts">
<h2>Values that have become worse</h2>
<div class="card">
@if(history.drifts().isEmpty())<p>There are none. It takes six runs of a job to tell.</p>@endif
<ul>
@for(History.Drift drift : history.drifts())
<li><b>${drift.node()}</b> ${drift.job()}: ${drift.metric()} went from ${Numbers.format(drift.from())} to ${Numbers.format(drift.to(), drift.unit())}.</li>
@endfor
</ul>
</div>
</section>
`)
