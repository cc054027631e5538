package dev.cvs.health.internal.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Lists;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.log.LogLine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads JSON documents among other lines, such as a tool's warnings. */
public final class Json {

    private final JsonLines lines;
    private final JsonParser parser;

    private Json(JsonLines lines, JsonParser parser) {
        this.lines = lines;
        this.parser = parser;
    }

    /** Whether a document starts on one of the lines. */
    public static boolean isIn(List<LogLine> lines) {
        return lines.stream().anyMatch(line -> JsonLines.opens(line.text()));
    }

    /** One field for each document, or for each item of one that is a list. A list under a key repeats that key. */
    public static List<Field> read(List<LogLine> lines) {
        List<Field> fields = new ArrayList<>();
        for (int next = 0; next < lines.size(); next++) {
            if (JsonLines.opens(lines.get(next).text())) {
                JsonLines document = new JsonLines();
                while (!document.addUntilEnd(lines.get(next)) && next + 1 < lines.size()) {
                    next++;
                }
                document.read(parser -> {
                            parser.nextToken();
                            new Json(document, parser).value("", fields);
                        })
                        .ifPresent(damage -> {
                            throw new UnreadableOutputException(
                                    damage.message(), damage.evidence().orElse(null));
                        });
            }
        }
        return fields;
    }

    private void value(String name, List<Field> into) throws IOException {
        LogLine line = lines.lineAt(parser);
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                value(name, into);
            }
        } else if (parser.currentToken() == JsonToken.START_OBJECT) {
            List<Field> children = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                String key = parser.currentName();
                parser.nextToken();
                value(key, children);
            }
            into.add(group(name, line, children));
        } else {
            into.add(Field.of(name, parser.getText(), line));
        }
    }

    /** amd-smi writes a quantity as its value and its unit. */
    private static Field group(String name, LogLine line, List<Field> children) {
        List<String> keys = Lists.transform(children, Field::key);
        int value = keys.indexOf("value");
        int unit = keys.indexOf("unit");
        return value >= 0 && unit >= 0 && children.get(value).children().isEmpty()
                ? Field.of(
                        name,
                        children.get(value).value() + " " + children.get(unit).value(),
                        children.get(value).line())
                : new Field(Field.keyOf(name), "", line, List.copyOf(children));
    }
}
