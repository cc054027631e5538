package dev.cvs.internal.shared;

import dev.cvs.job.LogFormat;
import dev.cvs.log.LogLine;

/** Judges the saved output of hosts that work together, so that not each of them shows a result. */
public interface GroupJudge extends LogFormat.Judge {
    /** Takes the next line. The source is the label that a launcher gave it, or empty. */
    void accept(String source, LogLine line);

    @Override
    default void accept(LogLine line) {
        accept("", line);
    }
}
