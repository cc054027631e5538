package dev.cvs.cli.internal;

import dev.cvs.Plugins;
import dev.cvs.cli.internal.options.EarlierRun;
import dev.cvs.cli.internal.options.RetestOptions;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.suite.SuiteRunner;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code cvs stop}. */
@CommandLine.Command(
        name = "stop",
        description = "Clean up after a run whose runner died: remove all that it left on the nodes.",
        sortOptions = false)
final class StopCommand implements Callable<Integer> {
    @Mixin
    EarlierRun run = new EarlierRun();

    private final Terminal terminal;
    private final Plugins plugins;

    StopCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        try (Orchestrator orchestrator = Orchestrator.open(run.cluster(plugins), plugins)) {
            List<ExecResult> failures = RetestOptions.toStop(run.result(), SuiteRunner.on(orchestrator))
                    .withPlugins(plugins)
                    .withRunFolder(run.folder)
                    .stop(run.savedSuite(plugins));
            failures.stream()
                    .map(failure ->
                            Terminal.harmless("Something may remain on " + failure.node() + ": " + failure.explain()))
                    .distinct()
                    .forEach(terminal.err()::println);
            terminal.out()
                    .println(
                            failures.isEmpty()
                                    ? "Nothing of this run is left on the nodes."
                                    : "Run this again when those nodes are back.");
            return failures.isEmpty() ? ExitCode.PASS : ExitCode.ERROR;
        }
    }
}
