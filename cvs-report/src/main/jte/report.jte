@import dev.cvs.result.RunResult
@param HtmlReporter.Page page
!{RunResult run = page.overview().run();}
@template.layout(
    title = run.verdict() + ": " + run.name(),
    charts = page.hasCharts(),
    nav = @`
<a href="#summary">Summary</a>
@if(!page.grid().bands().isEmpty())<a href="#nodes">Nodes</a><a href="#lookup">Find a node</a>@endif
@if(!page.evidence().cards().isEmpty())<a href="#findings">Findings</a>@endif
<a href="#jobs">Jobs</a>
<a href="#record">Record</a>
`,
    body = @`
@template.overview(page.overview(), page.evidence())
@if(!page.grid().bands().isEmpty())
@template.grid(page.grid(), run.jobs())
@template.nodes(NodePages.of(page.overview()))
@endif
@if(!page.evidence().cards().isEmpty())
@template.findings(page.evidence())
@endif
<section id="jobs">
<h2>Jobs</h2>
@for(JobSection section : page.sections())
@template.job(section, run.facts().getOrDefault("job " + section.first().name(), ""))
@endfor
</section>
@template.record(run)
`)
