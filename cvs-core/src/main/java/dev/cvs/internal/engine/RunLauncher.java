package dev.cvs.internal.engine;

import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.internal.cluster.CheckedOrchestrator;
import dev.cvs.internal.config.SuiteWriter;
import dev.cvs.internal.shared.HostList;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The three ways to take a run folder: for a new run, to pick one up, or to clean up after one. */
public final class RunLauncher {
    private RunLauncher() {}

    /** Takes the folder for a new run. The caller must then call the result, which is {@link SuiteRunner#run}. */
    public static Supplier<RunResult> claim(RunSetup setup, Suite suite) {
        RunFolder folder =
                RunFolder.claim(setup.folder(), suite, setup.plugins().reporters());
        return () -> {
            try (folder) {
                return new SuiteRun(
                                setup,
                                suite,
                                folder,
                                UUID.randomUUID().toString(),
                                setup.clock().now(),
                                List.of())
                        .run();
            }
        };
    }

    /** Takes the folder of a run that has begun. The caller must then call the result, which is {@link SuiteRunner#resume}. */
    public static Supplier<RunResult> reclaim(RunSetup setup, Suite suite) {
        RunFolder folder = hold(setup);
        try {
            RunResult earlier = RunResult.read(setup.folder().orElseThrow());
            requireSameSuite(setup, earlier, suite);
            if (earlier.complete()) {
                folder.close();
                return () -> {
                    setup.events().runStarted(suite, earlier.jobs());
                    setup.events().runFinished(earlier);
                    return earlier;
                };
            }
            requireSameNodes(setup, earlier);
            SuiteValidator.check(setup, suite);
            requireSomeNode(setup);
            return () -> {
                try (folder) {
                    return goOn(setup, suite, folder, earlier);
                }
            };
        } catch (RuntimeException | Error e) {
            folder.close();
            throw e;
        }
    }

    private static RunResult goOn(RunSetup setup, Suite suite, RunFolder folder, RunResult earlier) {
        earlier.warnings().forEach(folder::warn);
        List<JobResult> finished = folder.state.finished(earlier.jobs());
        String id = earlier.id().orElseGet(() -> UUID.randomUUID().toString());
        return new SuiteRun(
                        setup.toBuilder().facts(earlier.facts()).build(),
                        suite,
                        folder,
                        id,
                        earlier.started(),
                        finished)
                .run();
    }

    /** See {@link SuiteRunner#stop}. */
    public static List<ExecResult> stop(RunSetup setup, Suite suite) {
        try (RunFolder folder = hold(setup)) {
            RunResult earlier = RunResult.read(setup.folder().orElseThrow());
            requireSameNodes(setup, earlier);
            if (!earlier.complete()
                    && (folder.state.state().current().isPresent()
                            || folder.state.state().finished() > earlier.jobs().size())) {
                // What the job had seen is only in its journal. It ends as if it had been interrupted.
                folder.state.beginStopping();
                goOn(setup, suite, folder, earlier);
                boolean unused = Thread.interrupted();
            }
            // From here on the job cannot be picked up, even if this is cut short.
            folder.state.save(folder.state.state().after(folder.state.state().finished()));
            folder.state.dropJournals();
            try (JobEnvironments environments = new JobEnvironments(setup.orchestrator(), suite, folder.state)) {
                return Stream.concat(
                                environments.sweep(folder.state.openInstances()).stream(),
                                environments.removeContainers().stream())
                        .toList();
            }
        }
    }

    private static RunFolder hold(RunSetup setup) {
        Path folder = setup.folder().orElseThrow(() -> new IllegalStateException("no run folder was given"));
        if (!Files.isDirectory(folder.resolve(StateFolder.NAME))) {
            throw new ConfigException(folder + ": is not the folder of a run");
        }
        return RunFolder.hold(folder);
    }

    private static void requireSameSuite(RunSetup setup, RunResult earlier, Suite suite) {
        if (earlier.suite()
                .filter(saved -> SuiteWriter.isWrittenAs(suite, saved, setup.plugins()))
                .isEmpty()) {
            throw new ConfigException("this is not the suite that the run began with; see "
                    + setup.folder().orElseThrow().resolve(Suite.FILE_NAME) + ", or start a new run");
        }
    }

    private static void requireSameNodes(RunSetup setup, RunResult earlier) {
        List<String> nodes = Node.names(setup.nodes());
        if (!nodes.equals(List.copyOf(earlier.nodes().keySet()))) {
            throw new ConfigException("the run began on "
                    + HostList.fold(earlier.nodes().keySet()) + ", but the cluster has " + HostList.fold(nodes));
        }
    }

    /** A runner that is still offline would turn a night's work into errors. */
    private static void requireSomeNode(RunSetup setup) {
        List<ExecResult> answers = CheckedOrchestrator.over(setup.orchestrator())
                .host()
                .on(Node.names(setup.nodes()))
                .exec(Command.probe(":").withTimeout(Duration.ofMinutes(1)));
        if (answers.stream().noneMatch(ExecResult::succeeded)) {
            throw new CvsException("no node answers, so the run is left as it is: "
                    + answers.get(0).node() + " " + answers.get(0).explain());
        }
    }
}
