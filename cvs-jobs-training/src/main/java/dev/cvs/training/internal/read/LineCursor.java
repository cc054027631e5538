package dev.cvs.training.internal.read;

import dev.cvs.Numbers;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A place in a line, from which numbers are read without a pattern: a log may have millions of them. */
final class LineCursor {
    /** A value with a NaN or an infinity in any part, as in {@code nan}, {@code 1.5/inf} or {@code 7.1 (avg nan)}. */
    private static final Pattern NON_FINITE = Pattern.compile(
            "(?:[-+\\d.,]++[A-Za-z%]*+[-+]?\\d*+ ?(?:/|\\((?:avg )?) ?){0,8}([-+]?(?i:nan|inf(?:inity)?))(?![a-z_]|O)");

    private static final int MAX_DIGITS = 18;

    private final String line;
    private int at;

    LineCursor(String line, int at) {
        this.line = line;
        this.at = at;
    }

    int position() {
        return at;
    }

    LineCursor moveTo(int position) {
        at = position;
        return this;
    }

    /** Passes blanks and then the text, if that is what comes. */
    boolean take(String text) {
        skipBlanks();
        boolean found = line.startsWith(text, at);
        at += found ? text.length() : 0;
        return found;
    }

    /** Passes blanks and a whole number, and returns that, or -1. */
    long count() {
        skipBlanks();
        int start = at;
        long count = 0;
        while (isDigit(at) && at - start < MAX_DIGITS) {
            count = count * 10 + (line.charAt(at++) - '0');
        }
        return at == start || isDigit(at) ? -1 : count;
    }

    /**
     * Reads a field's value, which runs from here to the end given. Of several numbers, as in {@code 520.4/502.1}, the
     * first is the instant one. A NaN or an infinity becomes the step's flaw, also in a field that means nothing to us.
     */
    void field(int end, String label, StepLine step, StepLine.@Nullable Field field, int shift) {
        skipBlanks();
        int start = at;
        double value = number(shift);
        if (hasLetterN(at, end)) {
            Matcher odd = NON_FINITE.matcher(line).region(start, end);
            if (odd.lookingAt()) {
                step.noteFlaw(label + " is " + odd.group(1));
                if (field != null && at == start) {
                    step.set(field, Numbers.parse(odd.group(1)).orElse(Double.NaN));
                }
            }
        }
        if (Double.isInfinite(value)) {
            step.noteFlaw(label + " is infinite");
        }
        if (field != null && at > start && !step.has(field)) {
            step.set(field, value);
        }
    }

    /**
     * Passes a decimal number, whose thousands may be set off by commas. If there is none, it stays and gives NaN.
     *
     * @param shift moves the decimal point to the right, which changes the unit without a rounding error
     */
    double number(int shift) {
        int start = at;
        int end = peek(at) == '-' || peek(at) == '+' ? at + 1 : at;
        boolean digits = false;
        boolean point = false;
        while (isDigit(end) || (!point && (peek(end) == '.' || (digits && peek(end) == ',' && isThousands(end + 1))))) {
            digits |= isDigit(end);
            point |= peek(end++) == '.';
        }
        if (!digits) {
            return Double.NaN;
        }
        at = end;
        String number = line.substring(start, end).replace(",", "");
        long exponent = exponent() + shift;
        return Double.parseDouble(exponent == 0 ? number : number + "e" + exponent);
    }

    private long exponent() {
        char sign = peek(at + 1);
        int first = sign == '-' || sign == '+' ? at + 2 : at + 1;
        if ((peek(at) != 'e' && peek(at) != 'E') || !isDigit(first)) {
            return 0;
        }
        long size = 0;
        for (at = first; isDigit(at); at++) {
            size = Math.min(Integer.MAX_VALUE, size * 10 + (line.charAt(at) - '0'));
        }
        return sign == '-' ? -size : size;
    }

    private boolean isThousands(int from) {
        return isDigit(from) && isDigit(from + 1) && isDigit(from + 2) && !isDigit(from + 3);
    }

    private boolean hasLetterN(int from, int end) {
        for (int index = from; index < end; index++) {
            if (line.charAt(index) == 'n' || line.charAt(index) == 'N') {
                return true;
            }
        }
        return false;
    }

    private void skipBlanks() {
        while (isBlank(peek(at))) {
            at++;
        }
    }

    static boolean isBlank(char c) {
        return c == ' ' || c == '\t';
    }

    private boolean isDigit(int index) {
        char c = peek(index);
        return c >= '0' && c <= '9';
    }

    private char peek(int index) {
        return index < line.length() ? line.charAt(index) : '\0';
    }
}
