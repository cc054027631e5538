package dev.cvs.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.cvs.Plugins;
import dev.cvs.RunClock;
import dev.cvs.cluster.Node;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What every job type must do. Extend it in the type's tests, and script a cluster on which the job passes. The contract
 * runs the job there with the real engine, and then again with each kind of fault setting in at each of its steps. A step
 * is one call that runs or starts commands or moves files, or the first poll of what was started. It also lets the runner
 * die before and after each call, and has another resume the run.
 *
 * <p>Every run must end soon after its timeout, throw nothing, measure only what it declared, and leave no process and no
 * thread. It must not pass unless the fault spares the step that gives the evidence: the last detached process that
 * prints something or, if there is none, the last step that prints or detaches. A fault of the runner, of the link
 * or of a log must not make a node {@code FAIL}.
 *
 * @param <C> the configuration class
 */
public abstract class JobContract<C> {
    private static final Duration FIRST_TIMEOUT = Duration.ofDays(1);

    private final TrainingJobFactory<C> factory;

    /** The contract for this job type. */
    protected JobContract(TrainingJobFactory<C> factory) {
        this.factory = factory;
    }

    /** A configuration, without secrets, under which the job must read some output. */
    protected abstract C config();

    /** A fresh fake on which the job passes. Give it two nodes or more. */
    protected abstract FakeOrchestrator healthyCluster();

    /** The engine's clock. A job that works on threads of its own needs one that gives them real time. */
    protected RunClock clock(FakeOrchestrator cluster) {
        return cluster.clock();
    }

    @Test
    final void canBeFoundByItsNameAndUsedFromJava() {
        assertThat(Plugins.load().jobType(factory.type())).hasSameClassAs(factory);
        assertThat(factory.description()).isNotBlank().hasLineCount(1);
        assertThat(Modifier.isPublic(factory.configClass().getModifiers()))
                .as("%s is public", factory.configClass())
                .isTrue();
        assertThat(factory.metrics(config())).extracting(Metric::name).doesNotHaveDuplicates();
    }

    @Test
    final void itsConfigurationSurvivesBeingSaved(@TempDir Path folder) throws IOException {
        Suite suite = Suite.of("contract", List.of(job(factory, FIRST_TIMEOUT)));

        Suite read = Suite.read(Files.writeString(folder.resolve("suite.yaml"), suite.toYaml()));

        assertThat(read.jobs().get(0).config()).isEqualTo(config());
    }

    @Test
    final void planningAndCreatingTouchNoNode() {
        List<Node> nodes = healthyCluster().nodes();
        FakeOrchestrator unscripted = FakeOrchestrator.of(nodes);

        Map<String, String> plan = factory.plan(config(), nodes);
        factory.create(JobContext.of(unscripted), config()).close();

        assertThat(plan.keySet()).isSubsetOf(Node.names(nodes));
        assertThat(factory.plan(config(), nodes)).as("a second plan").isEqualTo(plan);
        assertThat(unscripted.commands()).isEmpty();
    }

    @Test
    final void passesOnAHealthyClusterWithTheSameCommandsEachTime() {
        assertThat(healthyRun().scripts())
                .as("the commands of a second run, which must be the same for a run to be resumed")
                .isEqualTo(healthyRun().scripts());
    }

    @Test
    final void neverPassesWhenCommandsPrintNothingAndExitWithZero() {
        neverPasses(ContractFault.SILENCE);
    }

    @Test
    final void neverPassesWhenCommandsPrintGarbage() {
        neverPasses(ContractFault.GARBAGE);
    }

    @Test
    final void neverPassesWhenCommandsFail() {
        neverPasses(ContractFault.FAILURE);
    }

    @Test
    final void neverPassesWhenCommandsAreKilledAfterTheirOutput() {
        neverPasses(ContractFault.CRASH);
    }

    @Test
    final void neverPassesWhenFilesCannotBeMoved() {
        neverPasses(ContractFault.FULL_DISK);
    }

    @Test
    final void neverPassesWhenCommandsHang() {
        neverPasses(ContractFault.HANG);
    }

    @Test
    final void neitherPassesNorBlamesANodeWhenInterrupted() {
        neverPasses(ContractFault.INTERRUPT).forEach(JobContract::blamesNobody);
    }

