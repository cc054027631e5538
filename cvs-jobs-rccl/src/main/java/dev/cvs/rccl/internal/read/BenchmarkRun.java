package dev.cvs.rccl.internal.read;

import static java.util.Objects.requireNonNullElse;

import dev.cvs.jobs.internal.NcclTransport;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.config.SizeSweep;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the output says of one start of a benchmark. A reader fills it in line by line. */
final class BenchmarkRun {
    final List<Row> rows = new ArrayList<>();
    final Set<Integer> ranksListed = new HashSet<>();
    FailureSigns signs = new FailureSigns();
    final NcclTransport transport = new NcclTransport();
    /** The first line that should have been a row and could not be read. */
    @Nullable
    LogLine garbled;

    String collective = BenchmarkNames.UNKNOWN;

    /** The titles of the table's columns. JSON has none. */
    List<String> columns = List.of();

    /** The number of GPUs, as the benchmark counts ranks. */
    int ranks;
    /** The number of nodes, or 0 if the output does not show it. */
    int nodes;

    /** JSON has no header or footer, so it cannot show what was asked for or that the run ended. */
    boolean fromJson;

    @Nullable
    SizeSweep sweep;

    /** Neither is set if the header does not say. */
    boolean validationOn;

    boolean validationOff;
    long reducedMax = Long.MAX_VALUE;

    @Nullable
    LogLine reduction;
    /** The "Out of bounds values" line, which every version prints after the last row. */
    @Nullable
    LogLine footer;

    boolean outOfBounds;

    @Nullable
    LogLine average;

    double averageBusBw;
    /** Whether the average missed the limit that NCCL_TESTS_MIN_BW gave the benchmark. */
    boolean belowOwnMinimum;
    /** The limit that the output went past, after which it was not read. */
    @Nullable
    String excess;

    @Nullable
    LogLine last;

    void noteGarbled(LogLine line) {
        garbled = requireNonNullElse(garbled, line);
    }

    /** What shows that the run was lost. After wrong values the benchmark exits with 1, and the launcher's complaint adds nothing. */
    Optional<FailureEvidence> failure() {
        return signs.cause().filter(sign -> sign.cause().isOwn() || !(outOfBounds && footer != null));
    }

    /** Whether a benchmark printed anything of its own. */
    boolean isBegun() {
        return sweep != null || !rows.isEmpty() || excess != null;
    }
}
