package dev.cvs.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.cvs.CvsException;
import dev.cvs.Secret;
import dev.cvs.internal.shared.ConfigType;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.Tree;
import dev.cvs.internal.tree.TypoHints;
import java.io.File;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Turns a {@link Tree} into a typed value. It goes on after a mistake; an empty answer means that one was noted. */
public final class Binder {
    private final Problems problems;
    private final Path folder;
    private final Map<String, Elsewhere> elsewhere = new HashMap<>();
    private final Map<Class<?>, ConfigType> shapes = new HashMap<>();
    private final Map<Class<?>, Optional<Function<String, Object>>> parsers = new HashMap<>();

    /** A relative path on the runner is taken from the folder. */
    Binder(Problems problems, Path folder) {
        this.problems = problems;
        this.folder = folder;
    }

    public static Binder forFile(Path file, Problems problems) {
        return new Binder(problems, requireNonNullElse(file.getParent(), Path.of("")));
    }

    /** The name says in messages what the value is. */
    public <T> Optional<T> bind(Tree tree, Class<T> type, String name) {
        return value(tree, type, name).map(type::cast);
    }

    /** Keys that people put into the value of this name by a slip of indentation, and the words that say where they belong. */
    void expectStrays(String name, Set<String> keys, String advice) {
        elsewhere.put(name, new Elsewhere(keys, advice));
    }

    private record Elsewhere(Set<String> keys, String advice) {}

    private String unknownKey(String key, Set<String> valid, String name) {
        Elsewhere strays = elsewhere.getOrDefault(name, new Elsewhere(Set.of(), ""));
        if (strays.keys.contains(key)) {
            return "'" + key + "' " + strays.advice;
        }
        return Suggestions.nearest(key, strays.keys)
                .filter(unused -> Suggestions.nearest(key, valid).isEmpty())
                .map(meant -> "unknown key '" + key + "'; if you meant '" + meant + "', that " + strays.advice)
                .orElseGet(() -> Suggestions.unknown("key", key, valid));
    }

    /** The tree as a mapping; nothing at all counts as an empty one. */
    Optional<Tree.Mapping> mapping(Tree tree, String name) {
        if (tree instanceof Tree.Empty) {
            return Optional.of(Tree.Mapping.empty(tree.place()));
        }
        return tree instanceof Tree.Mapping mapping ? Optional.of(mapping) : mismatch(tree, name, "keys and values");
    }

    private Optional<Object> value(Tree tree, Type type, String name) {
        if (type instanceof ParameterizedType generic) {
            Type raw = generic.getRawType();
            Type[] arguments = generic.getActualTypeArguments();
            if (raw == List.class || raw == Collection.class || raw == Set.class) {
                return list(tree, arguments[0], name)
                        .map(items -> raw == Set.class ? ImmutableSet.copyOf(items) : items);
            }
            if (raw == Map.class) {
                return mapping(tree, name)
                        .flatMap(mapping -> arguments[0] == String.class && arguments[1] == Object.class
                                ? Optional.ofNullable(FreeForm.of(mapping))
                                : map(mapping, arguments[0], arguments[1]));
            }
        }
        if (!(type instanceof Class<?> plain)) {
            throw unreadable(name, type);
        }
        if (plain == Object.class) {
            return Optional.ofNullable(FreeForm.of(tree)).or(() -> mismatch(tree, name, "a value"));
        }
        if (plain == Tree.class) {
            return Optional.of(tree);
        }
        if (plain == Secret.class && tree instanceof Tree.Mapping given) {
            if (!SecretSource.describedBy(given)) {
                problems.add(tree.place(), name + " takes the secret in quotes, {env: NAME} or {file: PATH}");
                return Optional.empty();
            }
            return bind(tree, SecretSource.class, name).flatMap(source -> problems.attempt(tree.place(), source::read));
        }
        Optional<Function<String, Object>> parser = parsers.computeIfAbsent(plain, Scalars::parserFor);
        if (parser.isEmpty() && !ConfigType.fits(plain)) {
            throw unreadable(name, type);
        }
        return parser.isPresent()
                ? scalar(tree, parser.get(), name)
                : mapping(tree, name)
                        .flatMap(mapping -> object(mapping, shapes.computeIfAbsent(plain, ConfigType::new), name));
    }

    /** The fault is the class's, and not the file's. */
    private static CvsException unreadable(String name, Type type) {
        return new CvsException(
                "the configuration class gives " + name + " the type " + type.getTypeName()
                        + ", which cannot be read from a file; use a record, a List, a Map, or a type with a static parse(String)");
    }

