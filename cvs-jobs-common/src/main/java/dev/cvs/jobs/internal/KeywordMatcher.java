package dev.cvs.jobs.internal;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.log.LinePrefix;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Matches many patterns in one quick pass over a line. Each pattern has a keyword, and is tried only near a place where
 * that stands, which also keeps the time linear in the length of the line.
 *
 * <p>The library {@code org.ahocorasick} does the same, but takes six times as long over a training log.
 *
 * @param <T> what a match means
 */
public final class KeywordMatcher<T> {
    private static final int GRAM = 3;
    private static final int STRIDE = 4;
    private static final int MIN_KEYWORD_LENGTH = GRAM + STRIDE - 1;
    private static final int TABLE_BITS = 15;
    private static final int REACH = 400;

    /** A pattern with a text that is part of all its matches. Its {@code ^} also matches after a {@link LinePrefix}. */
    public record Rule<T>(T meaning, String keyword, Pattern pattern) {
        public static <T> Rule<T> rule(T meaning, String keyword, String pattern) {
            return new Rule<>(meaning, keyword, Pattern.compile(pattern));
        }

        /** The keyword is enough. */
        public static <T> Rule<T> rule(T meaning, String keyword) {
            return rule(meaning, keyword, Pattern.quote(keyword));
        }
    }

    /** A rule that matched. */
    public record Hit<T>(T meaning, MatchResult match) {}

    private record Entry<T>(Rule<T> rule, int offset) {}

    private final BitSet known = new BitSet(1 << TABLE_BITS);
    private final List<List<Entry<T>>> table = new ArrayList<>(Collections.nCopies(1 << TABLE_BITS, List.of()));

    /** Only every fourth place in a line is looked up, so each keyword is entered with its first four grams. */
    public KeywordMatcher(Iterable<Rule<T>> rules) {
        for (Rule<T> rule : rules) {
            checkArgument(rule.keyword.length() >= MIN_KEYWORD_LENGTH, "the keyword '%s' is too short", rule.keyword);
            for (int offset = 0; offset < STRIDE; offset++) {
                int slot = slot(rule.keyword, offset);
                if (!known.get(slot)) {
                    known.set(slot);
                    table.set(slot, new ArrayList<>());
                }
                table.get(slot).add(new Entry<>(rule, offset));
            }
        }
    }

    /** The first match of each rule. */
    public List<Hit<T>> find(String line) {
        Map<Rule<T>, Hit<T>> hits = null;
        for (int at = 0; at + GRAM <= line.length(); at += STRIDE) {
            int slot = slot(line, at);
            if (!known.get(slot)) {
                continue;
            }
            for (Entry<T> entry : table.get(slot)) {
                Rule<T> rule = entry.rule;
                if (line.startsWith(rule.keyword, at - entry.offset) && (hits == null || !hits.containsKey(rule))) {
                    Matcher matcher = rule.pattern
                            .matcher(line)
                            .region(Math.max(0, at - REACH), Math.min(line.length(), at + REACH))
                            .useAnchoringBounds(false);
                    if (matcher.find() || matchesAfterPrefix(matcher, line)) {
                        hits = hits == null ? new LinkedHashMap<>() : hits;
                        hits.put(rule, new Hit<>(rule.meaning, matcher));
                    }
                }
            }
        }
        return hits == null ? List.of() : List.copyOf(hits.values());
    }

    private static boolean matchesAfterPrefix(Matcher matcher, String line) {
        int end = matcher.regionEnd();
        if (matcher.regionStart() > 0 || !matcher.pattern().pattern().contains("^")) {
            return false;
        }
        int start = LinePrefix.of(line).length();
        return start > 0
                && start < end
                && matcher.region(start, end).useAnchoringBounds(true).lookingAt();
    }

    private static int slot(String text, int at) {
        int gram = text.charAt(at) << 16 ^ text.charAt(at + 1) << 8 ^ text.charAt(at + 2);
        return (gram * 0x9E3779B1) >>> (Integer.SIZE - TABLE_BITS);
    }
}
