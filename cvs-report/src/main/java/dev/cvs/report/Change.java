package dev.cvs.report;

import com.google.common.collect.ImmutableMap;
import dev.cvs.result.Metric;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * One measurement in two runs.
 *
 * @param job the job's name, with the labels of its matrix cell
 * @param metric its name, unit and direction
 * @param node the node it describes; empty if it describes the job's nodes together
 * @param labels the measurement's own labels
 * @param reference its value in the earlier run, if that has it
 * @param value its value in the later run, if that has it
 * @param kind what became of it
 */
public record Change(
        String job,
        Metric metric,
        Optional<String> node,
        Map<String, String> labels,
        OptionalDouble reference,
        OptionalDouble value,
        Kind kind) {
    /** What became of a measurement, worst first. */
    public enum Kind {
        /** Worse by more than the tolerance, or not finite. A metric with no good direction regresses either way. */
        REGRESSED,
        /** Only the reference has it. */
        DISAPPEARED,
        /** The reference lacks it, or has a value that is not finite. */
        UNKNOWN,
        /** Better by more than the tolerance. */
        IMPROVED,
        /** Within the tolerance, or of a metric that is incidental. */
        UNCHANGED
    }

    public Change {
        labels = ImmutableMap.copyOf(labels);
    }

    /** The difference as a fraction of the reference; empty if either is missing or not finite, or that is zero. */
    public OptionalDouble relative() {
        double before = reference.orElse(Double.NaN);
        double share = (value.orElse(Double.NaN) - before) / Math.abs(before);
        return Double.isFinite(share) ? OptionalDouble.of(share) : OptionalDouble.empty();
    }

    /** Orders by kind, and within a kind from the largest change to the smallest. */
    public static Comparator<Change> worstFirst() {
        return Comparator.comparing(Change::kind).thenComparingDouble(change -> -change.size());
    }

    private double size() {
        return Math.abs(relative().orElse(kind == Kind.UNCHANGED ? 0 : Double.POSITIVE_INFINITY));
    }
}
