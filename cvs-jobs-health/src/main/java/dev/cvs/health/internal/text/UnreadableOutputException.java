package dev.cvs.health.internal.text;

import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import org.jspecify.annotations.Nullable;

/** A tool's output is cut short, or is not of the kind that was expected. */
public final class UnreadableOutputException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable LogLine line;

    /** The line is where reading stopped, if that is known. */
    public UnreadableOutputException(String message, @Nullable LogLine line) {
        super(message);
        this.line = line;
    }

    /** What to report. */
    public Finding finding() {
        return Finding.error("unreadable", String.valueOf(getMessage())).shownBy(line);
    }
}
