package dev.cvs.internal.shared;

import dev.cvs.internal.SecretMask;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a saved log that is no job type's in particular, as {@code cvs verify} reads one. */
public final class SavedLogs {
    private SavedLogs() {}

    /** Hands the judge each line without its labels and secrets, and gives the judge's outcome. */
    public static Outcome read(Path file, GroupJudge judge) {
        LogSources sources = new LogSources(judge, true);
        SecretMask secrets = new SecretMask();
        try (InputStream in = Files.newInputStream(file)) {
            TextFiles.forEachLine(
                    file.toString(),
                    in,
                    line -> sources.accept(new LogLine(line.file(), line.line(), secrets.hide(line.text()))));
        } catch (IOException e) {
            return Outcome.builder()
                    .addFindings(
                            Finding.error("unreadable", file + " could not be read to its end: " + TextFiles.reason(e)))
                    .from(sources.finish())
                    .build();
        }
        return sources.finish();
    }
}
