package dev.cvs.internal.config;

import com.google.common.primitives.Ints;
import dev.cvs.internal.tree.Tree;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a value of no given type, such as another program's settings, into the types that a JSON parser would give. */
final class FreeForm {
    private static final Pattern WHOLE = Pattern.compile("-?(0|[1-9]\\d{0,17})");
    private static final Pattern FRACTION =
            Pattern.compile("-?(0|[1-9]\\d{0,20})(\\.\\d{1,40}|(\\.\\d{1,40})?[eE][-+]?\\d{1,2})");

    private FreeForm() {}

    static @Nullable Object of(Tree tree) {
        if (tree instanceof Tree.Mapping mapping) {
            Map<String, @Nullable Object> values = new LinkedHashMap<>();
            mapping.entries().forEach((key, entry) -> values.put(key, of(entry.value())));
            return Collections.unmodifiableMap(values);
        }
        if (tree instanceof Tree.Sequence sequence) {
            return sequence.items().stream().map(FreeForm::of).toList();
        }
        return tree instanceof Tree.Scalar scalar ? of(scalar.text(), scalar.quoted()) : null;
    }

    private static Object of(String text, boolean quoted) {
        if (quoted) {
            return text;
        }
        if (WHOLE.matcher(text).matches()) {
            Integer small = Ints.tryParse(text);
            return small != null ? small : (Object) Long.valueOf(text);
        }
        if (FRACTION.matcher(text).matches()) {
            return Double.valueOf(text);
        }
        return text.matches("true|True|TRUE|false|False|FALSE") ? Boolean.valueOf(text) : text;
    }
}
