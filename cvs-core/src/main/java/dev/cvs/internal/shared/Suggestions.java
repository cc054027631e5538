package dev.cvs.internal.shared;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Messages for a name that is not one of the valid ones. */
public final class Suggestions {
    private static final int MAX_LISTED = 30;

    private Suggestions() {}

    /** Such as {@code unknown key 'timout'; did you mean 'timeout'?}. With no near miss, it lists the valid names. */
    public static String unknown(String kind, String name, Collection<String> valid) {
        String start = "unknown " + kind + " '" + name + "'";
        Optional<String> nearest = nearest(name, valid);
        if (valid.isEmpty()) {
            return start + "; there are none to choose from";
        }
        if (nearest.isPresent()) {
            return start + "; did you mean '" + nearest.get() + "'?";
        }
        String listed = valid.stream().limit(MAX_LISTED).collect(joining(", "));
        return start + "; choose from: " + listed + (valid.size() > MAX_LISTED ? ", ..." : "");
    }

    /** The valid name of which this one may be a slip. */
    public static Optional<String> nearest(String name, Collection<String> valid) {
        return valid.stream()
                .min(Comparator.comparingInt(other -> distance(name, other)))
                .filter(other -> distance(name, other) <= Math.max(2, name.length() / 3));
    }

    /** Levenshtein distance, ignoring case. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                boolean same = Ascii.toLowerCase(from.charAt(i - 1)) == Ascii.toLowerCase(to.charAt(j - 1));
                int best = Math.min(diagonal + (same ? 0 : 1), Math.min(row[j], row[j - 1]) + 1);
                diagonal = row[j];
                row[j] = best;
            }
        }
        return row[to.length()];
    }
}
