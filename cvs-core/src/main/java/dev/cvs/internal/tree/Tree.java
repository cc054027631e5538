package dev.cvs.internal.tree;

import com.google.common.base.CharMatcher;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A YAML or JSON value that remembers its place. Scalars keep the text that was typed; the target decides its type. */
public sealed interface Tree {
    SourceLocation place();

    /** What kind of value it is, for messages. */
    String kind();

    /** Whether it is nothing, or an empty text. */
    default boolean isBlank() {
        return this instanceof Empty
                || (this instanceof Scalar scalar && scalar.text().isEmpty());
    }

    /** Quotes matter only where the target takes a value of any type. */
    record Scalar(SourceLocation place, String text, boolean quoted) implements Tree {
        public Scalar(SourceLocation place, String text) {
            this(place, text, false);
        }

        @Override
        public String kind() {
            return "a single value";
        }
    }

    record Empty(SourceLocation place) implements Tree {
        @Override
        public String kind() {
            return "nothing";
        }
    }

    record Sequence(SourceLocation place, List<Tree> items) implements Tree {
        @Override
        public String kind() {
            return "a list";
        }
    }

    /** A key's own place, with its value. */
    record Entry(SourceLocation place, Tree value) {}

    record Mapping(SourceLocation place, Map<String, Entry> entries) implements Tree {
        public static Mapping empty(SourceLocation place) {
            return new Mapping(place, Map.of());
        }

        @Override
        public String kind() {
            return "keys and values";
        }

        public Optional<Tree> get(String key) {
            return Optional.ofNullable(entries.get(key)).map(Entry::value);
        }

        /** The key's place, or the mapping's own if the key is absent. */
        public SourceLocation placeOf(String key) {
            return Optional.ofNullable(entries.get(key)).map(Entry::place).orElse(place);
        }

        public Mapping with(String key, Tree value) {
            Map<String, Entry> changed = new LinkedHashMap<>(entries);
            changed.put(key, new Entry(value.place(), value));
            return new Mapping(place, changed);
        }

        /** Sets a value at a path such as {@code checkpoint.interval}, making the mappings on the way. */
        public Mapping withPath(String path, Tree value) {
            ParseLimits.checkDepth(value.place(), CharMatcher.is('.').countIn(path));
            int dot = path.indexOf('.');
            if (dot < 0) {
                return with(path, value);
            }
            String key = path.substring(0, dot);
            Mapping child = get(key).orElse(null) instanceof Mapping existing ? existing : empty(value.place());
            return with(key, child.withPath(path.substring(dot + 1), value));
        }
    }

    /** The items of a list. A lone value counts as a list of one. */
    static List<Tree> items(Tree tree) {
        if (tree instanceof Sequence sequence) {
            return sequence.items();
        }
        return tree instanceof Empty ? List.of() : List.of(tree);
    }
}
