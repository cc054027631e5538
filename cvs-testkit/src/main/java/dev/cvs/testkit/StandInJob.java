package dev.cvs.testkit;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.cvs.cluster.ExecResult;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.internal.shared.Workload;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.suite.JobSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Acts out a {@link FakeJob} in the place of one job of a suite. */
final class StandInJob implements TrainingJob {
    private final FakeJob script;
    private final JobSpec job;
    private final JobContext context;
    private final Predicate<String> cutOff;
    private final Instant started;
    private final boolean alone;
    private boolean finished;

    StandInJob(FakeJob script, JobSpec job, JobContext context, Predicate<String> cutOff) {
        this.script = script;
        this.job = job;
        this.context = context;
        this.cutOff = cutOff;
        started = context.clock().now();
        alone = Workload.of(job.factory(), job.config()).judgesNodesAlone();
        List<String> declared = Lists.transform(job.metrics(), Metric::name);
        for (FakeJob.Value value : script.values) {
            if (!declared.contains(value.metric())) {
                throw new AssertionError(job.title() + ": " + Suggestions.unknown("metric", value.metric(), declared));
            }
        }
    }

    @Override
    public List<Finding> prepare() {
        return List.of();
    }

    @Override
    public void launch() {}

    @Override
    public Progress poll() {
        if (script.length.isEmpty()) {
            return Progress.running("hanging");
        }
        Duration elapsed = Duration.between(started, context.clock().now());
        finished = elapsed.compareTo(script.length.get()) >= 0;
        return finished
                ? Progress.finished()
                : Progress.running(
                        "at work for " + Durations.format(elapsed),
                        (double) elapsed.toMillis() / script.length.get().toMillis());
    }

    @Override
    public Outcome verify() {
        Outcome.Builder outcome = Outcome.builder();
        Set<String> sound = new LinkedHashSet<>(context.nodes());
        for (String node : context.nodes()) {
            if (cutOff.test(node)) {
                ExecResult.unreachable(node, FakeCluster.CUT_OFF).finding().ifPresent(outcome::addFindings);
                sound.remove(node);
            }
        }
        if (!finished) {
            return outcome.build();
        }
        List<Finding> faults = script.faults.stream()
                .filter(fault -> sound.contains(fault.node().orElseThrow()))
                .toList();
        faults.stream()
                .filter(fault -> fault.code().equals(FakeJob.CRASH))
                .forEach(crash -> sound.remove(crash.node().orElseThrow()));
        if (alone || sound.size() == context.nodes().size()) {
            outcome.checked(sound);
            job.metrics().forEach(metric -> outcome.addAllMeasurements(measurements(metric, sound)));
        }
        return outcome.addAllFindings(faults).build();
    }

    private List<Measurement> measurements(Metric metric, Set<String> nodes) {
        List<Measurement> own = nodes.stream()
                .flatMap(node -> Streams.findLast(script.values.stream()
                                .filter(value -> value.metric().equals(metric.name()))
                                .filter(value -> value.nodes()
                                        .map(some -> some.contains(node))
                                        .orElse(true)))
                        .map(value -> metric.measured(value.value()).on(node))
                        .stream())
                .toList();
        Comparator<Measurement> rising = Comparator.comparingDouble(Measurement::value);
        List<Measurement> reported = alone || metric.labels().contains(Measurement.DEVICE)
                ? own
                : own.stream()
                        .min(metric.better() == Metric.Better.LOWER ? rising.reversed() : rising)
                        .map(worst -> metric.measured(worst.value()))
                        .stream()
                        .toList();
        return labelsAskedFor(metric).stream()
                .flatMap(labels -> reported.stream().map(value -> value.labelled(labels)))
                .toList();
    }

    private Set<Map<String, String>> labelsAskedFor(Metric metric) {
        Set<Map<String, String>> asked = new LinkedHashSet<>();
        job.thresholds().stream()
                .filter(gate ->
                        gate.metric().equals(metric.name()) || gate.ratioTo().equals(Optional.of(metric.name())))
                .forEach(gate -> asked.add(gate.where()));
        job.locate()
                .filter(locate -> locate.metric().equals(metric.name()))
                .ifPresent(locate -> asked.add(locate.where()));
        asked.remove(Map.of());
        return asked.isEmpty() ? Set.of(Map.of()) : asked;
    }
}
