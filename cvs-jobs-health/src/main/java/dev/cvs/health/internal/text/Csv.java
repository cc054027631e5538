package dev.cvs.health.internal.text;

import com.google.common.primitives.Doubles;
import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a table whose first line names the columns, each perhaps with a unit in brackets. */
public final class Csv {
    private static final Pattern HEADING = Pattern.compile("(.*?)\\s*(?:\\[(.*)])?");

    private Csv() {}

    /** One field for each row. A repeated heading, as a looping tool prints it, is passed over. */
    public static List<Field> read(List<LogLine> lines) {
        String first = lines.get(0).text();
        char separator = first.contains(",") ? ',' : first.contains(";") ? ';' : '\t';
        List<String> headings = cells(first, separator);
        List<Field> rows = new ArrayList<>();
        for (LogLine line : lines) {
            List<String> cells = cells(line.text(), separator);
            if (cells.equals(headings) || cells.stream().allMatch(String::isEmpty)) {
                continue;
            }
            if (cells.size() != headings.size() || cells.get(cells.size() - 1).isEmpty()) {
                throw new UnreadableOutputException(
                        "a row is cut short, or does not have the " + headings.size() + " columns", line);
            }
            List<Field> fields = new ArrayList<>();
            for (int i = 0; i < cells.size(); i++) {
                fields.add(cell(headings.get(i), cells.get(i), line));
            }
            rows.add(new Field("row", "", line, fields));
        }
        return rows;
    }

    private static Field cell(String heading, String value, LogLine line) {
        Matcher parts = HEADING.matcher(heading);
        boolean needsUnit = parts.matches() && parts.group(2) != null && Doubles.tryParse(value) != null;
        return Field.of(parts.group(1), needsUnit ? value + " " + parts.group(2) : value, line);
    }

    private static List<String> cells(String line, char separator) {
        List<String> cells = new ArrayList<>();
        StringBuilder cell = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i <= line.length(); i++) {
            if (i == line.length() || (line.charAt(i) == separator && !quoted)) {
                cells.add(cell.toString().strip());
                cell.setLength(0);
            } else if (line.charAt(i) == '"') {
                quoted = !quoted;
            } else {
                cell.append(line.charAt(i));
            }
        }
        return cells;
    }
}
