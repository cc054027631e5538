package dev.cvs.cli.internal;

import dev.cvs.Plugins;
import dev.cvs.cli.internal.options.EarlierRun;
import dev.cvs.cli.internal.options.RetestOptions;
import dev.cvs.cli.internal.options.ScancelStandby;
import dev.cvs.cli.internal.options.SuiteChanges;
import dev.cvs.cli.internal.view.ProgressView;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.RunResult;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cvs resume}. */
@CommandLine.Command(
        name = "resume",
        description = "Pick up a run whose runner died or was interrupted.",
        footer = "%nA resumed run keeps its suite. If that has secrets, repeat the first run's --only and --set.",
        sortOptions = false)
final class ResumeCommand implements Callable<Integer> {
    @Mixin
    EarlierRun run = new EarlierRun();

    @Option(names = "--suite", paramLabel = "FILE", description = "The suite file, if it has secrets and has moved.")
    Optional<Path> suiteFile = Optional.empty();

    @Mixin
    SuiteChanges changes = new SuiteChanges();

    @Mixin
    ResultOption output = new ResultOption();

    private final Terminal terminal;
    private final Plugins plugins;

    ResumeCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        RunResult earlier = run.result();
        if (earlier.complete()) {
            terminal.warn(List.of(
                    "this run has finished, so nothing was run; to test its failed nodes again, use 'cvs run SUITE --failed-in "
                            + run.folder + "'"));
        }
        return output.print(terminal, earlier.complete() ? earlier : resume(), Optional.of(run.folder));
    }

    private RunResult resume() {
        Cluster cluster = run.cluster(plugins);
        Suite suite = run.wholeSuite(plugins, cluster, suiteFile, changes);
        try (Orchestrator orchestrator = Orchestrator.open(cluster, plugins)) {
            SuiteRunner runner = RetestOptions.asIn(run.result(), SuiteRunner.on(orchestrator))
                    .withPlugins(plugins)
                    .withRunFolder(run.folder)
                    .withListener(new ProgressView(terminal));
            return ScancelStandby.covering(terminal, cluster, orchestrator, run.folder, () -> runner.resume(suite));
        }
    }
}
