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
        Optional<String> nearest = valid.stream().min(Comparator.comparingInt(other -> distance(name, other)));
        if (nearest.isEmpty()) {
            return start + "; there are none to choose from";
        }
        if (distance(name, nearest.get()) <= Math.max(2, name.length() / 3)) {
            return start + "; did you mean '" + nearest.get() + "'?";
        }
        String listed = valid.stream().limit(MAX_LISTED).collect(joining(", "));
        return start + "; choose from: " + listed + (valid.size() > MAX_LISTED ? ", ..." : "");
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