    private Optional<Object> scalar(Tree tree, Function<String, Object> parser, String name) {
        if (!(tree instanceof Tree.Scalar scalar)) {
            return mismatch(tree, name, "a single value");
        }
        try {
            checkArgument(scalar.text().indexOf('\0') < 0, "it holds a NUL character");
            checkArgument(scalar.text().indexOf(TypoHints.UNDECODED) < 0, "it cannot be decoded");
            Object value = parser.apply(scalar.text());
            if (value instanceof File file) {
                return Optional.of(onRunner(file.toPath()).toFile());
            }
            return Optional.of(value instanceof Path path ? onRunner(path) : value);
        } catch (IllegalArgumentException | DateTimeException e) {
            problems.add(
                    tree.place(),
                    name + ": " + e.getMessage()
                            + TypoHints.hidden(scalar.text())
                                    .map(what -> "; it holds " + what)
                                    .orElse(""));
            return Optional.empty();
        }
    }

    private Path onRunner(Path path) {
        if (path.startsWith("~")) {
            String home = requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
            return Path.of(home + path.toString().substring(1));
        }
        return folder.resolve(path);
    }

    private Optional<List<Object>> list(Tree tree, Type itemType, String name) {
        List<Tree> items = Tree.items(tree);
        List<Object> values = new ArrayList<>();
        items.forEach(item -> value(item, itemType, name).ifPresent(values::add));
        return values.size() == items.size() ? Optional.of(List.copyOf(values)) : Optional.empty();
    }

    private Optional<Object> map(Tree.Mapping mapping, Type keyType, Type valueType) {
        Map<Object, Object> values = new LinkedHashMap<>();
        mapping.entries().forEach((key, entry) -> {
            Optional<String> slip = TypoHints.gluedValue(key).filter(advice -> entry.value() instanceof Tree.Empty);
            slip.ifPresentOrElse(
                    advice -> problems.add(entry.place(), advice),
                    () -> value(new Tree.Scalar(entry.place(), key), keyType, "a key")
                            .ifPresent(typed -> value(entry.value(), valueType, key)
                                    .ifPresent(value -> {
                                        if (values.put(typed, value) != null) {
                                            problems.add(entry.place(), "key '" + key + "' is given twice");
                                        }
                                    })));
        });
        return values.size() == mapping.entries().size() ? Optional.of(ImmutableMap.copyOf(values)) : Optional.empty();
    }

    private Optional<Object> object(Tree.Mapping mapping, ConfigType configType, String name) {
        Map<String, Object> values = new LinkedHashMap<>();
        List<String> complaints = new ArrayList<>();
        boolean whole = true;
        for (Map.Entry<String, Tree.Entry> entry : mapping.entries().entrySet()) {
            ConfigType.Key key = configType.key(entry.getKey()).orElse(null);
            if (key != null) {
                Optional<Object> value = value(entry.getValue().value(), key.valueType(), key.name());
                value.ifPresent(present -> values.put(key.name(), present));
                whole &= value.isPresent();
            } else if (!entry.getKey().startsWith("_")) {
                String complaint = TypoHints.gluedValue(entry.getKey())
                        .orElseGet(() ->
                                unknownKey(entry.getKey(), configType.keys().keySet(), name));
                complaints.add(complaint);
                problems.add(entry.getValue().place(), complaint);
            }
        }
        for (ConfigType.Key key : configType.keys().values()) {
            if (key.required() && mapping.get(key.name()).isEmpty() && !values.containsKey(key.name())) {
                whole = false;
                // A mistyped key is one mistake, not two.
                if (complaints.stream().noneMatch(complaint -> complaint.endsWith("'" + key.name() + "'?"))) {
                    problems.add(mapping.place(), name + " needs the key '" + key.name() + "'");
                }
            }
        }
        return whole ? create(mapping, configType, values) : Optional.empty();
    }

    private Optional<Object> create(Tree.Mapping mapping, ConfigType configType, Map<String, Object> values) {
        try {
            return Optional.of(configType.create(values));
        } catch (IllegalArgumentException | IllegalStateException e) {
            String message = requireNonNullElse(e.getMessage(), e.toString());
            // By convention such a message starts with the key at fault.
            problems.add(mapping.placeOf(message.replaceFirst("(?s)\\W.*", "")), message);
            return Optional.empty();
        }
    }

    private <T> Optional<T> mismatch(Tree tree, String name, String expected) {
        problems.add(tree.place(), TypoHints.shown(name) + " takes " + expected + ", but has " + tree.kind());
        return Optional.empty();
    }
}
