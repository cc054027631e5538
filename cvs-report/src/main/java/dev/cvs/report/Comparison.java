package dev.cvs.report;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.report.internal.ComparisonHeadline;
import dev.cvs.report.internal.Heatmap;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A run against an earlier one.
 *
 * <pre>{@code
 * Comparison comparison = Comparison.of(RunResult.read(before), RunResult.read(after), Percent.parse("5%"));
 * comparison.changes(Change.Kind.REGRESSED).forEach(System.out::println);
 * }</pre>
 */
public final class Comparison {
    // So that 0.95 against 1 is within 5%, which binary fractions would deny.
    private static final double ROUNDING = 1e-9;

    private final RunResult reference;
    private final RunResult run;
    private final Percent tolerance;
    private final List<Change> changes;

    /** A cell is known by its labels in any order. */
    private record Job(String name, Map<String, String> labels) {}

    private record Key(Job job, String metric, String unit, Optional<String> node, Map<String, String> labels) {}

    private record Values(JobResult job, List<Double> all) {}

    private Comparison(RunResult reference, RunResult run, Percent tolerance) {
        this.reference = reference;
        this.run = run;
        this.tolerance = tolerance;
        Map<Key, Values> before = valuesOf(reference);
        Map<Key, Values> after = valuesOf(run);
        changes = Sets.union(before.keySet(), after.keySet()).stream()
                .map(key -> change(key, Optional.ofNullable(before.get(key)), Optional.ofNullable(after.get(key))))
                .toList();
    }

    /**
     * Matches measurements by job, metric, unit, node and labels. Of several values that share all of these, the worst
     * counts, or the median if the metric has no good direction. Two results of saved output with one file each are matched whatever the files were called.
     *
     * @param tolerance how far a value may move, as a share of the reference, and count as unchanged
     */
    public static Comparison of(RunResult reference, RunResult run, Percent tolerance) {
        return new Comparison(reference, run, tolerance);
    }

    /** The earlier run. */
    public RunResult reference() {
        return reference;
    }

    /** The later run. */
    public RunResult run() {
        return run;
    }

    /** How far a value may move and count as unchanged. */
    public Percent tolerance() {
        return tolerance;
    }

    /** Every measurement of either run, in the order of the runs. */
    public List<Change> changes() {
        return changes;
    }

    /** The changes of one kind, largest first. */
    public List<Change> changes(Change.Kind kind) {
        return changes.stream()
                .filter(change -> change.kind() == kind)
                .sorted(Change.worstFirst())
                .toList();
    }

    /** The titles of the jobs that passed in the reference, and now do not or are gone. A fault need not move a value. */
    public List<String> jobsThatNoLongerPass() {
        Set<Job> passing = run.jobs().stream()
                .filter(job -> job.verdict() == Verdict.PASS)
                .map(this::identity)
                .collect(toSet());
        return reference.jobs().stream()
                .filter(job -> job.verdict() == Verdict.PASS && !passing.contains(identity(job)))
                .map(JobResult::title)
                .toList();
    }

    /**
     * The nodes that passed a job in the reference, and now fail it or cannot be judged by it, whatever the job's own verdict
     * was. In a job that is new, those count that passed the whole reference.
     */
    public List<String> nodesThatNoLongerPass() {
        Map<Job, Map<String, Verdict>> before = new HashMap<>();
        reference.jobs().forEach(job -> before.put(identity(job), job.nodes()));
        Set<String> nodes = new LinkedHashSet<>();
        for (JobResult job : run.jobs()) {
            Map<String, Verdict> earlier = before.getOrDefault(identity(job), reference.nodes());
            job.nodes().forEach((node, verdict) -> {
                if (earlier.get(node) == Verdict.PASS && (verdict == Verdict.FAIL || verdict == Verdict.ERROR)) {
                    nodes.add(node);
                }
            });
        }
        return Sets.union(run.nodes().keySet(), nodes).stream()
                .filter(nodes::contains)
                .toList();
    }

