package dev.cvs.internal.tree;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.cvs.ConfigException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON, with the comments and trailing commas that people add. */
final class JsonTrees {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_TRAILING_COMMA,
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

    /** The text may still be YAML. */
    static final class NotJson extends Exception {
        private static final long serialVersionUID = 1L;
        final int line;

        NotJson(int line, String why) {
            super(why);
            this.line = line;
        }
    }

    private final JsonParser json;
    private final TreeBuilder trees;

    private JsonTrees(JsonParser json, TreeBuilder trees) {
        this.json = json;
        this.trees = trees;
    }

    static Tree parse(String text, TreeBuilder trees) throws NotJson {
        try (JsonParser json = FACTORY.createParser(text)) {
            JsonTrees reader = new JsonTrees(json, trees);
            Tree tree = json.nextToken() == null ? new Tree.Empty(trees.place(1)) : reader.value(0);
            if (json.nextToken() != null) {
                throw new ConfigException(reader.place() + ": there is more after the end of the document");
            }
            return tree;
        } catch (JsonProcessingException e) {
            throw new NotJson(
                    e.getLocation() == null ? 0 : e.getLocation().getLineNr(), reason(e.getOriginalMessage()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Jackson quotes a bare word, which may be a password. */
    private static String reason(String message) {
        if (message.startsWith("Unrecognized token")) {
            return "a text needs double quotes";
        }
        return message.contains("end-of-input")
                ? "the file is cut short, or a bracket or quote is not closed"
                : message;
    }

    private Tree value(int depth) throws IOException {
        SourceLocation place = place();
        trees.count(place, depth);
        if (json.hasToken(JsonToken.START_ARRAY)) {
            List<Tree> items = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                items.add(value(depth + 1));
            }
            return new Tree.Sequence(place, items);
        }
        if (json.hasToken(JsonToken.START_OBJECT)) {
            Map<String, Tree.Entry> entries = new LinkedHashMap<>();
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                SourceLocation keyPlace = place();
                json.nextToken();
                trees.put(entries, key, new Tree.Entry(keyPlace, value(depth + 1)));
            }
            return new Tree.Mapping(place, entries);
        }
        return json.hasToken(JsonToken.VALUE_NULL)
                ? new Tree.Empty(place)
                : new Tree.Scalar(place, json.getText(), json.hasToken(JsonToken.VALUE_STRING));
    }

    private SourceLocation place() {
        return trees.place(json.currentTokenLocation().getLineNr());
    }
}
