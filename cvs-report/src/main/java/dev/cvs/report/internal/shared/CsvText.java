package dev.cvs.report.internal.shared;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import dev.cvs.Numbers;
import java.util.stream.Stream;

/** Writes CSV in which text stays text for a spreadsheet. */
public final class CsvText {
    private static final CharMatcher STARTS_A_FORMULA = CharMatcher.anyOf("=+-@");
    // A semicolon too, since spreadsheets in many locales split at it.
    private static final CharMatcher NEEDS_QUOTES = CharMatcher.anyOf("\",;");

    private CsvText() {}

    /** Of cells that {@link #cell} made, or numbers. */
    public static String row(Stream<String> cells) {
        return cells.collect(joining(",", "", "\r\n"));
    }

    /** Takes a single line. */
    public static String cell(String line) {
        String cell = STARTS_A_FORMULA.indexIn(line.stripLeading()) == 0
                        && Numbers.parse(line).isEmpty()
                ? "'" + line
                : line;
        return NEEDS_QUOTES.matchesAnyOf(cell) ? '"' + cell.replace("\"", "\"\"") + '"' : cell;
    }
}
