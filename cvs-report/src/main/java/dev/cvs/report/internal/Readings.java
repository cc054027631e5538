package dev.cvs.report.internal;

import com.google.common.collect.ImmutableMap;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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

    private record Source(String metric, Optional<String> node) {}

    private final JobResult job;
    private final Map<String, Metric> metrics = new HashMap<>();
    private final Map<Subject, List<Finding>> findings;
    private final Map<Source, List<Measurement>> sources;

    private Readings(JobResult job) {
        this.job = job;
        job.metrics().forEach(metric -> metrics.putIfAbsent(metric.name(), metric));
        findings = Grouping.by(job.findings(), Subject::of);
        sources = Grouping.by(job.measurements(), value -> new Source(value.metric(), value.node()));
    }

    /** In the order of the measurements. */
    static List<MetricReading> of(JobResult job) {
        return job.measurements().stream().map(new Readings(job)::read).toList();
    }

    private MetricReading read(Measurement value) {
        List<Threshold> gates =
                job.thresholds().stream().filter(gate -> gate.appliesTo(value)).toList();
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
                divisors,
                own);
    }

    /** The one value of the metric that is the node's or everyone's, and has no label that this one lacks. */
    private Optional<Double> divisor(Measurement value, String metric) {
        List<Double> candidates = Stream.of(value.node(), Optional.<String>empty())
                .distinct()
                .flatMap(node -> sources.getOrDefault(new Source(metric, node), List.of()).stream())
                .filter(other ->
                        value.labels().entrySet().containsAll(other.labels().entrySet()))
                .map(Measurement::value)
                .toList();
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
