package dev.cvs.cli.internal.submit;

import dev.cvs.CancelledException;
import dev.cvs.CvsException;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.PipelineRun;
import dev.cvs.slurm.SlurmException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Follows a pipeline to its end.
 *
 * @param own whether this command has submitted it. Ctrl-C and the timeout cancel only such a one.
 */
record PipelineWait(PipelineView view, PipelineRun run, boolean own) {
    /** Returns the exit code. With {@code fetch}, the folder of a pipeline that has ended is copied to this machine. */
    int follow(Duration timeout, boolean fetch) {
        view.terminal().err().println("Pipeline in " + Terminal.harmless(run.folder()));
        try {
            Verdict verdict = view.printSummary(run.await(timeout, view.progress()));
            if (fetch) {
                fetch(view.terminal());
            }
            return ExitCode.of(verdict);
        } catch (CancelledException e) {
            if (own) {
                Thread.interrupted();
                view.printSummary(run.cancel());
            }
            return ExitCode.INTERRUPTED;
        } catch (SlurmException e) {
            if (e.kind() != SlurmException.Kind.STILL_QUEUED) {
                throw e;
            }
            view.terminal().err().println(Terminal.harmless(String.valueOf(e.getMessage())));
            // A fault that was found in time outranks the doubt about the rest.
            return ExitCode.of(
                    view.printSummary(own ? run.cancel() : run.summarize()).worst(Verdict.ERROR));
        }
    }

    /** The verdict stands whether or not there is a copy. */
    private void fetch(Terminal terminal) {
        Path copy = Path.of("runs", run.folder().replaceFirst(".*/", ""));
        if (Files.exists(copy)) {
            terminal.warn(List.of(copy + " exists, so the pipeline's folder was not copied here"));
            return;
        }
        try {
            run.download(copy);
            terminal.err().println("Copied to " + copy);
        } catch (CvsException e) {
            terminal.warn(List.of(String.valueOf(e.getMessage())));
        }
    }
}