    @Test
    final void neitherPassesNorBlamesANodeWhenLogsAreNotWhole() {
        neverPasses(ContractFault.DAMAGED_LOG).forEach(JobContract::blamesNobody);
    }

    @Test
    final void blamesNoNodeWhenItsRunnerIsPaused() {
        ContractRun healthy = healthyRun();
        healthy.steps().forEach(step -> blamesNobody(faultyRun(healthy, ContractFault.RUNNER_PAUSED, step)));
    }

    @Test
    final void neitherPassesNorBlamesANodeWhenAllAreUnreachable() {
        neverPasses(ContractFault.ALL_NODES_LOST).forEach(JobContract::blamesNobody);
    }

    @Test
    final void neitherPassesNorBlamesTheOneNodeThatIsUnreachable() {
        ContractRun healthy = healthyRun();
        String lost = requireNonNull(Iterables.getLast(healthy.result().nodes().keySet()));
        for (FakeStep step : healthy.steps()) {
            if (healthy.needs(step) && healthy.usesFrom(step, lost)) {
                ContractRun run = faultyRun(healthy, ContractFault.LAST_NODE_LOST, step);
                assertThat(run.result().nodes().get(lost)).as("%s", run).isIn(Verdict.ERROR, Verdict.SKIPPED);
                blamesNobody(run);
            }
        }
    }

    @Test
    final void comesOutTheSameWhenItsRunnerDiesAndTheRunIsResumed(@TempDir Path scratch) {
        Suite suite = Suite.of("contract", List.of(job(factory, FIRST_TIMEOUT)));
        new ResumeTrials(suite, this::healthyCluster, this::clock, scratch)
                .check(healthyRun().result());
    }

    /** Returns the runs that could not pass. */
    private List<ContractRun> neverPasses(ContractFault fault) {
        ContractRun healthy = healthyRun();
        List<ContractRun> runs = new ArrayList<>();
        for (FakeStep step : Iterables.filter(healthy.steps(), fault::affects)) {
            ContractRun run = faultyRun(healthy, fault, step);
            if (healthy.needs(step)) {
                runs.add(run);
            }
        }
        runs.forEach(run -> assertThat(run.result().verdict()).as("%s", run).isIn(Verdict.FAIL, Verdict.ERROR));
        return runs;
    }

    private static void blamesNobody(ContractRun run) {
        assertThat(run.result().nodes()).as("%s", run).doesNotContainValue(Verdict.FAIL);
    }

    private ContractRun healthyRun() {
        ContractRun run = run("the healthy run", FIRST_TIMEOUT, (cluster, step) -> {});
        assertThat(run.result().verdict()).as("%s", run).isEqualTo(Verdict.PASS);
        assertThat(run.steps()).as("the steps of %s", run).isNotEmpty();
        return run;
    }

    private ContractRun faultyRun(ContractRun healthy, ContractFault fault, FakeStep from) {
        Duration timeout = Duration.ofSeconds(2 * (long) healthy.result().seconds() + 60);
        String name = "the run with " + fault + " from step " + (from.number() + 1) + " of "
                + healthy.steps().size() + " (" + Ascii.toLowerCase(from.kind().name()) + ")";
        return run(name, timeout, (cluster, step) -> {
            if (step.number() == from.number()) {
                fault.strike(cluster);
            }
        });
    }

    private ContractRun run(String name, Duration timeout, BiConsumer<FakeOrchestrator, FakeStep> beforeStep) {
        FakeOrchestrator cluster = healthyCluster();
        return ContractRun.of(name, cluster, clock(cluster), job(new FixedId<>(factory), timeout), beforeStep);
    }

    private JobSpec job(TrainingJobFactory<C> type, Duration timeout) {
        return JobSpec.builder("job", type, config()).timeout(timeout).build();
    }

    /** Gives each job the same id, as a resumed run does. */
    private record FixedId<C>(TrainingJobFactory<C> delegate) implements TrainingJobFactory<C> {
        @Override
        public String type() {
            return delegate.type();
        }

        @Override
        public String description() {
            return delegate.description();
        }

        @Override
        public Class<C> configClass() {
            return delegate.configClass();
        }

        @Override
        public List<Metric> metrics(C config) {
            return delegate.metrics(config);
        }

        @Override
        public TrainingJob create(JobContext context, C config) {
            return delegate.create(JobContext.builder().from(context).id("job").build(), config);
        }
    }
}
