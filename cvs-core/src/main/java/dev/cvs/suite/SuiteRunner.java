package dev.cvs.suite;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.Plugins;
import dev.cvs.RunClock;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.cluster.CheckedOrchestrator;
import dev.cvs.internal.engine.Retest;
import dev.cvs.internal.engine.RunLauncher;
import dev.cvs.internal.engine.RunSetup;
import dev.cvs.internal.engine.SuiteValidator;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Simulation;
import dev.cvs.internal.shared.Workload;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.RunResult;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Runs suites. It is immutable, and each {@code with} method returns a changed copy. Any number of runs may go on at
 * once, also on one orchestrator, if each has a run folder of its own or none.
 *
 * <pre>{@code
 * try (Orchestrator cluster = Orchestrator.open(Cluster.read(Path.of("cluster.yaml")))) {
 *     RunResult result = SuiteRunner.on(cluster).run(Suite.read(Path.of("acceptance.yaml")));
 * }
 * }</pre>
 */
public final class SuiteRunner {
    private final RunSetup setup;

    private SuiteRunner(RunSetup setup) {
        this.setup = setup;
    }

    /**
     * A runner that writes no files and tells nobody of its progress. On the test kit's fake it keeps the fake's time. On the
     * fake or a mock it runs only the watchers that a job lists.
     */
    public static SuiteRunner on(Orchestrator orchestrator) {
        return new SuiteRunner(new RunSetup.Builder()
                .orchestrator(orchestrator)
                .plugins(Plugins.load())
                .clock(orchestrator instanceof Simulation simulation ? simulation.clock() : RunClock.system())
                .defaultWatchers(!(orchestrator instanceof Simulation) && CheckedOrchestrator.hasViews(orchestrator))
                .build());
    }

    /** Keeps the result, the reports, the resolved suite and every log in this folder, which may not hold another run. */
    public SuiteRunner withRunFolder(Path folder) {
        return new SuiteRunner(setup.toBuilder().folder(folder).build());
    }

    /** Tells this listener of the run's progress, after those that were given earlier. */
    public SuiteRunner withListener(RunListener listener) {
        return new SuiteRunner(setup.toBuilder().addListeners(listener).build());
    }

    /** Keeps deadlines and waits between polls by this clock. */
    public SuiteRunner withClock(RunClock clock) {
        return new SuiteRunner(setup.toBuilder().clock(clock).build());
    }

    /** Takes watchers, reporters and health checks from these plug-ins. Default: {@link Plugins#load()}. */
    public SuiteRunner withPlugins(Plugins plugins) {
        return new SuiteRunner(setup.toBuilder().plugins(plugins).build());
    }

    /** Whether watchers also look at a job that loads the hardware and does not list them. Default: they do. */
    public SuiteRunner withDefaultWatchers(boolean look) {
        return new SuiteRunner(setup.toBuilder().defaultWatchers(look).build());
    }

    /** Puts these, in place of any given earlier, among the result's {@link RunResult#facts}: who ran it, say. */
    public SuiteRunner withFacts(Map<String, String> facts) {
        return new SuiteRunner(setup.toBuilder().facts(facts).build());
    }

    /**
     * Judges only these nodes of the cluster, so that the result has no others. A job across nodes is an {@code ERROR} on a
     * single one, unless {@link #withPeers} lends it partners.
     *
     * @throws ConfigException if there are none, or the cluster lacks one
     */
    public SuiteRunner withNodes(Collection<String> nodes) {
        Set<String> subjects = ImmutableSet.copyOf(nodes);
        List<String> all = Node.names(setup.orchestrator().nodes());
        Set<String> strangers = Sets.difference(subjects, Set.copyOf(all));
        if (subjects.isEmpty() || !strangers.isEmpty()) {
            throw new ConfigException(
                    subjects.isEmpty()
                            ? "there is no node to test"
                            : "the cluster lacks " + HostList.fold(strangers) + "; it has " + HostList.fold(all)
                                    + ", so check which cluster file is given");
        }
        return new SuiteRunner(setup.toBuilder()
                .retest(new Retest(subjects, setup.retest().earlier()))
                .build());
    }

