package dev.cvs.internal.shared;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.re2j.Pattern;
import dev.cvs.log.Patterns;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;

/** Checks that configuration classes share. Each message starts with the key, so that its line is reported. */
public final class ConfigChecks {
    /** Far above any real size, and low enough that a product of two is still a long. */
    private static final int MAX_SIZE = 1_000_000_000;

    private static final int MAX_PORT = 65_535;

    private ConfigChecks() {}

    public static void range(String key, int value, int min, int max) {
        checkArgument(value >= min && value <= max, "%s must be from %s to %s", key, min, max);
    }

    public static void positive(String key, int value) {
        range(key, value, 1, MAX_SIZE);
    }

    public static void positive(String key, OptionalInt value) {
        positive(key, value.orElse(1));
    }

    public static void positive(String key, Duration time) {
        checkArgument(time.compareTo(Duration.ofMillis(1)) >= 0, "%s must be positive", key);
        notTooLong(key, time);
    }

    /** Deadlines are worked out in nanoseconds, which a time that stands for "forever" would overflow. */
    public static void notTooLong(String key, Duration time) {
        checkArgument(
                time.compareTo(Durations.MAX) <= 0, "%s cannot be more than %s", key, Durations.format(Durations.MAX));
    }

    /** No value is beyond a limit of NaN or infinity, so its gate could not fail. */
    public static void finite(String key, OptionalDouble limit) {
        checkArgument(Double.isFinite(limit.orElse(0)), "%s must be finite", key);
    }

    public static void port(String key, int port) {
        range(key, port, 1, MAX_PORT);
    }

    public static void port(String key, OptionalInt port) {
        port(key, port.orElse(1));
    }

    public static void host(String key, String name) {
        checkArgument(name.matches("[\\w:][\\w.:%-]{0,252}"), "%s '%s' is not a host name or address", key, name);
    }

    public static void user(String user) {
        checkArgument(user.matches("\\w[\\w.@\\\\$-]*"), "user '%s' is not a login name", user);
    }

    /** The complaint is the start of the message, such as {@code types has}. */
    public static void distinct(String complaint, List<?> values) {
        Set<Object> seen = new HashSet<>();
        values.forEach(value -> checkArgument(seen.add(value), "%s %s twice", complaint, value));
    }

    /** A user's RE2 pattern that is to pick out some lines of a log. */
    @CanIgnoreReturnValue
    public static Pattern linePattern(String key, String expression) {
        Patterns.check(key, expression);
        Pattern pattern = Pattern.compile(expression);
        checkArgument(!pattern.matches(""), "%s: '%s' matches every line", key, expression);
        return pattern;
    }
}
