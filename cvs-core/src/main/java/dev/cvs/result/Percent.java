package dev.cvs.result;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.cvs.Numbers;
import java.util.OptionalDouble;

/** A share, written like {@code 25%}. */
public record Percent(double value) {
    public Percent {
        checkArgument(value >= 0 && Double.isFinite(value), "a percentage must be zero or more");
    }

    /** Reads {@code 25%}. The sign is required, because {@code 0.25} and {@code 25} could each mean the other. */
    @JsonCreator
    public static Percent parse(String text) {
        OptionalDouble number = text.endsWith("%")
                ? Numbers.parse(text.substring(0, text.length() - 1).strip())
                : OptionalDouble.empty();
        checkArgument(number.isPresent(), "'%s' is not a percentage; write it like 25%", text);
        return new Percent(number.getAsDouble());
    }

    /** The share as a fraction of one. */
    public double fraction() {
        return value / 100;
    }

    @JsonValue
    @Override
    public String toString() {
        return Numbers.format(value) + "%";
    }
}
