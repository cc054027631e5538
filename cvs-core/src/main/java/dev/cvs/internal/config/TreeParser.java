package dev.cvs.internal.config;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.cvs.ConfigException;
import dev.cvs.internal.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Parses one YAML or JSON document into a {@link Tree}. A syntax error ends the reading; a repeated key does not. */
final class TreeParser {
    private static final int MAX_BYTES = 8 << 20;
    private static final int MAX_DEPTH = 50;
    private static final int MAX_VALUES = 500_000;

    private final String source;
    private final boolean numbered;
    private final Problems problems;
    private int values;

    private TreeParser(String source, boolean numbered, Problems problems) {
        this.source = source;
        this.numbered = numbered;
        this.problems = problems;
    }

    static Tree read(Path file, Problems problems) {
        String text = TextFiles.read(file, MAX_BYTES);
        TreeParser parser = new TreeParser(file.toString(), true, problems);
        // JSON is nearly YAML, but YAML refuses tabs and some escapes that JSON allows.
        if (text.stripLeading().startsWith("{") || text.stripLeading().startsWith("[")) {
            try (JsonParser json = new JsonFactory().createParser(text)) {
                Tree tree = parser.json(json, json.nextToken(), 0);
                if (json.nextToken() != null) {
                    throw new ConfigException(parser.place(json) + ": there is more after the end of the document");
                }
                return tree;
            } catch (IOException e) {
                if (file.toString().endsWith(".json") && e instanceof JsonProcessingException syntax) {
                    int line = syntax.getLocation() == null
                            ? 0
                            : syntax.getLocation().getLineNr();
                    throw new ConfigException(parser.place(line) + ": not valid JSON: " + syntax.getOriginalMessage());
                }
            }
        }
        return parser.yaml(text);
    }

    /** Parses a value that was given on the command line. */
    static Tree inline(String source, String text, Problems problems) {
        return text.startsWith("[") || text.startsWith("{")
                ? new TreeParser(source, false, problems).yaml(text)
                : new Tree.Scalar(new Place(source, 0), text);
    }

    private Tree yaml(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(MAX_BYTES);
        options.setNestingDepthLimit(MAX_DEPTH);
        options.setMaxAliasesForCollections(MAX_VALUES);
        try {
            Node root = new Yaml(options).compose(new StringReader(text));
            return root == null ? new Tree.Empty(place(1)) : yaml(root, 0);
        } catch (MarkedYAMLException e) {
            int line = e.getProblemMark() == null ? 0 : e.getProblemMark().getLine() + 1;
            String context = e.getContext() == null || e.getContextMark() == null
                    ? ""
                    : " (" + e.getContext() + " on line " + (e.getContextMark().getLine() + 1) + ")";
            String hint = text.matches("(?s).*\\[[^\\]\\n]*\\w\\[.*|.*\\{[^}\\n]*\\w\\[.*")
                    ? "; inside [...] or {...}, put quotes around a host list"
                    : "";
            String blank = text.indexOf('\u00A0') < 0
                    ? ""
                    : "; the file has no-break spaces, which YAML does not take for spaces";
            throw new ConfigException(place(line) + ": not valid YAML: " + e.getProblem() + context + hint + blank);
        } catch (YAMLException e) {
            throw new ConfigException(source + ": not valid YAML: " + e.getMessage());
        }
    }

    private Tree yaml(Node node, int depth) {
        Place place = place(node.getStartMark().getLine() + 1);
        count(place, depth);
        if (node instanceof ScalarNode scalar) {
            // YAML reads ~ as null, but here it is far more likely the home folder.
            boolean empty = node.getTag().equals(Tag.NULL) && !scalar.getValue().equals("~");
            return empty ? new Tree.Empty(place) : new Tree.Scalar(place, scalar.getValue());
        }
        if (node instanceof SequenceNode sequence) {
            return new Tree.Sequence(
                    place,
                    sequence.getValue().stream()
                            .map(item -> yaml(item, depth + 1))
                            .toList());
        }
        Map<String, Tree.Entry> entries = new LinkedHashMap<>();
        List<Tree> merged = new ArrayList<>();
        for (NodeTuple tuple : ((MappingNode) node).getValue()) {
            Place keyPlace = place(tuple.getKeyNode().getStartMark().getLine() + 1);
            Tree value = yaml(tuple.getValueNode(), depth + 1);
            if (tuple.getKeyNode().getTag().equals(Tag.MERGE)) {
                merged.addAll(Tree.items(value));
            } else if (tuple.getKeyNode() instanceof ScalarNode key) {
                put(entries, key.getValue(), new Tree.Entry(keyPlace, value));
            } else {
                problems.add(keyPlace, "a key must be plain text");
            }
        }
        for (Tree defaults : merged) {
            if (defaults instanceof Tree.Mapping mapping) {
                mapping.entries().forEach(entries::putIfAbsent);
            } else {
                problems.add(defaults.place(), "<< takes keys and values, not " + defaults.kind());
            }
        }
        return new Tree.Mapping(place, entries);
    }

    private Tree json(JsonParser json, JsonToken token, int depth) throws IOException {
        Place place = place(json);
        count(place, depth);
        if (token == JsonToken.START_ARRAY) {
            List<Tree> items = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                items.add(json(json, json.currentToken(), depth + 1));
            }
            return new Tree.Sequence(place, items);
        }
        if (token == JsonToken.START_OBJECT) {
            Map<String, Tree.Entry> entries = new LinkedHashMap<>();
            while (json.nextToken() != JsonToken.END_OBJECT) {
                put(entries, json.currentName(), new Tree.Entry(place(json), json(json, json.nextToken(), depth + 1)));
            }
            return new Tree.Mapping(place, entries);
        }
        return token == JsonToken.VALUE_NULL ? new Tree.Empty(place) : new Tree.Scalar(place, json.getText());
    }

    private void put(Map<String, Tree.Entry> entries, String key, Tree.Entry entry) {
        Tree.Entry first = entries.putIfAbsent(key, entry);
        if (first != null && !key.startsWith("_")) {
            problems.add(
                    entry.place(),
                    "key '" + key + "' is given twice; the first is on line "
                            + first.place().line());
        }
    }

    // Aliases can make a small file expand without end.
    private void count(Place place, int depth) {
        if (depth > MAX_DEPTH) {
            throw new ConfigException(place + ": nested more than " + MAX_DEPTH + " levels deep");
        }
        if (++values > MAX_VALUES) {
            throw new ConfigException(source + ": holds or expands to more than " + MAX_VALUES + " values");
        }
    }

    private Place place(JsonParser json) {
        return place(json.currentTokenLocation().getLineNr());
    }

    private Place place(int line) {
        return new Place(source, numbered ? line : 0);
    }
}
