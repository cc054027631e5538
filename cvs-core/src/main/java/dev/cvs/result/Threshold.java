package dev.cvs.result;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.cvs.Help;
import dev.cvs.internal.shared.LabelText;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/** A gate on a metric. With no bound at all, the metric must merely exist. Bounds are inclusive. */
@Value.Immutable
@JsonDeserialize(builder = Threshold.Builder.class)
public interface Threshold {
    /** The metric that is gated. */
    @Help("The metric to gate.")
    String metric();

    /** The lowest value that passes. */
    @Help("The lowest value that passes.")
    OptionalDouble min();

    /** The highest value that passes. */
    @Help("The highest value that passes.")
    OptionalDouble max();

    /** How much worse than the fleet's median a value may be. It takes at least three values. */
    @Help("How much worse than the fleet's median a value may be, such as 25%.")
    Optional<Percent> outlier();

    /** Another metric; if given, {@link #min} and {@link #max} bound the ratio of this metric to that one. */
    @Help("Apply min and max to the ratio of the metric to this one.")
    @JsonProperty("ratio_to")
    Optional<String> ratioTo();

    /** Narrows the gate to measurements with these labels. */
    @Help("Gate only the measurements with these labels.")
    Map<String, String> where();

    /** Whether it limits the value, rather than only asking for one. */
    default boolean bounded() {
        return min().isPresent() || max().isPresent() || outlier().isPresent();
    }

    /** Whether the measurement is one of those that this gate judges. */
    default boolean appliesTo(Measurement measurement) {
        return metric().equals(measurement.metric()) && LabelText.matches(where(), measurement.labels());
    }

    /** Refuses a gate that can never hold. */
    @Value.Check
    default void check() {
        checkArgument(Double.isFinite(min().orElse(0)) && Double.isFinite(max().orElse(0)), "a bound must be finite");
        checkArgument(
                min().isEmpty() || max().isEmpty() || min().getAsDouble() <= max().getAsDouble(), "min is above max");
        checkArgument(ratioTo().isEmpty() || outlier().isEmpty(), "ratio_to cannot be combined with outlier");
    }

    /** Starts a gate on the metric. */
    static Builder on(String metric) {
        return new Builder().metric(metric);
    }

    /** Builds a {@link Threshold}. */
    final class Builder extends ImmutableThreshold.Builder {}
}
