package dev.cvs.internal.tree;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import dev.cvs.ConfigException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Collects what is wrong with a file, so that the user hears all of it at once. */
public final class Problems {
    private static final int MAX_LISTED = 200;

    private static final int MAX_KEPT = 10_000;
    private static final int MAX_MESSAGE_CHARS = 2000;

    private record Problem(SourceLocation place, String message) {}

    // A set, because every cell of a matrix meets the same mistake.
    private final Set<Problem> found = new LinkedHashSet<>();

    public void add(SourceLocation place, String message) {
        found.add(new Problem(place, shortened(message)));
        if (found.size() > MAX_KEPT) {
            throw new ConfigException(lines());
        }
    }

    public void addAll(Problems others) {
        others.found.forEach(problem -> add(problem.place(), problem.message()));
    }

    /** The value that a message quotes may be huge. The cause comes before or after it. */
    private static String shortened(String message) {
        int kept = MAX_MESSAGE_CHARS / 10;
        return message.length() <= MAX_MESSAGE_CHARS
                ? message
                : message.substring(0, kept) + "..." + message.substring(message.length() - kept);
    }

    /** Runs a step that refuses bad input by throwing, and notes a refusal. */
    public <T> Optional<T> attempt(SourceLocation place, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (IllegalArgumentException | ConfigException e) {
            add(place, requireNonNullElse(e.getMessage(), e.toString()));
            return Optional.empty();
        }
    }

    /** Returns the value if nothing was wrong. */
    public <T> T resolve(Optional<T> value) {
        throwIfAny();
        return value.orElseThrow();
    }

    public void throwIfAny() {
        if (!found.isEmpty()) {
            throw new ConfigException(lines());
        }
    }

    /** In the order of the files. */
    public List<String> lines() {
        List<String> lines = found.stream()
                .sorted(Comparator.comparing(
                                (Problem problem) -> problem.place().source())
                        .thenComparingInt(problem -> problem.place().line()))
                .limit(MAX_LISTED)
                .map(problem -> problem.place() + ": " + problem.message())
                .collect(toCollection(ArrayList::new));
        if (found.size() > MAX_LISTED) {
            lines.add("and " + (found.size() > MAX_KEPT ? "at least " : "") + (found.size() - MAX_LISTED) + " more");
        }
        return lines;
    }
}
