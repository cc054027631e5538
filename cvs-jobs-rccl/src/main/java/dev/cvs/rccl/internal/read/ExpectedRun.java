package dev.cvs.rccl.internal.read;

import dev.cvs.rccl.internal.config.SizeSweep;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeSet;

/** What a run should have been. Whatever is absent is not checked, or is checked against the run's own header. */
public record ExpectedRun(
        Optional<String> collective,
        Optional<String> type,
        OptionalInt ranks,
        Optional<SizeSweep> sweep,
        boolean validation) {
    /** Where no sizes were asked for, the rows keep their own. */
    List<Row> atAskedSizes(List<Row> rows, int ranks) {
        return sweep.map(asked -> atAskedSizes(asked, rows, ranks)).orElse(rows);
    }

    /** The rows under the sizes that were asked for, so that a gate on a size also meets a collective that rounds it. */
    private static List<Row> atAskedSizes(SizeSweep sweep, List<Row> rows, int ranks) {
        NavigableSet<Long> asked = new TreeSet<>(sweep.sizes());
        return rows.stream()
                .map(row -> {
                    Long size = asked.ceiling(row.size());
                    return size != null && row.size() > 0 && SizeSweep.roundsTo(size, row.size(), ranks)
                            ? row.atSize(size)
                            : row;
                })
                .toList();
    }
}
