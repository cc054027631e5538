package dev.cvs.result;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A quantity that a job type says it measures. Thresholds are checked against these when a suite is loaded.
 *
 * @param name what thresholds call it
 * @param unit such as {@code GB/s}; empty for a plain number
 * @param better which direction is good
 * @param labels the names of the labels that its measurements may carry
 * @param incidental see {@link #asIncidental}
 */
public record Metric(
        String name,
        String unit,
        Better better,
        List<String> labels,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean incidental) {
    /** Which direction of a metric is good. */
    public enum Better {
        HIGHER,
        LOWER,
        /** A count or a fact: a departure either way is suspect. */
        NEITHER;

        /** How much worse the value is than the other; negative if it is better. */
        public double worseBy(double value, double other) {
            return switch (this) {
                case HIGHER -> other - value;
                case LOWER -> value - other;
                case NEITHER -> Math.abs(value - other);
            };
        }
    }

    public Metric {
        checkArgument(!name.isBlank(), "name cannot be blank");
        labels = List.copyOf(labels);
    }

    /**
     * The same as a reading that differs from run to run on good nodes, such as a temperature or a counter since boot. It can be
     * gated, but baselines leave it out and a comparison finds no regression in it.
     */
    public Metric asIncidental() {
        return new Metric(name, unit, better, labels, true);
    }

    /** A metric of which more is better. */
    public static Metric higher(String name, String unit, String... labels) {
        return new Metric(name, unit, Better.HIGHER, List.of(labels), false);
    }

    /** A metric of which less is better. */
    public static Metric lower(String name, String unit, String... labels) {
        return new Metric(name, unit, Better.LOWER, List.of(labels), false);
    }

    /** A metric with no good direction. */
    public static Metric neutral(String name, String unit, String... labels) {
        return new Metric(name, unit, Better.NEITHER, List.of(labels), false);
    }

    /** One value of this metric, so far with no node, labels or evidence. */
    public Measurement measured(double value) {
        return new Measurement(name, value, unit, Optional.empty(), Map.of(), Optional.empty());
    }
}