    /**
     * Holds the nodes of {@link #withNodes} to those that passed an earlier run. An {@code outlier} gate counts what those
     * measured then. A few of them also take part in a job across nodes, and in one that compares nodes or their devices.
     */
    public SuiteRunner withPeers(RunResult earlier) {
        return new SuiteRunner(setup.toBuilder()
                .retest(new Retest(setup.retest().subjects(), Optional.of(earlier)))
                .build());
    }

    /**
     * Runs the suite to its end.
     *
     * <p>If the thread is interrupted, or the JVM shuts down as on Ctrl-C, the running job is ended and cleaned up, and
     * the result is saved and returned as {@link RunResult#cancelled}, with the interrupt flag set.
     *
     * @throws ConfigException before any node is touched, if the suite does not fit the cluster or the run folder is taken
     */
    public RunResult run(Suite suite) {
        return claim(setup.forRun(suite), suite).get();
    }

    /**
     * Like {@link #run}, on a thread of its own, on which the listeners are called too.
     *
     * @throws ConfigException at once, as from {@link #run}
     */
    public RunHandle start(Suite suite) {
        RunSetup own = setup.forRun(suite);
        return handle(own, claim(own, suite));
    }

    /**
     * Picks up the run in the run folder, whose runner died or was interrupted. Finished jobs are kept, and processes that
     * are still running are attached to. A run that is complete is returned as it is.
     *
     * @param suite the suite that it began with
     * @throws ConfigException if the folder holds no run, another runner has it, or the suite or the nodes are others
     * @throws CvsException if no node answers; nothing is changed then
     */
    public RunResult resume(Suite suite) {
        return reclaim(setup.forRun(suite), suite).get();
    }

    /** Like {@link #resume}, on a thread of its own. It throws the same exceptions, at once. */
    public RunHandle startResuming(Suite suite) {
        RunSetup own = setup.forRun(suite);
        return handle(own, reclaim(own, suite));
    }

    /**
     * Removes the processes, work folders and containers that the run in the run folder has left on the nodes. The run can
     * still be resumed; its unfinished job then starts again.
     *
     * @param suite the suite that it began with; its secrets may be masked
     * @return a result for each node on which something may remain
     * @throws ConfigException if the folder holds no run, another runner has it, or the nodes are others
     */
    public List<ExecResult> stop(Suite suite) {
        return setup.plugins().inContext(() -> RunLauncher.stop(setup.forRun(suite), suite));
    }

    /**
     * Checks that the suite fits the cluster, and says what each node would run, without connecting.
     *
     * @return for each job, what its {@link TrainingJobFactory#plan} gives if every needed job passes and no condition leaves a node out
     */
    public Map<JobSpec, Map<String, String>> plan(Suite suite) {
        return setup.plugins().inContext(() -> {
            SuiteValidator.check(setup, suite);
            return Maps.toMap(
                    suite.jobs(),
                    job -> setup.nodesOf(job).isEmpty()
                            ? Map.of()
                            : Workload.of(job.factory(), job.config()).plan(setup.nodesOf(job)));
        });
    }

    private static Supplier<RunResult> claim(RunSetup own, Suite suite) {
        return inContext(own.plugins(), () -> {
            SuiteValidator.check(own, suite);
            return RunLauncher.claim(own, suite);
        });
    }

    private static Supplier<RunResult> reclaim(RunSetup own, Suite suite) {
        return inContext(own.plugins(), () -> RunLauncher.reclaim(own, suite));
    }

    private static Supplier<RunResult> inContext(Plugins plugins, Supplier<Supplier<RunResult>> claim) {
        Supplier<RunResult> run = plugins.inContext(claim);
        return () -> plugins.inContext(run);
    }

    private static RunHandle handle(RunSetup own, Supplier<RunResult> run) {
        return RunHandle.start(run, own.cancellation()::request, own.events()::latest);
    }
}
