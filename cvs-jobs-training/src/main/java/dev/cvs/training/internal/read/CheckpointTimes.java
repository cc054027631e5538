package dev.cvs.training.internal.read;

import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How long the slowest save and the slowest load of a checkpoint took. */
final class CheckpointTimes {
    // The last stamp in a line is Megatron's own, which is finer than the one that Primus puts before it.
    private static final Pattern STAMP =
            Pattern.compile("^.{0,200}\\[(\\d{4})-?(\\d\\d)-?(\\d\\d) (\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?)\\]");

    /** A time by the node's clock, if the line has one, and by the runner's. */
    private record Moment(Optional<Instant> stamped, Instant seen) {}

    private final Map<Metric, Moment> began = new HashMap<>();
    private final Map<Metric, Measurement> longest = new LinkedHashMap<>();

    void accept(RunFact fact, MatchResult match, LogLine line, Instant seen) {
        boolean save = fact == RunFact.SAVE_BEGAN || fact == RunFact.SAVE_ENDED || fact == RunFact.SAVE_SECONDS;
        Metric metric = save ? TrainingMetrics.SAVE_TIME : TrainingMetrics.LOAD_TIME;
        switch (fact) {
            case SAVE_SECONDS, LOAD_SECONDS -> note(metric, Double.parseDouble(match.group(1)), line);
            case SAVE_BEGAN, LOAD_BEGAN -> began.put(metric, new Moment(stamp(line), seen));
            case SAVE_ENDED, LOAD_ENDED ->
                Optional.ofNullable(began.remove(metric))
                        .flatMap(start -> between(start, new Moment(stamp(line), seen)))
                        .ifPresent(time -> note(metric, time.toNanos() / 1e9, line));
            default -> throw new IllegalArgumentException(fact + " is not about checkpoints");
        }
    }

    List<Measurement> measurements() {
        return List.copyOf(longest.values());
    }

    private void note(Metric metric, double seconds, LogLine line) {
        longest.merge(
                metric,
                metric.measured(seconds).shownBy(line),
                (one, other) -> other.value() > one.value() ? other : one);
    }

    private static Optional<Duration> between(Moment start, Moment end) {
        Optional<Duration> time = start.stamped.isPresent() && end.stamped.isPresent()
                ? Optional.of(Duration.between(start.stamped.get(), end.stamped.get()))
                : Optional.of(Duration.between(start.seen, end.seen))
                        .filter(unused -> !end.seen.equals(FailureSigns.UNTIMED));
        return time.filter(length -> !length.isNegative() && length.toDays() < 1);
    }

    private static Optional<Instant> stamp(LogLine line) {
        Matcher stamp = STAMP.matcher(line.text());
        try {
            return stamp.find()
                    ? Optional.of(Instant.parse(
                            "%s-%s-%sT%sZ".formatted(stamp.group(1), stamp.group(2), stamp.group(3), stamp.group(4))))
                    : Optional.empty();
        } catch (DateTimeParseException notATime) {
            return Optional.empty();
        }
    }
}
