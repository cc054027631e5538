package dev.cvs.rccl.internal.read;

import static java.util.stream.Collectors.joining;

import dev.cvs.Numbers;
import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The layout of the table, learned from its header line, since it differs between versions and options. */
final class Columns {
    private static final Pattern WHOLE = Pattern.compile("\\d{1,18}");

    private final List<String> names;
    private final List<String> placements;
    /** Where the figures of each placement begin. */
    private final List<Integer> halves;

    Columns(List<String> names, List<String> placements) {
        this.names = names;
        halves = IntStream.range(0, names.size())
                .filter(index -> names.get(index).matches("time|cputime"))
                .boxed()
                .toList();
        this.placements = placements.size() == halves.size() ? placements : List.of(Row.OUT_OF_PLACE, Row.IN_PLACE);
    }

    static boolean isHeader(List<String> words) {
        return words.size() > 3 && words.get(0).equals("size") && words.contains("algbw") && words.contains("busbw");
    }

    /** Whether the words begin like a row: size, count, and the name of a type. */
    static boolean beginsRow(List<String> words) {
        return words.size() >= 3
                && WHOLE.matcher(words.get(0)).matches()
                && WHOLE.matcher(words.get(1)).matches()
                && words.get(2).matches("[a-z]\\w*");
    }

    /** The names, each with its placement where it has one. */
    List<String> titles() {
        return IntStream.range(0, names.size())
                .mapToObj(index -> IntStream.range(0, Math.min(halves.size(), placements.size()))
                                .filter(half -> halves.get(half) <= index && index < end(half))
                                .mapToObj(half -> placements.get(half) + " ")
                                .collect(joining())
                        + names.get(index))
                .toList();
    }

    /** Whether the words reach to the last figure of the last placement. */
    boolean isWhole(List<String> words) {
        return aligned(words).size() >= end(halves.size() - 1);
    }

    /** The row's placements, or nothing if a figure is unreadable. Some forks print only the first placement. */
    Optional<List<Row>> read(List<String> printed, LogLine line) {
        List<String> words = aligned(printed);
        if (halves.isEmpty() || halves.size() > placements.size() || !(isWhole(words) || words.size() == end(0))) {
            return Optional.empty();
        }
        List<Row> rows = new ArrayList<>();
        for (int half = 0; half < halves.size() && words.size() >= end(half); half++) {
            int at = halves.get(half);
            double[] figures = words.subList(at, at + 3).stream()
                    .map(Numbers::parse)
                    .flatMapToDouble(OptionalDouble::stream)
                    .toArray();
            String check = end(half) > at + 3 ? words.get(at + 3) : "N/A";
            OptionalDouble checkValue = Numbers.parse(check.replace("*", ""));
            if (figures.length < 3 || (checkValue.isEmpty() && !check.equals("N/A"))) {
                return Optional.empty();
            }
            OptionalDouble wrong = checkValue;
            if (checkValue.isPresent() && names.get(at + 3).equals("error")) {
                // This column holds the largest error. An asterisk marks one that is too large.
                wrong = check.contains("*") || !Double.isFinite(checkValue.getAsDouble())
                        ? OptionalDouble.of(1)
                        : OptionalDouble.empty();
            }
            String op = names.contains("redop") ? words.get(names.indexOf("redop")) : "";
            rows.add(new Row(
                    Long.parseLong(words.get(0)),
                    words.get(2),
                    op,
                    placements.get(half),
                    figures[0],
                    figures[1],
                    figures[2],
                    wrong,
                    checkValue.isPresent(),
                    line));
        }
        return Optional.of(rows);
    }

    /** Old versions leave the reduction blank for a collective that has none. */
    private List<String> aligned(List<String> words) {
        int redop = names.indexOf("redop");
        if (redop < 0
                || redop >= words.size()
                || Numbers.parse(words.get(redop)).isEmpty()) {
            return words;
        }
        List<String> aligned = new ArrayList<>(words);
        aligned.add(redop, "");
        return aligned;
    }

    /** The index after a placement's time, bandwidths and check. */
    private int end(int half) {
        if (half < 0) {
            return 0;
        }
        int check = halves.get(half) + 3;
        return check < names.size() && names.get(check).matches("#wrong|error") ? check + 1 : check;
    }
}
