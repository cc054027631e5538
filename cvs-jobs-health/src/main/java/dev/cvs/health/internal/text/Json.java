package dev.cvs.health.internal.text;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.cvs.log.LogLine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Reads JSON documents among other lines, such as a tool's warnings. */
public final class Json {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();
    private static final Pattern OPENING = Pattern.compile("\\s*+(\\{\\s*+([\"}]|$)|\\[\\s*+([{\\]]|$))");

    private final List<LogLine> lines;
    private final JsonParser parser;

    private Json(List<LogLine> lines, JsonParser parser) {
        this.lines = lines;
        this.parser = parser;
    }

    /** Whether a document starts on one of the lines. */
    public static boolean isIn(List<LogLine> lines) {
        return lines.stream().anyMatch(Json::opens);
    }

    /** One field for each document, or for each item of one that is a list. A list under a key repeats that key. */
    public static List<Field> read(List<LogLine> lines) {
        List<Field> fields = new ArrayList<>();
        int next = 0;
        while (next < lines.size()) {
            next += opens(lines.get(next)) ? readOne(lines.subList(next, lines.size()), fields) : 1;
        }
        return fields;
    }

    private static boolean opens(LogLine line) {
        String text = line.text();
        return (text.indexOf('{') >= 0 || text.indexOf('[') >= 0)
                && OPENING.matcher(text).lookingAt();
    }

    /** Returns how many lines the document took. */
    private static int readOne(List<LogLine> lines, List<Field> into) {
        try (JsonParser parser =
                FACTORY.createParser(lines.stream().map(LogLine::text).collect(joining("\n")))) {
            parser.nextToken();
            new Json(lines, parser).value("", into);
            return parser.currentTokenLocation().getLineNr();
        } catch (JsonProcessingException e) {
            int line = e.getLocation() == null ? lines.size() : e.getLocation().getLineNr();
            throw new UnreadableOutputException(
                    "the JSON is cut short or damaged", lines.get(Ints.constrainToRange(line, 1, lines.size()) - 1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void value(String name, List<Field> into) throws IOException {
        LogLine line = lines.get(parser.currentTokenLocation().getLineNr() - 1);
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
