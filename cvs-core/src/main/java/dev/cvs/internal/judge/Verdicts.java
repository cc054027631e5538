package dev.cvs.internal.judge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.RunClock;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.MeasurementIndex;
import dev.cvs.internal.shared.Release;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The rules by which nodes, jobs and runs get their verdicts. Every {@code PASS} comes from here. */
public final class Verdicts {
    /** The code of the warning that a job did not run because the suite stopped at a fault. */
    public static final String STOPPED = "stopped";

    private static final String NOT_FINITE = "not-finite";

    private Verdicts() {}

    /** Judges an outcome. The caller adds the job's name and times. */
    public static JobResult.Builder job(
            List<String> nodes, Outcome outcome, List<Metric> metrics, List<Threshold> thresholds) {
        return job(nodes, outcome, metrics, thresholds, List.of());
    }

    /** The same for a retest, whose {@code outlier} gates also count these values of good nodes. */
    public static JobResult.Builder job(
            List<String> nodes,
            Outcome outcome,
            List<Metric> metrics,
            List<Threshold> thresholds,
            List<Measurement> peers) {
        Map<String, Metric> declared =
                metrics.stream().collect(toMap(Metric::name, metric -> metric, (first, second) -> first));
        Set<String> covered = new HashSet<>(outcome.checked());
        outcome.measurements().forEach(measurement -> measurement.node().ifPresent(covered::add));

        Set<Finding> findings = new LinkedHashSet<>(outcome.findings());
        boolean knownNotFinite = findings.stream()
                .anyMatch(finding ->
                        finding.verdict() == Verdict.FAIL && finding.code().equals(NOT_FINITE));
        outcome.measurements()
                .forEach(measurement -> flaw(measurement, declared)
                        .filter(flaw -> !(knownNotFinite
                                && flaw.code().equals(NOT_FINITE)
                                && flaw.node().isEmpty()))
                        .ifPresent(findings::add));
        Map<String, Verdict> beforeGates = nodeVerdicts(nodes, covered, outcome.skipped(), findings);
        List<String> sound = nodes.stream()
                .filter(node -> beforeGates.get(node) == Verdict.PASS)
                .toList();
        boolean explained = sound.isEmpty() && findings.stream().anyMatch(Finding::blocks);
        MeasuredDevices devices = new MeasuredDevices(thresholds.isEmpty() ? List.of() : outcome.measurements());
        MeasurementIndex own = new MeasurementIndex(outcome.measurements());
        MeasurementIndex earlier = new MeasurementIndex(peers);
        for (Threshold threshold : thresholds) {
            ThresholdGate.apply(
                            threshold, requireNonNull(declared.get(threshold.metric())), own, earlier, sound, devices)
                    .stream()
                    // When every node is already lost, that its numbers are missing is no news.
                    .filter(finding -> !(explained && finding.code().equals(ThresholdGate.MISSING)))
                    .forEach(findings::add);
        }
        boolean leftOut = !nodes.isEmpty()
                && outcome.skipped().containsAll(nodes)
                && outcome.measurements().isEmpty();
        if (findings.stream().noneMatch(Finding::blocks) && !leftOut) {
            findings.addAll(unmeasured(nodes, covered, outcome));
        }
        return summary(outcome, findings, leftOut ? Verdict.SKIPPED : Verdict.PASS)
                .gated(thresholds.stream().anyMatch(Threshold::bounded))
                .nodes(nodeVerdicts(nodes, covered, outcome.skipped(), findings))
                .metrics(metrics)
                .thresholds(thresholds);
    }

    /**
     * Judges a search, whose groups have been judged already. Only the outcome's checked nodes can pass. A fault that names
     * nobody does not take that from them, because the search has left its nodes unchecked.
     */
    public static JobResult.Builder search(List<String> nodes, Outcome outcome, List<Finding> faults) {
        Set<Finding> findings = new LinkedHashSet<>(faults);
        findings.addAll(outcome.findings());
        if (findings.stream().noneMatch(Finding::blocks)) {
            findings.addAll(unmeasured(nodes, outcome.checked(), outcome));
        }
        List<Finding> aboutNodes = findings.stream()
                .filter(finding -> finding.node().isPresent() || !faults.contains(finding))
                .toList();
        return summary(outcome, findings, Verdict.PASS)
                .nodes(nodeVerdicts(nodes, outcome.checked(), outcome.skipped(), aboutNodes));
    }

    /**
     * Judges what somebody's job left behind. The subject is that job: a log can show that a node is bad, and never that it is good.
     *
     * @param failed whether the job is known to have failed, whoever is to blame. If not, it passes unless an {@code ERROR} names nobody.
     */
    public static JobResult.Builder diagnosis(Set<String> nodes, List<Finding> findings, boolean failed) {
        Map<String, Verdict> verdicts = new TreeMap<>(Maps.toMap(nodes, node -> Verdict.SKIPPED));
        findings.stream()
                .filter(Finding::blocks)
                .forEach(finding ->
                        finding.node().ifPresent(node -> verdicts.merge(node, finding.verdict(), Verdict::worst)));
        boolean doubt = findings.stream()
                .anyMatch(finding -> finding.blocks() && finding.node().isEmpty());
        return JobResult.builder()
                .verdict(failed ? Verdict.FAIL : doubt ? Verdict.ERROR : Verdict.PASS)
                .gated(false)
                .nodes(verdicts)
                .findings(findings);
    }

