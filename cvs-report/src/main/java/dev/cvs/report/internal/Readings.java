package dev.cvs.report.internal;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.cvs.internal.shared.MeasurementIndex;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Joins each measurement of a job with its metric, its gates and the findings about it. */
final class Readings {
    /** What a finding has in common with the measurement that it is about. */
    private record Subject(
            Optional<String> metric, Optional<String> node, Map<String, String> labels, Optional<LogLine> evidence) {
        static Subject of(Measurement value) {
            return new Subject(Optional.of(value.metric()), value.node(), value.labels(), value.evidence());
        }

        static Subject of(Finding finding) {
            return new Subject(finding.metric(), finding.node(), finding.labels(), finding.evidence());
        }
    }

    private final JobResult job;
    private final Map<String, Metric> metrics = new HashMap<>();
    private final Map<Subject, List<Finding>> findings;
    private final MeasurementIndex index;
    private final IdentityHashMap<Measurement, List<Threshold>> gatesOf = new IdentityHashMap<>();

    /** The faults that name no metric, by their node and labels. */
    private final Map<List<Object>, List<Finding>> broad;

    private Readings(JobResult job) {
        this.job = job;
        job.metrics().forEach(metric -> metrics.putIfAbsent(metric.name(), metric));
        findings = Grouping.by(job.findings(), Subject::of);
        index = new MeasurementIndex(job.thresholds().isEmpty() ? List.of() : job.measurements());
        job.thresholds()
                .forEach(gate -> index.gatedBy(gate)
                        .forEach(value -> gatesOf.computeIfAbsent(value, unused -> new ArrayList<>(1))
                                .add(gate)));
        broad = Grouping.by(
                job.findings().stream()
                        .filter(finding -> finding.verdict() == Verdict.FAIL
                                && finding.metric().isEmpty())
                        .toList(),
                finding -> job.location().isPresent()
                        ? List.of(finding.node())
                        : List.of(finding.node(), finding.labels(), finding.evidence()));
    }

    /** A search's culprit has failed in the metric that was compared, and a line of wrong data in all that it reports. */
    private List<Finding> broadly(Measurement value) {
        if (job.location().isPresent()) {
            return value.metric().equals(job.location().get().metric())
                            && value.node().isPresent()
                    ? broad.getOrDefault(List.of(value.node()), List.of())
                    : List.of();
        }
        return value.labels().isEmpty() || value.evidence().isEmpty()
                ? List.of()
                : broad.getOrDefault(List.of(value.node(), value.labels(), value.evidence()), List.of());
    }

    /** In the order of the measurements. */
    static List<MetricReading> of(JobResult job) {
        return job.measurements().stream().map(new Readings(job)::read).toList();
    }

    private MetricReading read(Measurement value) {
        List<Threshold> gates = gatesOf.getOrDefault(value, List.of());
        Map<String, Double> divisors = new HashMap<>();
        gates.stream()
                .flatMap(gate -> gate.ratioTo().stream())
                .forEach(metric -> divisor(value, metric).ifPresent(divisor -> divisors.put(metric, divisor)));
        // Values that were measured again and again have one subject, and only the value tells them apart.
        List<Finding> own = findings.getOrDefault(Subject.of(value), List.of()).stream()
                .filter(finding -> finding.value().stream()
                        .allMatch(figure -> Double.compare(figure, value.value()) == 0
                                || divisors.values().stream().anyMatch(divisor -> figure == value.value() / divisor)))
                .toList();
        return new MetricReading(
                metrics.computeIfAbsent(value.metric(), name -> Metric.neutral(name, value.unit())),
                value,
                labels(value),
                gates,
                divisors.isEmpty() ? Map.of() : divisors,
                own.isEmpty() ? broadly(value) : own);
    }

    /** The one value of the metric that is the node's or everyone's, and has no label that this one lacks. */
    private Optional<Double> divisor(Measurement value, String metric) {
        List<Double> candidates = Lists.transform(index.divisors(metric, value), Measurement::value);
        return candidates.stream()
                .findFirst()
                .filter(only -> candidates.size() == 1 && only > 0 && Double.isFinite(only));
    }

    private Map<String, String> labels(Measurement value) {
        return job.labels().isEmpty()
                ? value.labels()
                : ImmutableMap.<String, String>builder()
                        .putAll(job.labels())
                        .putAll(value.labels())
                        .buildKeepingLast();
    }
}
