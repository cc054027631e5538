package dev.cvs.result;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.cvs.log.LogLine;
import java.util.Map;

/** What measurements and findings do alike with their labels and evidence. */
final class Labels {
    private static final int MAX_EVIDENCE_CHARS = 1000;

    private Labels() {}

    static Map<String, String> merge(Map<String, String> labels, Map<String, String> more) {
        return labels.isEmpty()
                ? more
                : ImmutableMap.<String, String>builder()
                        .putAll(labels)
                        .putAll(more)
                        .buildKeepingLast();
    }

    /** Keeps a result small when a log has megabytes on one line; the file and number lead to the rest. */
    static LogLine excerpt(LogLine line) {
        return line.text().length() <= MAX_EVIDENCE_CHARS
                ? line
                : new LogLine(line.file(), line.line(), Ascii.truncate(line.text(), MAX_EVIDENCE_CHARS, "..."));
    }
}
