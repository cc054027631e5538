package dev.cvs.internal.shared;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.net.InetAddresses;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Slurm-style host lists, such as {@code n[01-04,07]} and {@code r[1-2]n[1-8],login}. */
public final class HostList {
    /** The most names that one list may expand to. */
    public static final int MAX_HOSTS = 100_000;

    /** The longest name that DNS allows. */
    private static final int MAX_NAME_CHARS = 253;

    private static final Pattern ITEM = Pattern.compile("(?:[^\\[\\],\\s\\h]++|\\[[^\\[\\]]*+])++");
    private static final Pattern PIECE = Pattern.compile("\\[([^]]*)]|[^\\[]+");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");
    private static final Pattern NUMBERED = Pattern.compile("(.*?)(\\d{1,18})(\\D*)");

    private HostList() {}

    /**
     * Lists the names in order. Commas and white space separate items; a leading zero sets the width of a range.
     *
     * @throws IllegalArgumentException if the list is empty, malformed or too long, or names a host twice
     */
    public static List<String> expand(String list) {
        checkArgument(bracketsMatch(list), "host list '%s' has an unmatched bracket", list);
        Set<String> hosts = new LinkedHashSet<>();
        for (Matcher item = ITEM.matcher(list); item.find(); ) {
            for (String host : expandItem(item.group())) {
                checkArgument(hosts.add(host), "host list names '%s' twice", host);
            }
            checkSize(hosts.size(), item.group());
        }
        checkArgument(!hosts.isEmpty(), "the host list is empty");
        return List.copyOf(hosts);
    }

    /** Writes the names as a short list that expands to the same names in the same order. */
    public static String fold(Collection<String> hosts) {
        List<Family> families = new ArrayList<>();
        for (String host : hosts) {
            Matcher name = NUMBERED.matcher(host);
            Family own = name.matches() && !InetAddresses.isInetAddress(host)
                    ? new Family(name.group(1), name.group(3), new ArrayList<>(List.of(name.group(2))))
                    : new Family(host, "", List.of());
            if (!families.isEmpty() && families.get(families.size() - 1).takes(own)) {
                families.get(families.size() - 1).numbers().addAll(own.numbers());
            } else {
                families.add(own);
            }
        }
        return families.stream().map(Family::fold).collect(joining(","));
    }

    private static boolean bracketsMatch(String list) {
        String brackets = CharMatcher.anyOf("[]").retainFrom(list);
        return brackets.equals("[]".repeat(brackets.length() / 2));
    }

    private static List<String> expandItem(String item) {
        long longest = 0;
        List<List<String>> pieces = new ArrayList<>();
        long count = 1;
        for (Matcher piece = PIECE.matcher(item); piece.find(); ) {
            List<String> choices = piece.group(1) == null ? List.of(piece.group()) : numbers(piece.group(1), item);
            count *= choices.size();
            checkSize(count, item);
            longest += choices.stream().mapToInt(String::length).max().orElse(0);
            checkArgument(
                    longest <= MAX_NAME_CHARS, "a name in the host list has more than %s characters", MAX_NAME_CHARS);
            pieces.add(choices);
        }
        return Lists.transform(Lists.cartesianProduct(pieces), parts -> String.join("", parts));
    }

    private static List<String> numbers(String ranges, String item) {
        List<String> numbers = new ArrayList<>();
        for (String text : Splitter.on(',').trimResults().split(ranges)) {
            Matcher range = RANGE.matcher(text);
            checkArgument(range.matches(), "'%s' in host list '%s' is not a number or a range like 1-8", text, item);
            long first = Long.parseLong(range.group(1));
            long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
            checkArgument(first <= last, "range '%s' in host list '%s' runs backwards", text, item);
            checkSize(numbers.size() + (last - first + 1), item);
            for (long number = first; number <= last; number++) {
                numbers.add(pad(number, range.group(1)));
            }
        }
        return numbers;
    }

    private static void checkSize(long count, String item) {
        checkArgument(count <= MAX_HOSTS, "'%s' takes the host list past %s hosts", item, MAX_HOSTS);
    }

    private static String pad(long number, String like) {
        return Strings.padStart(Long.toString(number), like.length(), '0');
    }

    /** Neighbouring names that differ only in their last number. */
    private record Family(String prefix, String suffix, List<String> numbers) {
        boolean takes(Family next) {
            return !numbers.isEmpty()
                    && !next.numbers.isEmpty()
                    && prefix.equals(next.prefix)
                    && suffix.equals(next.suffix);
        }

        String fold() {
            if (numbers.size() < 2) {
                return prefix + String.join("", numbers) + suffix;
            }
            StringJoiner ranges = new StringJoiner(",", prefix + "[", "]" + suffix);
            int start = 0;
            while (start < numbers.size()) {
                String first = numbers.get(start);
                int end = start + 1;
                while (end < numbers.size()
                        && numbers.get(end).equals(pad(Long.parseLong(first) + end - start, first))) {
                    end++;
                }
                ranges.add(end - start == 1 ? first : first + "-" + numbers.get(end - 1));
                start = end;
            }
            return ranges.toString();
        }
    }
}
