package dev.cvs.internal.tree;

import com.google.common.base.Ascii;
import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.TextFiles;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Parses one YAML or JSON document into a {@link Tree}. A syntax error ends the reading; a repeated key does not. */
public final class TreeParser {
    static final int MAX_BYTES = 8 << 20;
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*+[mK]");
    private static final Pattern JSON_START = Pattern.compile("\\s*+(?:[{\\[]|/[/*])");

    private TreeParser() {}

    public static Tree read(Path file, Problems problems) {
        return parse(file, text(file), problems);
    }

    /** The file's text without the colours that {@code yq -C} or {@code jq -C} leave, which neither format allows. */
    public static String text(Path file) {
        return COLOUR.matcher(TextFiles.read(file, MAX_BYTES)).replaceAll("");
    }

    /** The same for what a program has read by itself. The name is for messages. */
    public static String text(Path name, String content) {
        if (content.length() > MAX_BYTES) {
            throw new ConfigException(name + ": the text is longer than the limit of " + new ByteSize(MAX_BYTES));
        }
        return COLOUR.matcher(TextFiles.withoutByteOrderMark(content)).replaceAll("");
    }

    public static Tree parse(Path file, String text, Problems problems) {
        // JSON is nearly YAML, but YAML refuses tabs and some escapes that JSON allows.
        if (JSON_START.matcher(text).lookingAt()) {
            Problems ofJson = new Problems();
            try {
                Tree tree = JsonTrees.parse(text, new TreeBuilder(file.toString(), true, ofJson));
                problems.addAll(ofJson);
                return tree;
            } catch (JsonTrees.NotJson e) {
                if (Ascii.toLowerCase(file.toString()).endsWith(".json")) {
                    throw new ConfigException(
                            new SourceLocation(file.toString(), e.line) + ": not valid JSON: " + e.getMessage());
                }
            }
        }
        return YamlTrees.parse(text, new TreeBuilder(file.toString(), true, problems));
    }

    /** Parses a value that was given on the command line. */
    public static Tree inline(String source, String text, Problems problems) {
        return text.startsWith("[") || text.startsWith("{")
                ? YamlTrees.parse(text, new TreeBuilder(source, false, problems))
                : new Tree.Scalar(new SourceLocation(source, 0), text);
    }
}
