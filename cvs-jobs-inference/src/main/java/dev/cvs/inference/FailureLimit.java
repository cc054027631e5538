package dev.cvs.inference;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Numbers;
import dev.cvs.result.Percent;

/**
 * How many requests may fail, written like {@code 3} or {@code 1%}.
 *
 * @param amount a number of requests, or a percentage of them
 * @param percent whether it is a percentage
 */
public record FailureLimit(double amount, boolean percent) {
    /** No request may fail. */
    public static final FailureLimit NONE = new FailureLimit(0, false);

    /** Refuses a part of a request, and a share above the whole. */
    public FailureLimit {
        checkArgument(
                amount >= 0 && (percent ? amount <= 100 : amount == Math.rint(amount) && Double.isFinite(amount)),
                "give a whole number of requests, or a share from 0% to 100%");
    }

    /** Reads {@code 3} or {@code 1%}. */
    public static FailureLimit parse(String text) {
        String given = text.strip();
        return given.endsWith("%")
                ? new FailureLimit(Percent.parse(given).value(), true)
                : new FailureLimit(Numbers.parse(given).orElse(Double.NaN), false);
    }

    /** Whether so many may fail out of so many that were sent. */
    public boolean allows(long failed, long sent) {
        return percent ? failed * 100.0 <= amount * sent : failed <= amount;
    }

    @Override
    public String toString() {
        return Numbers.format(amount) + (percent ? "%" : "");
    }
}
