package dev.cvs.cli.internal;

import dev.cvs.cli.internal.view.ComparisonView;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.report.Comparison;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs compare}. */
@CommandLine.Command(
        name = "compare",
        description = "Compare the measurements of two runs.",
        sortOptions = false,
        footer =
                "%nExits 1 if a measurement regressed or disappeared, or a job or node no longer passes; 3 if it cannot tell.")
final class CompareCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "A", description = "The reference: a run folder or a result document.")
    Path reference = Path.of("");

    @Parameters(index = "1", paramLabel = "B", description = "The run to hold against it.")
    Path run = Path.of("");

    @Option(names = "--tolerance", paramLabel = "PERCENT", description = "How far a value may move. Default: 5%%.")
    Percent tolerance = new Percent(5);

    @Option(
            names = "--html",
            paramLabel = "FILE",
            arity = "0..1",
            fallbackValue = "comparison.html",
            description =
                    "Write a heatmap of B against A, to comparison.html if no file is named. Put this option after A and B.")
    Optional<Path> html = Optional.empty();

    @Option(names = "--all", description = "List every change, not only the largest of each kind.")
    boolean all;

    private final Terminal terminal;

    CompareCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {

        Comparison comparison = Comparison.of(RunResult.read(reference), RunResult.read(run), tolerance);
        ComparisonView.lines(comparison, all).forEach(terminal.out()::println);
        html.ifPresent(file -> write(file, comparison.toHtml(report(reference, file), report(run, file))));
        return ExitCode.of(comparison.verdict());
    }

    private static Path report(Path run, Path page) {
        Path report = Files.isDirectory(run) ? run.resolve("report.html") : run;
        return page.toAbsolutePath()
                .normalize()
                .resolveSibling("")
                .relativize(report.toAbsolutePath().normalize());
    }

    private void write(Path file, String page) {
        OutputOption.writePage(file, page);
        terminal.err().println("Heatmap: " + file);
    }
}
