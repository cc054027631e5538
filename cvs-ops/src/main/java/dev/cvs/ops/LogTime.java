package dev.cvs.ops;

import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.log.LogLine;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The time that a line gives for itself. PyTorch prints no year and Slurm no zone, so it serves only to order lines. */
final class LogTime {

    /** Nodes' clocks agree no better than this. */
    private static final Duration SKEW = Duration.ofSeconds(2);

    /** Time zones differ by more than this, so a longer gap may be no gap at all. */
    private static final Duration MAX_GAP = Duration.ofMinutes(14);

    private static final int LEAP_YEAR = 2000;
    private static final Pattern STAMP =
            Pattern.compile("(?:\\b[IWEF]|\\b\\d{4}-)([01]\\d)-?([0-3]\\d)[T _](\\d\\d):(\\d\\d):(\\d\\d)");

    private LogTime() {}

    static Optional<LocalDateTime> of(FailureEvidence sign) {
        Matcher stamp = STAMP.matcher(sign.line().map(LogLine::text).orElse(""));
        if (!stamp.find()) {
            return Optional.empty();
        }
        int[] parts = IntStream.rangeClosed(1, 5)
                .map(group -> Integer.parseInt(stamp.group(group)))
                .toArray();
        try {
            return Optional.of(LocalDateTime.of(LEAP_YEAR, parts[0], parts[1], parts[2], parts[3], parts[4]));
        } catch (DateTimeException noTime) {
            return Optional.empty();
        }
    }

    /** Whether the sign says when it came, and that is clearly after the moment. */
    static boolean isAfter(FailureEvidence sign, LocalDateTime moment) {
        return of(sign).filter(own -> own.isAfter(moment.plus(SKEW)) && own.isBefore(moment.plus(MAX_GAP)))
                .isPresent();
    }
}
