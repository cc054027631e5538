package dev.cvs.rccl.internal.read;

import dev.cvs.log.LogLine;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import java.util.OptionalDouble;

/**
 * One size in one placement.
 *
 * @param op the reduction, or empty
 * @param wrong the number of wrong values; absent if they were not counted
 * @param checked whether the data was checked at all; old versions give a largest error instead of a count
 */
public record Row(
        long size,
        String type,
        String op,
        String placement,
        double time,
        double algBw,
        double busBw,
        OptionalDouble wrong,
        boolean checked,
        LogLine line) {
    public static final String OUT_OF_PLACE = "out-of-place";
    public static final String IN_PLACE = "in-place";

    /** This row with the figures of another that stands for the same size and placement. */
    Row refinedBy(Row exact) {
        return exact.size == size && exact.placement.equals(placement)
                ? new Row(size, type, op, placement, exact.time, exact.algBw, exact.busBw, wrong, checked, line)
                : this;
    }

    Row atSize(long asked) {
        return new Row(asked, type, op, placement, time, algBw, busBw, wrong, checked, line);
    }

    boolean isWrong() {
        return wrong.orElse(0) != 0;
    }

    /** The benchmarks do not support an in-place all-to-all, and its figures mean nothing. */
    public static boolean isMeaningful(String collective, String placement) {
        return !collective.startsWith("alltoall") || placement.equals(OUT_OF_PLACE);
    }

    /** Whether the benchmarks check the data in this placement when asked to. An unknown collective may be any. */
    static boolean isValidated(String collective, String placement) {
        return placement.equals(OUT_OF_PLACE) || !collective.matches("alltoall.*|sendrecv|" + BenchmarkNames.UNKNOWN);
    }
}