    /**
     * {@code FAIL} if a measurement regressed or disappeared, or a job or node no longer passes. Otherwise {@code ERROR} if
     * nothing could be compared, and else {@code PASS}. If the later run did not finish, it is {@code ERROR} unless that has failed or regressed.
     */
    public Verdict verdict() {
        Set<Change.Kind> kinds = changes.stream().map(Change::kind).collect(toSet());
        if (!run.complete()) {
            // What it lacks so far is no sign of a fault.
            return kinds.contains(Change.Kind.REGRESSED)
                            || (run.verdict() == Verdict.FAIL && reference.verdict() != Verdict.FAIL)
                    ? Verdict.FAIL
                    : Verdict.ERROR;
        }
        if (kinds.contains(Change.Kind.REGRESSED)
                || kinds.contains(Change.Kind.DISAPPEARED)
                || !jobsThatNoLongerPass().isEmpty()
                || !nodesThatNoLongerPass().isEmpty()) {
            return Verdict.FAIL;
        }
        boolean compared = kinds.contains(Change.Kind.UNCHANGED) || kinds.contains(Change.Kind.IMPROVED);
        return compared ? Verdict.PASS : Verdict.ERROR;
    }

    /** The reason for the verdict, in a few words. */
    public String headline() {
        return ComparisonHeadline.of(this);
    }

    /** A page that works offline, with a heatmap of the later run against the reference. */
    public String toHtml() {
        return Heatmap.html(this, List.of());
    }

    /** The same, with links to the two runs' reports. A relative path starts from the folder of this page. */
    public String toHtml(Path referenceReport, Path runReport) {
        return Heatmap.html(this, List.of(referenceReport, runReport));
    }

    private Job identity(JobResult job) {
        boolean oneFileEach = Stream.of(reference, run)
                .allMatch(result -> result.suite().isEmpty()
                        && result.nodes().isEmpty()
                        && result.jobs().size() == 1);
        return new Job(oneFileEach ? job.type() : job.name(), job.labels());
    }

    private Map<Key, Values> valuesOf(RunResult result) {
        Map<Key, Values> values = new LinkedHashMap<>();
        for (JobResult job : result.jobs()) {
            Job identity = identity(job);
            for (Measurement value : job.measurements()) {
                Key key = new Key(identity, value.metric(), value.unit(), value.node(), value.labels());
                values.computeIfAbsent(key, unused -> new Values(job, new ArrayList<>()))
                        .all
                        .add(value.value());
            }
        }
        return values;
    }

    private Change change(Key key, Optional<Values> before, Optional<Values> after) {
        JobResult job = after.or(() -> before).orElseThrow().job;
        Metric metric = job.metrics().stream()
                .filter(declared -> declared.name().equals(key.metric))
                .findFirst()
                .orElseGet(() -> Metric.neutral(key.metric, key.unit));
        OptionalDouble was =
                before.stream().mapToDouble(values -> worst(values.all, metric)).findAny();
        OptionalDouble is =
                after.stream().mapToDouble(values -> worst(values.all, metric)).findAny();
        Change.Kind kind =
                is.isEmpty() ? Change.Kind.DISAPPEARED : kind(metric, was.orElse(Double.NaN), is.getAsDouble());
        return new Change(job.title(), metric, key.node, key.labels, was, is, kind);
    }

    private Change.Kind kind(Metric metric, double was, double is) {
        if (!Double.isFinite(is)) {
            return Change.Kind.REGRESSED;
        }
        if (!Double.isFinite(was)) {
            return Change.Kind.UNKNOWN;
        }
        if (metric.incidental() || Math.abs(is - was) <= Math.abs(was) * tolerance.fraction() * (1 + ROUNDING)) {
            return Change.Kind.UNCHANGED;
        }
        return metric.better() == (is > was ? Metric.Better.HIGHER : Metric.Better.LOWER)
                ? Change.Kind.IMPROVED
                : Change.Kind.REGRESSED;
    }

    private static double worst(List<Double> values, Metric metric) {
        return values.stream()
                .filter(value -> !Double.isFinite(value))
                .findFirst()
                .orElseGet(() -> switch (metric.better()) {
                    case HIGHER -> Collections.min(values);
                    case LOWER -> Collections.max(values);
                    case NEITHER -> Statistics.median(values);
                });
    }
}
