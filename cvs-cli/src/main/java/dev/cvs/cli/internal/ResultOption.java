package dev.cvs.cli.internal;

import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.ResultView;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.result.RunResult;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The {@code --json} option of the commands that end in a result. */
final class ResultOption {
    @Option(names = "--json", description = "Print the result document instead of the table.")
    boolean json;

    /** Prints the result, and returns its exit code. */
    int print(Terminal terminal, RunResult result, Optional<Path> folder) {
        ResultView.print(terminal, result, folder, json);
        return result.complete() ? ExitCode.of(result.verdict()) : ExitCode.INTERRUPTED;
    }
}
