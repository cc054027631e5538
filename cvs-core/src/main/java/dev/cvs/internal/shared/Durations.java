package dev.cvs.internal.shared;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as people write them: {@code 250ms}, {@code 90s}, {@code 1h30m}, {@code 2d}. */
public final class Durations {
    private static final ImmutableMap<String, Long> MILLIS =
            ImmutableMap.of("d", 86_400_000L, "h", 3_600_000L, "m", 60_000L, "s", 1000L, "ms", 1L);
    private static final Pattern PART = Pattern.compile("\\G(\\d+(?:\\.\\d+)?) ?(ms|d|h|m|s) ?");
    static final Duration MAX = Duration.ofDays(3650);

    private Durations() {}

    /** Reads a positive time. A number without a unit is refused, because tools disagree on what it means. */
    public static Duration parse(String text) {
        String trimmed = text.strip();
        Matcher part = PART.matcher(trimmed);
        double millis = 0;
        int end = 0;
        while (part.find()) {
            millis += Double.parseDouble(part.group(1)) * requireNonNull(MILLIS.get(part.group(2)));
            end = part.end();
        }
        checkArgument(
                end > 0 && end == trimmed.length(), "'%s' is not a time; give a unit, as in 90s, 30m or 2h", text);
        checkArgument(millis >= 1 && millis <= MAX.toMillis(), "'%s' is not between 1ms and 3650d", text);
        return Duration.ofMillis(Math.round(millis));
    }

    /** Writes a time, to the millisecond, in the form that {@link #parse} reads. */
    public static String format(Duration duration) {
        StringBuilder text = new StringBuilder();
        long left = TimeUnit.MILLISECONDS.convert(duration);
        for (Map.Entry<String, Long> unit : MILLIS.entrySet()) {
            if (left >= unit.getValue()) {
                text.append(left / unit.getValue()).append(unit.getKey());
                left %= unit.getValue();
            }
        }
        return text.isEmpty() ? "0s" : text.toString();
    }
}
