package dev.cvs.rccl.internal.read;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts what one output holds, since all of it is kept until the end. */
final class OutputQuota {
    private static final int MAX_RESULTS = 300_000;
    private static final int MAX_DISTINCT = 30_000;
    private static final int MAX_RUNS = 5000;
    private static final int MAX_RANKS = 500_000;

    /** The cycles of a sweep repeat a result, and are measured together. */
    private final Set<List<Object>> distinct = new HashSet<>();

    private int results;

    void add(BenchmarkRun run, Row row) {
        run.rows.add(row);
        results++;
        distinct.add(List.of(run, row.size(), row.type(), row.op(), row.placement()));
    }

    /** The limit that has been passed, if one has. */
    @Nullable
    String excess(int runs, int ranks) {
        if (results > MAX_RESULTS) {
            return MAX_RESULTS + " results";
        }
        if (distinct.size() > MAX_DISTINCT) {
            return MAX_DISTINCT + " different results";
        }
        if (runs > MAX_RUNS) {
            return MAX_RUNS + " runs";
        }
        return ranks > MAX_RANKS ? MAX_RANKS + " ranks" : null;
    }
}
