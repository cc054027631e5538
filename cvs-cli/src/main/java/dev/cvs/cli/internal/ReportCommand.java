package dev.cvs.cli.internal;

import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.report.internal.shared.NodeBundle;
import dev.cvs.result.RunResult;
import dev.cvs.suite.RunStatus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs report}. */
@CommandLine.Command(name = "report", description = "Write the reports of a run again, from its result.json.")
final class ReportCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "The run folder, or a result document; the reports go beside it.")
    Path run = Path.of("");

    @Option(
            names = "--bundle",
            paramLabel = "NODE",
            description = "Instead, pack this node's findings, inventory and logs into NODE.zip, for its vendor.")
    Optional<String> bundle = Optional.empty();

    private final Terminal terminal;
    private final Plugins plugins;

    ReportCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        RunResult result = RunResult.read(run);
        Path folder = Files.isDirectory(run) ? run : run.resolveSibling("");
        if (bundle.isPresent()) {
            terminal.out()
                    .println(Terminal.harmless(
                            NodeBundle.write(result, folder, bundle.get()).toString()));
            return ExitCode.PASS;
        }
        terminal.warn(plugins.problems());
        if (!result.complete() && Files.isDirectory(run) && RunStatus.of(run).state() == RunStatus.State.RUNNING) {
            terminal.warn(
                    List.of("the run is still going on, so these reports show it as unfinished; see 'cvs status'"));
        }
        return ReportFiles.write(
                        plugins.reporters(),
                        result,
                        folder,
                        terminal,
                        file -> terminal.out().println(Terminal.harmless(file.toString())))
                ? ExitCode.PASS
                : ExitCode.ERROR;
    }
}
