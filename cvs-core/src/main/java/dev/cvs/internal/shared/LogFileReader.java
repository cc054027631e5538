package dev.cvs.internal.shared;

import dev.cvs.internal.SecretMask;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads a saved log for {@code cvs verify} and {@code cvs diagnose} alike. */
public final class LogFileReader {
    private LogFileReader() {}

    /** Hands the judge each line without its labels and secrets, and gives the judge's outcome. */
    public static Outcome read(Path file, GroupJudge judge) {
        return read(file, new LogSources(judge, true));
    }

    /** The same for a judge that may know only one node's output, so that each node needs its own. */
    public static Outcome read(Path file, Supplier<LogFormat.Judge> judges) {
        return judges.get() instanceof GroupJudge group
                ? read(file, group)
                : read(file, new LogSources(SeparateJudges.eachAlone(judges), false));
    }

    private static Outcome read(Path file, LogSources judge) {
        SecretMask secrets = new SecretMask();
        // What kept the file from being read explains the rest, so it comes first.
        Outcome.Builder trouble = Outcome.builder();
        List<LogLine> undecoded = new ArrayList<>(1);
        try (InputStream in = Files.newInputStream(file)) {
            TextFiles.forEachLine(file.toString(), in, raw -> {
                LogLine line = new LogLine(raw.file(), raw.line(), secrets.hide(raw.text()));
                if (undecoded.isEmpty() && isUndecoded(line)) {
                    undecoded.add(line);
                }
                judge.accept(line);
            });
        } catch (IOException e) {
            trouble.addFindings(
                    Finding.error("unreadable", file + " could not be read to its end: " + TextFiles.reason(e)));
        }
        Outcome read = judge.finish();
        if (!undecoded.isEmpty() && mayBeDueToEncoding(read)) {
            trouble.addFindings(Finding.warning(
                            "encoding", "the file has bytes that are not UTF-8, which may be why it cannot be judged")
                    .shownBy(undecoded.get(0)));
        }
        return trouble.from(read).build();
    }

    private static boolean isUndecoded(LogLine line) {
        return line.text().indexOf('\uFFFD') >= 0;
    }

    private static boolean mayBeDueToEncoding(Outcome outcome) {
        return outcome.findings().stream()
                .filter(finding -> finding.verdict() == Verdict.ERROR)
                .anyMatch(error -> outcome.measurements().isEmpty()
                        || error.evidence().filter(LogFileReader::isUndecoded).isPresent());
    }
}
