package dev.cvs.internal.shared;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Lines up columns. */
public final class TextTable {
    private TextTable() {}

    public static List<String> lines(List<List<String>> rows) {
        Map<Integer, Integer> widths = new HashMap<>();
        // A row's last cell needs no padding, so a long one does not push the others' columns apart.
        rows.forEach(row -> IntStream.range(0, row.size() - 1)
                .forEach(column -> widths.merge(column, row.get(column).length(), Math::max)));
        return rows.stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(column -> Strings.padEnd(row.get(column), widths.getOrDefault(column, 0), ' '))
                        .collect(joining("  "))
                        .stripTrailing())
                .toList();
    }
}
