package dev.cvs.inference.internal.read;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Ints;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads JSON objects as Python writes them, bare NaN included: one, several in a row, or an array of them. */
public final class JsonRecords {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    /** Details of each request, which can be most of a file and are not needed. */
    private static final ImmutableSet<String> BULK = ImmutableSet.of("itls", "samples");

    /** An object, with the line on which each of its keys stands. */
    public record Item(ObjectNode json, Map<String, LogLine> lines) {}

    private final StringBuilder text = new StringBuilder();
    private final List<LogLine> starts = new ArrayList<>();
    private final List<Item> items = new ArrayList<>();

    /** Any one JSON value; a missing node if the text is none. */
    public static JsonNode parse(String text) {
        try {
            return MAPPER.reader()
                    .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(text);
        } catch (JsonProcessingException notJson) {
            return MissingNode.getInstance();
        }
    }

    /** Pieces of one overlong line share their number, and are joined again. */
    public void accept(LogLine line) {
        if (starts.isEmpty() || starts.get(starts.size() - 1).line() != line.line()) {
            text.append(starts.isEmpty() ? "" : "\n");
            starts.add(new LogLine(line.file(), line.line(), Ascii.truncate(line.text(), 1000, "...")));
        }
        text.append(line.text());
    }

    /** Parses what it was given, and says what is wrong with it. The objects before the damage are kept. */
    public Optional<Finding> finish() {
        try (JsonParser parser = MAPPER.createParser(text.toString())) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.START_OBJECT) {
                    items.add(item(parser));
                } else if (!token.isStructStart() && !token.isStructEnd()) {
                    throw new JsonParseException(parser, "a value stands outside any object");
                }
            }
            return Optional.empty();
        } catch (JsonProcessingException e) {
            boolean cut = e.getOriginalMessage().contains("end-of-input");
            return Optional.of(Finding.error(
                            RequestGate.UNREADABLE,
                            cut ? "the JSON is cut short" : "the JSON is damaged: " + e.getOriginalMessage())
                    .shownBy(e.getLocation() == null ? null : lineAt(e.getLocation())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Item> items() {
        return List.copyOf(items);
    }

    private Item item(JsonParser parser) throws IOException {
        ObjectNode json = MAPPER.createObjectNode();
        Map<String, LogLine> lines = new HashMap<>();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            parser.nextToken();
            lines.put(key, lineAt(parser.currentTokenLocation()));
            if (BULK.contains(key)) {
                parser.skipChildren();
            } else {
                json.set(key, parser.readValueAsTree());
            }
        }
        return new Item(json, lines);
    }

    private LogLine lineAt(JsonLocation location) {
        return starts.get(Ints.constrainToRange(location.getLineNr() - 1, 0, starts.size() - 1));
    }
}
