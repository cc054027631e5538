package dev.cvs.health;

import com.google.common.base.Ascii;
import dev.cvs.internal.shared.Durations;
import dev.cvs.log.LogLine;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * What a {@link Probe} did on one node.
 *
 * @param probe the probe's name
 * @param exitCode empty if it passed its time limit and was ended
 * @param limit that time limit
 * @param lines its standard output
 * @param errors its standard error
 * @param asked when the runner sent the round, by its own clock
 * @param answered when the whole round was over
 */
public record ProbeReading(
        String probe,
        OptionalInt exitCode,
        Duration limit,
        List<LogLine> lines,
        List<LogLine> errors,
        Instant asked,
        Instant answered) {
    private static final int MAX_CAUSE_LENGTH = 300;

    /** Copies the lists. */
    public ProbeReading {
        lines = List.copyOf(lines);
        errors = List.copyOf(errors);
    }

    /** Whether it exited with 0. */
    public boolean succeeded() {
        return exitCode.orElse(-1) == 0;
    }

    /** Whether it passed its time limit. */
    public boolean hung() {
        return exitCode.isEmpty();
    }

    /** Whether a tool was missing or not permitted. */
    public boolean unavailable() {
        return exitCode.orElse(0) == 126 || exitCode.orElse(0) == 127;
    }

    /** The last line of its standard error, or else of its output: the likeliest cause of a failure. */
    public Optional<LogLine> lastWords() {
        return Stream.concat(lines.stream(), errors.stream())
                .filter(line -> !line.text().isBlank())
                .reduce((earlier, later) -> later);
    }

    /** How it ended, in one line. */
    public String explain() {
        if (hung()) {
            return probe + " did not answer within " + Durations.format(limit);
        }
        Optional<String> cause =
                lastWords().map(line -> Ascii.truncate(line.text().strip(), MAX_CAUSE_LENGTH, "..."));
        return unavailable() && cause.isPresent()
                ? cause.get().replaceFirst("^\\S+: (eval: )?line \\d+: ", "")
                : probe + " exited with " + exitCode.getAsInt()
                        + cause.map(text -> ": " + text).orElse("");
    }
}
