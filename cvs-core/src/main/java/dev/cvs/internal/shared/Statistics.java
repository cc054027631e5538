package dev.cvs.internal.shared;

import com.google.common.primitives.Doubles;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;

/** Order statistics by sorting. Guava's take the square of the time on many equal values, which a healthy fleet has. */
public final class Statistics {

    private static final MathContext READABLE = new MathContext(4);

    private Statistics() {}

    public static double median(Collection<? extends Number> values) {
        return median(Doubles.toArray(values));
    }

    public static double median(double[] values) {
        return quantile(values, 0.5);
    }

    /** The standard deviation of normal values, from their median absolute deviation, which a few wild ones do not move. */
    public static double scatter(double[] values) {
        double median = median(values);
        return 1.4826
                * median(Arrays.stream(values)
                        .map(value -> Math.abs(value - median))
                        .toArray());
    }

    /** Interpolates between neighbours. There must be a value, and a NaN among them is the answer. */
    public static double quantile(double[] values, double share) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        double place = share * (sorted.length - 1);
        double below = sorted[(int) Math.floor(place)];
        double above = sorted[(int) Math.ceil(place)];
        return Double.isNaN(sorted[sorted.length - 1])
                ? Double.NaN
                : below == above ? below : below + (above - below) * (place - Math.floor(place));
    }

    /** To four significant digits, but never rounding a whole number. */
    public static String readable(double value) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        return Math.abs(value) < 1000
                ? BigDecimal.valueOf(value).round(READABLE).stripTrailingZeros().toPlainString()
                : String.format(Locale.ROOT, "%,.0f", value);
    }

    public static String readable(double value, String unit) {
        return (readable(value) + " " + unit).strip();
    }
}
