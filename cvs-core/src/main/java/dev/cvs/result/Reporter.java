package dev.cvs.result;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ServiceLoader;

/** Writes one file into the run folder at the end of every run. Found by {@link ServiceLoader}. */
public interface Reporter {
    /** The file's name, such as {@code report.html}. */
    String fileName();

    /** Writes the file's content. A failure becomes a warning of the run and does not change its verdict. */
    void write(RunResult result, OutputStream out) throws IOException;
}
