package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.cvs.internal.shared.HostList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Lists of array indices as Slurm writes them, such as {@code 0-5,9} and {@code 1-7:2}. */
final class ArrayIndices {
    /** The most that MaxArraySize can allow. */
    static final int MAX_INDEX = 4_000_000;

    private static final Pattern RANGE = Pattern.compile("(\\d{1,7})(?:-(\\d{1,7})(?::([1-9]\\d{0,6}))?)?");

    private ArrayIndices() {}

    /** In ascending order, each once. */
    static List<Integer> checked(Collection<Integer> indices) {
        indices.forEach(index -> checkArgument(
                index >= 0 && index <= MAX_INDEX, "array index %s is not from 0 to %s", index, MAX_INDEX));
        return indices.stream().sorted().distinct().toList();
    }

    static List<Integer> expand(String text) {
        List<Integer> indices = new ArrayList<>();
        for (String part : Splitter.on(',').split(text)) {
            Matcher range = RANGE.matcher(part);
            checkArgument(range.matches(), "'%s' is not an array index or a range like 0-5", part);
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
            checkArgument(first <= last, "range '%s' runs backwards", part);
            IntStream.iterate(first, index -> index <= last, index -> index + step)
                    .forEach(indices::add);
        }
        return indices;
    }

    static String fold(List<Integer> ascending) {
        return CharMatcher.anyOf("[]").removeFrom(HostList.fold(Lists.transform(ascending, String::valueOf)));
    }
}
