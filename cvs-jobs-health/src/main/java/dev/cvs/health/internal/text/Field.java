package dev.cvs.health.internal.text;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.cvs.log.LogLine;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A named value in a tool's output, or a group of them.
 *
 * @param key in lower case, with one underscore for each run of other characters than letters and digits
 */
public record Field(String key, String value, LogLine line, List<Field> children) {
    private static final ImmutableSet<String> UNKNOWN = ImmutableSet.of(
            "",
            "n/a",
            "na",
            "not supported",
            "insufficient permissions",
            "unknown",
            "null",
            "requested functionality has been deprecated");
    private static final Pattern NUMBER = Pattern.compile("x?(-?\\d+(?:\\.\\d+)?)(?![\\d,.])");

    /** A field whose key is written as the tool wrote it. */
    public static Field of(String name, String value, LogLine line) {
        return new Field(keyOf(name), value.strip(), line, List.of());
    }

    static String keyOf(String name) {
        char[] key = name.toCharArray();
        int length = 0;
        boolean gap = false;
        // The key never outgrows the part of the name that has been read, so it can take its place.
        for (int i = 0; i < key.length; i++) {
            char c = Ascii.toLowerCase(key[i]);
            boolean plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
            if (plain && gap && length > 0) {
                key[length++] = '_';
            }
            if (plain) {
                key[length++] = c;
            }
            gap = !plain;
        }
        return new String(key, 0, length);
    }

    /** Whether it has a value other than the tools' words for none. */
    public boolean known() {
        String bare = value.startsWith("[") && value.endsWith("]") ? value.substring(1, value.length() - 1) : value;
        return !UNKNOWN.contains(Ascii.toLowerCase(bare)) && !bare.startsWith("N/A");
    }

    /** The number that the value starts with. */
    public Optional<Double> number() {
        Matcher number = NUMBER.matcher(value);
        return number.lookingAt() ? Optional.of(Double.parseDouble(number.group(1))) : Optional.empty();
    }

    /** The first child that has one of the keys and a known value. */
    public Optional<Field> child(String... keys) {
        return Arrays.stream(keys)
                .flatMap(wanted -> children.stream().filter(child -> child.key.equals(wanted)))
                .filter(Field::known)
                .findFirst();
    }

    /** This field and all below it. */
    public Stream<Field> all() {
        return Streams.stream(Traverser.forTree(Field::children).depthFirstPreOrder(this));
    }
}
