package dev.cvs.rccl.internal.read;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** What a run should have been. Whatever is absent is not checked, or is checked against the run's own header. */
public record ExpectedRun(
        Optional<String> collective,
        Optional<String> type,
        OptionalInt ranks,
        Optional<SizeSweep> sweep,
        boolean validation) {
    /** See {@link SizeSweep#atAskedSizes}. Where no sizes were asked for, the rows keep their own. */
    List<Row> atAskedSizes(List<Row> rows, int ranks) {
        return sweep.map(asked -> asked.atAskedSizes(rows, ranks)).orElse(rows);
    }
}
