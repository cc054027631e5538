package dev.cvs.cli.internal.vet;

import com.google.common.base.Ascii;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.cvs.HostList;
import dev.cvs.cli.internal.Terminal;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Shows what {@code cvs vet} found: one line for each node on standard output, and the reasons on standard error. */
final class VetView {
    private static final int MAX_REASON_LENGTH = 200;

    private VetView() {}

    static void print(Terminal terminal, RunResult result) {
        SetMultimap<String, String> nodesByReason = LinkedHashMultimap.create();
        for (JobResult job : result.jobs()) {
            for (Finding finding : job.findings()) {
                nodesByReason.putAll(describe(job, finding), concerned(job, finding));
            }
        }
        nodesByReason.putAll("ERROR: no job checked it", result.nodesThatAre(Verdict.SKIPPED));
        nodesByReason
                .asMap()
                .forEach((reason, nodes) ->
                        terminal.err().println(Terminal.oneLine(HostList.fold(nodes) + ": " + reason)));
        terminal.warn(result.warnings());
        terminal.err().flush();
        // One write for each line, so that those of srun's tasks do not mix.
        result.nodes().forEach((node, verdict) -> {
            terminal.out().print((verdict == Verdict.PASS ? "Vetted: " : "Cordon: ") + node + "\n");
            terminal.out().flush();
        });
    }

    /** The first fault of each node that failed. */
    static Map<String, String> faults(RunResult result) {
        Map<String, String> faults = new LinkedHashMap<>();
        result.jobs().stream()
                .flatMap(job -> job.findings().stream())
                .filter(finding -> finding.verdict() == Verdict.FAIL)
                .forEach(finding -> finding.node()
                        .ifPresent(node -> faults.putIfAbsent(
                                node, Ascii.truncate(Terminal.oneLine(finding.message()), MAX_REASON_LENGTH, "..."))));
        return faults;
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
                + finding.labels().getOrDefault("check", job.title()) + ": " + finding.message() + " [" + finding.code()
                + "]";
    }
}
