package dev.cvs.health.internal.text;

import dev.cvs.log.LogLine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** Reads {@code key: value} lines that nest by their indentation. */
public final class IndentedFields {
    private static final int TAB = 8;
    private static final int MAX_LEVELS = 50;

    private record Open(int indent, List<Field> children) {}

    private IndentedFields() {}

    /** The fields that are least indented. A line with no value, such as a heading, is a field too. */
    public static List<Field> read(List<LogLine> lines) {
        List<Field> top = new ArrayList<>();
        Deque<Open> open = new ArrayDeque<>(List.of(new Open(-1, top)));
        for (LogLine line : lines) {
            String text = line.text().strip();
            if (text.isEmpty()) {
                continue;
            }
            int indent = indentOf(line.text());
            while (open.element().indent() >= indent) {
                open.pop();
            }
            if (open.size() > MAX_LEVELS) {
                throw new UnreadableOutputException("the text is nested too deeply", line);
            }
            int colon = separatorIn(text);
            List<Field> children = new ArrayList<>(0);
            open.element()
                    .children()
                    .add(new Field(
                            Field.keyOf(text.substring(0, colon).stripTrailing()),
                            colon < text.length() ? text.substring(colon + 1).strip() : "",
                            line,
                            Collections.unmodifiableList(children)));
            open.push(new Open(indent, children));
        }
        return top;
    }

    /** The colons of a PCI address have no space after them. */
    private static int separatorIn(String text) {
        int colon = text.indexOf(':');
        while (colon >= 0 && colon + 1 < text.length() && !Character.isWhitespace(text.charAt(colon + 1))) {
            colon = text.indexOf(':', colon + 1);
        }
        return colon < 0 ? text.length() : colon;
    }

    private static int indentOf(String text) {
        int indent = 0;
        for (int i = 0; Character.isWhitespace(text.charAt(i)); i++) {
            indent += text.charAt(i) == '\t' ? TAB : 1;
        }
        return indent;
    }
}
