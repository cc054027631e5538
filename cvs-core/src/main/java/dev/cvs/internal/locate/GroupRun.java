package dev.cvs.internal.locate;

import dev.cvs.internal.judge.Verdicts;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A trial with what the job said of it.
 *
 * @param measurements those that are compared or gated
 * @param worst the measurement that is its figure
 * @param cause the gravest finding, if it did not pass
 * @param crashed see {@link Trial#crashed}
 */
public record GroupRun(
        int round,
        List<String> nodes,
        List<Measurement> measurements,
        Optional<Measurement> worst,
        Optional<Finding> cause,
        Optional<String> crashed,
        List<Finding> warnings,
        Map<String, String> facts,
        List<String> logs) {
    /** Judges one group by the job's own gates. It must have measured the metric. */
    public static GroupRun of(int round, List<String> nodes, JobSpec job, Outcome outcome, List<String> logs) {
        Locate locate = job.locate().orElseThrow();
        Threshold compared = Threshold.on(locate.metric()).where(locate.where()).build();
        // Outliers are sought among all groups; see Outliers.
        List<Threshold> gates = Stream.concat(Stream.of(compared), job.thresholds().stream())
                .<Threshold>map(gate -> new Threshold.Builder()
                        .from(gate)
                        .outlier(Optional.empty())
                        .build())
                .toList();
        JobResult judged = Verdicts.job(nodes, outcome, job.metrics(), gates)
                .name(job.name())
                .type(job.type())
                .started(Instant.EPOCH)
                .seconds(0)
                .build();
        Comparator<Measurement> rising = Comparator.comparingDouble(Measurement::value);
        Optional<Measurement> worst = outcome.measurements().stream()
                .filter(measurement -> compared.appliesTo(measurement) && Double.isFinite(measurement.value()))
                .min(metric(job).better() == Metric.Better.HIGHER ? rising : rising.reversed());
        List<Optional<String>> named = outcome.findings().stream()
                .filter(finding -> finding.verdict() == Verdict.FAIL)
                .map(Finding::node)
                .distinct()
                .toList();
        return new GroupRun(
                round,
                nodes,
                outcome.measurements().stream()
                        .filter(measurement -> gates.stream().anyMatch(gate -> gate.appliesTo(measurement)))
                        .toList(),
                worst,
                judged.findings().stream().filter(Finding::blocks).max(Comparator.comparing(Finding::verdict)),
                named.size() == 1 ? named.get(0) : Optional.empty(),
                judged.findings().stream().filter(finding -> !finding.blocks()).toList(),
                outcome.facts(),
                logs);
    }

    /** The metric by which the job's groups are compared. */
    public static Metric metric(JobSpec job) {
        String name = job.locate().orElseThrow().metric();
        return job.metrics().stream()
                .filter(metric -> metric.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    /** What the inference needs of it. */
    public Trial trial() {
        return new Trial(
                round,
                nodes,
                cause.map(Finding::verdict).orElse(Verdict.PASS),
                worst.stream().mapToDouble(Measurement::value).findAny(),
                crashed);
    }

    GroupRun failedBy(Finding finding) {
        return new GroupRun(
                round,
                nodes,
                measurements,
                worst,
                cause.or(() -> Optional.of(finding)),
                crashed,
                warnings,
                facts,
                logs);
    }
}
