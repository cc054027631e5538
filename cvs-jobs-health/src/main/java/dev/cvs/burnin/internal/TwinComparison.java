package dev.cvs.burnin.internal;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.SlowDevices;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** What shows only beside other devices and other nodes. */
final class TwinComparison {
    /** The rates that depend on one GPU alone. */
    private static final ImmutableSet<String> RATES = ImmutableSet.of("gflops", "memory_bandwidth", "pcie_bandwidth");

    private TwinComparison() {}

    /** Adds the GPUs that are far behind. Gaps between GPUs are no design, but a fault, where another node has none. */
    static Outcome addTo(Outcome outcome, List<Threshold> thresholds) {
        Predicate<Finding> gap = finding -> finding.code().equals(GpuLinks.PARTLY_LINKED);
        Set<String> doubted = outcome.findings().stream()
                .filter(gap.or(Finding::blocks))
                .flatMap(finding -> finding.node().stream())
                .collect(toSet());
        boolean meshElsewhere = outcome.measurements().stream()
                .filter(value -> value.metric().matches("a2a_link|p2p_bandwidth"))
                .anyMatch(value ->
                        value.node().filter(node -> !doubted.contains(node)).isPresent());
        return Outcome.builder()
                .from(outcome)
                .findings(Lists.transform(
                        outcome.findings(),
                        finding -> meshElsewhere && gap.test(finding)
                                ? finding.withVerdict(Verdict.FAIL)
                                        .withMessage("no GPU is linked to all others, unlike on other nodes")
                                        .againstPeers()
                                : finding))
                .addAllFindings(slowDevices(outcome, thresholds))
                .build();
    }

    /** DCGM refuses a node with several models, and RVS names them. A device that has failed needs no second finding. */
    private static List<Finding> slowDevices(Outcome outcome, List<Threshold> thresholds) {
        Function<Finding, List<Object>> device =
                finding -> List.of(finding.node(), finding.labels().getOrDefault(Measurement.DEVICE, ""));
        Set<List<Object>> failed =
                outcome.findings().stream().filter(Finding::blocks).map(device).collect(toSet());
        return outcome.facts().getOrDefault(ToolReader.GPU_MODELS, "").contains(",")
                ? List.of()
                : SlowDevices.among(outcome.measurements(), RATES, thresholds).stream()
                        .filter(slow -> !failed.contains(device.apply(slow)))
                        .toList();
    }
}
