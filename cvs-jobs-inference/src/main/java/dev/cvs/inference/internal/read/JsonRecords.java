package dev.cvs.inference.internal.read;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads JSON objects as Python writes them, bare NaN included: one, several in a row, or an array of them. */
public final class JsonRecords {

    /** Details of each request, which can be most of a file and are not needed. */
    private static final ImmutableSet<String> BULK = ImmutableSet.of("itls", "samples");

    /** An object, with the line on which each of its keys stands. */
    public record Item(ObjectNode json, Map<String, LogLine> lines) {}

    private final JsonLines text = new JsonLines();
    private final List<Item> items = new ArrayList<>();

    public void accept(LogLine line) {
        text.add(line, line.text());
    }

    /** Parses what it was given, and says what is wrong with it. The objects before the damage are kept. */
    public Optional<Finding> finish() {
        return text.read(parser -> {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.START_OBJECT) {
                    items.add(item(parser));
                } else if (!token.isStructStart() && !token.isStructEnd()) {
                    throw new JsonParseException(parser, "a value stands outside any object");
                }
            }
        });
    }

    public List<Item> items() {
        return List.copyOf(items);
    }

    private Item item(JsonParser parser) throws IOException {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        Map<String, LogLine> lines = new HashMap<>();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            parser.nextToken();
            lines.put(key, text.lineAt(parser));
            if (BULK.contains(key)) {
                parser.skipChildren();
            } else {
                json.set(key, parser.readValueAsTree());
            }
        }
        return new Item(json, lines);
    }
}
