package dev.cvs.cli.internal;

import dev.cvs.CvsException;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Writes the reports of a result that no runner has made. */
final class ReportFiles {
    private ReportFiles() {}

    /** Says whether all were written. One that fails does not cost the others. */
    static boolean write(
            List<Reporter> reporters, RunResult result, Path folder, Terminal terminal, Consumer<Path> written) {
        boolean all = true;
        for (Reporter reporter : reporters) {
            try {
                written.accept(reporter.writeInto(folder, result));
            } catch (RuntimeException | LinkageError e) {
                terminal.err()
                        .println(Terminal.harmless(
                                e instanceof CvsException
                                        ? String.valueOf(e.getMessage())
                                        : reporter.fileName() + " could not be written: " + e));
                all = false;
            }
        }
        return all;
    }
}
