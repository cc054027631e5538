package dev.cvs.health.internal.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import com.google.common.primitives.Doubles;
import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a table whose first line names the columns, each perhaps with a unit in brackets. */
public final class Csv {
    private static final Pattern HEADING = Pattern.compile("(.*?)\\s*(?:\\[(.*)])?");

    private static final ObjectReader READER =
            new CsvMapper().readerForListOf(String.class).with(CsvParser.Feature.TRIM_SPACES);

    private Csv() {}

    /** One field for each row. A repeated heading, as a looping tool prints it, is passed over. */
    public static List<Field> read(List<LogLine> lines) {
        String first = lines.get(0).text();
        char separator = first.contains(",") ? ',' : first.contains(";") ? ';' : '\t';
        List<String> headings = cells(lines.get(0), separator);
        List<Field> rows = new ArrayList<>();
        for (LogLine line : lines) {
            List<String> cells = cells(line, separator);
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

    private static List<String> cells(LogLine line, char separator) {
        try {
            return READER.with(CsvSchema.emptySchema().withColumnSeparator(separator))
                    .readValue(line.text());
        } catch (JsonProcessingException e) {
            throw new UnreadableOutputException("a row is cut short inside quotes", line);
        }
    }
}
