package dev.cvs.inference.internal.read;

import com.google.common.collect.Iterables;
import dev.cvs.inference.internal.config.InferenceMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Pairs a file's console summaries with its JSON records, since a client may print both for one run. */
final class RunPairing {
    /** A summary prints two decimals. */
    private static final double ROUNDING = 0.011;

    private RunPairing() {}

    /** Adds to each summary what its record says. Returns the records that belong to no summary. */
    static List<JsonRecords.Item> merge(List<BenchmarkFigures> summaries, List<JsonRecords.Item> records) {
        List<BenchmarkFigures> unpaired = new ArrayList<>(summaries);
        List<JsonRecords.Item> others = new ArrayList<>();
        for (JsonRecords.Item item : records) {
            BenchmarkFigures recorded = ResultJsonReader.read(item);
            int twin = Iterables.indexOf(unpaired, summary -> sameRun(summary, recorded));
            if (twin < 0) {
                others.add(item);
            } else {
                unpaired.remove(twin).absorb(recorded);
            }
        }
        return others;
    }

    private static boolean sameRun(BenchmarkFigures summary, BenchmarkFigures recorded) {
        return Stream.of(InferenceMetrics.COMPLETED, InferenceMetrics.OUTPUT_THROUGHPUT)
                .allMatch(metric -> Math.abs(summary.get(metric).orElse(Double.NaN)
                                - recorded.get(metric).orElse(Double.NaN))
                        < ROUNDING);
    }
}
