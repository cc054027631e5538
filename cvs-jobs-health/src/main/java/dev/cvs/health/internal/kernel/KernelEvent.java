package dev.cvs.health.internal.kernel;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import dev.cvs.Numbers;
import dev.cvs.health.KernelLogConfig.Severity;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A kind of kernel message.
 *
 * @param code the code of its findings
 * @param seconds how long it counts; after that it is only a warning, since the node has evidently recovered
 * @param flood so many within that time are critical
 * @param floodCode the code of such a finding
 * @param meaning what happened, in a few words
 * @param action what an operator should do
 */
record KernelEvent(
        String code, Severity severity, double seconds, int flood, String floodCode, String meaning, String action) {
    private static final int SECONDS_PER_DAY = 86_400;

    /** From the last five cells of a row: severity, days, flood with any code of its own, meaning and action. A dash is no limit. */
    static KernelEvent of(String code, String prefix, List<String> row) {
        List<String> cells = row.subList(row.size() - 5, row.size());
        List<String> flood = Splitter.on(' ').splitToList(cells.get(2));
        return new KernelEvent(
                code,
                Severity.valueOf(Ascii.toUpperCase(cells.get(0))),
                requireNonNullElse(Doubles.tryParse(cells.get(1)), Double.POSITIVE_INFINITY) * SECONDS_PER_DAY,
                requireNonNullElse(Ints.tryParse(flood.get(0)), Integer.MAX_VALUE),
                flood.size() > 1 ? flood.get(1) : code,
                prefix + cells.get(3),
                cells.get(4));
    }

    KernelEvent flooding() {
        return new KernelEvent(floodCode, Severity.CRITICAL, seconds, flood, floodCode, meaning, action);
    }

    KernelEvent outlived() {
        String days = Numbers.format(seconds / SECONDS_PER_DAY);
        return new KernelEvent(
                code, Severity.WARNING, seconds, flood, floodCode, meaning, "none, as it is over " + days + "d old");
    }

    /** The pattern in a cell, where a dash matches everything. */
    static Pattern pattern(String cell) {
        return Pattern.compile(cell.equals("-") ? "" : cell);
    }
}