    /** The findings of the gates alone, with no node required to have a value. */
    public static List<Finding> gates(
            List<Threshold> thresholds, List<Metric> metrics, List<Measurement> measurements) {
        MeasurementIndex own = new MeasurementIndex(measurements);
        MeasurementIndex none = new MeasurementIndex(List.of());
        return thresholds.stream()
                .flatMap(threshold -> metrics.stream()
                        .filter(metric -> metric.name().equals(threshold.metric()))
                        .flatMap(
                                metric -> ThresholdGate.apply(
                                        threshold, metric, own, none, List.of(), new MeasuredDevices(List.of()))
                                        .stream()))
                .toList();
    }

    private static List<Finding> unmeasured(List<String> nodes, Set<String> covered, Outcome outcome) {
        if (covered.isEmpty() && outcome.measurements().isEmpty()) {
            return List.of(Finding.error("not-measured", "the job measured nothing and checked no node"));
        }
        return nodes.stream()
                .filter(node -> !covered.contains(node) && !outcome.skipped().contains(node))
                .map(node -> Finding.error("not-measured", "the job reported nothing about this node")
                        .on(node))
                .toList();
    }

    private static JobResult.Builder summary(Outcome outcome, Set<Finding> findings, Verdict floor) {
        return JobResult.builder()
                .verdict(findings.stream()
                        .filter(Finding::blocks)
                        .map(Finding::verdict)
                        .reduce(floor, Verdict::worst))
                .findings(findings)
                .measurements(outcome.measurements())
                .series(outcome.series())
                .facts(outcome.facts())
                .inventory(outcome.inventory());
    }

    /** Sums up the jobs of a run. The caller adds the times. */
    public static RunResult.Builder run(String name, List<Node> nodes, List<JobResult> jobs, boolean complete) {
        // Nobody is vetted by half a suite.
        Verdict floor = complete ? Verdict.SKIPPED : Verdict.ERROR;
        RunResult.Builder result =
                RunResult.builder().name(name).complete(complete).jobs(jobs).facts(runner());
        Map<String, Verdict> verdicts = new LinkedHashMap<>();
        for (Node node : nodes) {
            verdicts.put(node.name(), floor);
            node.rack().ifPresent(rack -> result.putRacks(node.name(), rack));
        }
        jobs.forEach(job -> job.nodes().forEach((node, verdict) -> verdicts.merge(node, verdict, Verdict::worst)));
        // Nor by a suite that stopped at another node's fault.
        jobs.stream()
                .filter(job -> job.verdict() == Verdict.SKIPPED)
                .filter(job -> job.findings().stream()
                        .anyMatch(finding -> finding.code().equals(STOPPED)))
                .forEach(job ->
                        job.nodes().keySet().forEach(node -> verdicts.replace(node, Verdict.PASS, Verdict.SKIPPED)));
        Verdict verdict = jobs.stream().map(JobResult::verdict).reduce(floor, Verdict::worst);
        return result.nodes(verdicts).verdict(verdict == Verdict.SKIPPED ? Verdict.ERROR : verdict);
    }

    /** The time since then, to the millisecond. */
    public static double secondsSince(Instant then, RunClock clock) {
        return Duration.between(then, clock.now()).toMillis() / 1000.0;
    }

    private static Map<String, String> runner() {
        return ImmutableMap.of(
                "cvs", Release.version(), "java", Runtime.version().toString());
    }

    private static Optional<Finding> flaw(Measurement measurement, Map<String, Metric> declared) {
        if (!Double.isFinite(measurement.value())) {
            return Optional.of(Finding.fail(NOT_FINITE, measurement.metric() + " is " + measurement.value())
                    .about(measurement));
        }
        return declared.containsKey(measurement.metric())
                ? Optional.empty()
                : Optional.of(Finding.error(
                        "job-bug", "the job measured '" + measurement.metric() + "', which its type does not declare"));
    }

    private static Map<String, Verdict> nodeVerdicts(
            List<String> nodes, Set<String> covered, Set<String> skipped, Collection<Finding> findings) {
        Map<String, Verdict> named = new HashMap<>();
        findings.stream()
                .filter(Finding::blocks)
                .forEach(finding -> named.merge(finding.node().orElse(""), finding.verdict(), Verdict::worst));
        // A fault that names none of the nodes could be any of them.
        boolean doubt = !Set.copyOf(nodes).containsAll(named.keySet());
        Map<String, Verdict> verdicts = new LinkedHashMap<>();
        for (String node : nodes) {
            Verdict unnamed = skipped.contains(node)
                    ? Verdict.SKIPPED
                    : covered.contains(node) && !doubt ? Verdict.PASS : Verdict.ERROR;
            verdicts.put(node, named.getOrDefault(node, unnamed));
        }
        return verdicts;
    }
}
