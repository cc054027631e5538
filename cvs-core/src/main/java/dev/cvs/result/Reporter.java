package dev.cvs.result;

import dev.cvs.CvsException;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ServiceLoader;

/** Writes one file into the run folder at the end of every run. Found by {@link ServiceLoader}. */
public interface Reporter {
    /** The file's name, such as {@code report.html}. */
    String fileName();

    /** Writes the file's content. A failure becomes a warning of the run and does not change its verdict. */
    void write(RunResult result, OutputStream out) throws IOException;

    /**
     * Replaces this reporter's file in the folder, in one step.
     *
     * @return the file
     * @throws CvsException if it cannot be written
     */
    default Path writeInto(Path folder, RunResult result) {
        Path file = folder.resolve(fileName());
        try {
            TextFiles.writeAtomically(file, out -> write(result, out));
            return file;
        } catch (IOException e) {
            throw new CvsException(file + " could not be written: " + TextFiles.reason(e), e);
        }
    }
}
