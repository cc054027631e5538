package dev.cvs.cli.internal.vet;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.internal.shared.HostList;
import dev.cvs.report.internal.shared.NextSteps;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.util.List;
import java.util.Set;

/** Shows what {@code cvs vet} found: one line for each node on standard output, and the reasons on standard error. */
final class VetView {

    private VetView() {}

    static void print(Terminal terminal, RunResult result) {
        SetMultimap<String, String> nodesByReason = LinkedHashMultimap.create();
        for (JobResult job : result.jobs()) {
            for (Finding finding : job.findings()) {
                nodesByReason.putAll(describe(job, finding), concerned(job, finding));
            }
        }
        List<String> vetted = result.nodesThatAre(Verdict.PASS);
        result.jobs().stream()
                .filter(job -> !job.nodes().isEmpty())
                .forEach(job -> nodesByReason.putAll(
                        "warning: " + job.title() + ": the job is not meant for this node",
                        Iterables.filter(vetted, node -> !job.nodes().containsKey(node))));
        nodesByReason.putAll("ERROR: no job checked it", result.nodesThatAre(Verdict.SKIPPED));
        nodesByReason
                .asMap()
                .forEach((reason, nodes) ->
                        terminal.err().println(ReportText.oneLine(HostList.fold(nodes) + ": " + reason)));
        terminal.warn(result.warnings());
        NextSteps.of(result).forEach(step -> terminal.err().println("Next: " + ReportText.oneLine(step)));
        terminal.err().flush();
        // One write for each line, so that those of srun's tasks do not mix.
        result.nodes().forEach((node, verdict) -> {
            terminal.out().print((verdict == Verdict.PASS ? "Vetted: " : "Cordon: ") + node + "\n");
            terminal.out().flush();
        });
    }

    /** A finding that names nobody concerns every node that its job ran on, unless it is about those that were left out. */
    private static Set<String> concerned(JobResult job, Finding finding) {
        boolean leftOut = finding.code().equals(Finding.NEEDS);
        Set<String> nodes = Maps.filterValues(job.nodes(), verdict -> (verdict == Verdict.SKIPPED) == leftOut)
                .keySet();
        return finding.node().map(Set::of).orElse(nodes.isEmpty() ? job.nodes().keySet() : nodes);
    }

    private static String describe(JobResult job, Finding finding) {
        return (finding.blocks() ? finding.verdict().name() : "warning") + ": "
                + finding.labels().getOrDefault(Finding.CHECK, job.title()) + ": " + finding.message() + " ["
                + finding.code()
                + "]";
    }
}
