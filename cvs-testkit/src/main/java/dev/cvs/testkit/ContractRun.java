package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.cvs.Plugins;
import dev.cvs.RunClock;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** One run of a {@link JobContract}, which has met the rules that hold for every run. */
record ContractRun(
        String name, JobResult result, List<FakeStep> steps, Set<Integer> printingSteps, List<String> scripts) {
    /** Gathering results and tidying up may take a few commands after the deadline, and each may hang. */
    private static final Duration WIND_DOWN = Duration.ofMinutes(15);

    static ContractRun of(
            String name,
            FakeOrchestrator cluster,
            RunClock clock,
            JobSpec job,
            BiConsumer<FakeOrchestrator, FakeStep> beforeStep) {
        List<FakeStep> steps = new CopyOnWriteArrayList<>();
        cluster.cluster.beforeStep = step -> {
            steps.add(step);
            beforeStep.accept(cluster, step);
        };
        ThreadLeakDetector leaks = new ThreadLeakDetector();
        JobResult result;
        try {
            result = cluster.runner()
                    .withClock(clock)
                    .withPlugins(Plugins.load(leaks))
                    .run(Suite.of("contract", List.of(job)))
                    .jobs()
                    .get(0);
        } finally {
            boolean unused = Thread.interrupted();
        }
        ContractRun run = new ContractRun(name, result, steps, cluster.cluster.printingSteps, scriptsOf(cluster));
        run.checkResult(job);
        assertThat(cluster.running()).as("the processes left by %s", run).isEmpty();
        assertThat(leaks.survivors()).as("the threads left by %s", run).isEmpty();
        return run;
    }

    /** Whether the evidence depends on the step. Later ones may only gather extras, without which a job can still pass. */
    boolean needs(FakeStep step) {
        Predicate<FakeStep> detaches = other -> other.kind() == FakeStep.Kind.START;
        Predicate<FakeStep> prints = other -> printingSteps.contains(other.number());
        int evidence = lastStep(detaches.and(prints))
                .or(() -> lastStep(detaches.or(prints)))
                .orElse(steps.size() - 1);
        return step.number() <= evidence || step.origin() == evidence;
    }

    /** Whether the job has any use for the node from this step on. */
    boolean usesFrom(FakeStep step, String node) {
        return lastStep(other -> other.nodes().contains(node)).orElse(-1) >= step.number();
    }

    @Override
    public String toString() {
        return name + ", which found "
                + result.findings().stream().map(Finding::message).toList();
    }

    private Optional<Integer> lastStep(Predicate<FakeStep> kind) {
        return Streams.findLast(steps.stream().filter(kind)).map(FakeStep::number);
    }

    private void checkResult(JobSpec job) {
        assertThat(result.seconds()).as("the seconds of %s", this).isLessThan((double)
                job.timeout().plus(WIND_DOWN).toSeconds());
        assertThat(result.findings())
                .filteredOn(finding ->
                        finding.code().equals("exception") && finding.labels().containsKey("exception"))
                .as("the exceptions of %s", name)
                .isEmpty();
        assertThat(result.measurements())
                .filteredOn(measurement -> !isDeclared(measurement))
                .as("the measurements of %s whose name, unit or labels are not declared", name)
                .isEmpty();
    }

    private boolean isDeclared(Measurement measurement) {
        return result.metrics().stream()
                .anyMatch(metric -> metric.name().equals(measurement.metric())
                        && metric.unit().equals(measurement.unit())
                        && metric.labels().containsAll(measurement.labels().keySet()));
    }

    private static List<String> scriptsOf(FakeOrchestrator cluster) {
        return cluster.commands().stream()
                .map(command -> command.node() + ": " + command.script() + command.stdin())
                .toList();
    }
}
