package dev.cvs;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.OptionalDouble;
import java.util.regex.Pattern;

/** Numbers as programs print them and as people read them, in every locale. */
public final class Numbers {
    private static final Pattern DECIMAL = Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");
    private static final Pattern NAN = Pattern.compile("[-+]?\\.?nan(\\(\\w*\\))?", Pattern.CASE_INSENSITIVE);
    private static final Pattern INFINITY = Pattern.compile("[-+]?\\.?inf(inity)?", Pattern.CASE_INSENSITIVE);

    private Numbers() {}

    /** Reads a decimal number, or NaN or infinity as C, Python and Java print them. Anything else gives empty. */
    public static OptionalDouble parse(String text) {
        if (DECIMAL.matcher(text).matches()) {
            return OptionalDouble.of(Double.parseDouble(text));
        }
        if (NAN.matcher(text).matches()) {
            return OptionalDouble.of(Double.NaN);
        }
        if (INFINITY.matcher(text).matches()) {
            return OptionalDouble.of(text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
        }
        return OptionalDouble.empty();
    }

    /** Writes a number without an exponent: to six significant digits, or to a whole number if that has more. */
    public static String format(double value) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        MathContext digits = new MathContext(Math.max(
                6, BigDecimal.valueOf(Math.abs(value)).toBigInteger().toString().length()));
        return BigDecimal.valueOf(value).round(digits).stripTrailingZeros().toPlainString();
    }

    /** The same with its unit, which may be empty. */
    public static String format(double value, String unit) {
        return (format(value) + " " + unit).strip();
    }
}
