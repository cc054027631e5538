package dev.cvs.internal.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.Tree;
import dev.cvs.internal.tree.TreeParser;
import dev.cvs.internal.tree.TreeWriter;
import dev.cvs.translate.Section;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@link Section} of a parsed file. */
final class TreeSection implements Section {
    private static final Pattern NAMES_A_CHECK = Pattern.compile(
            "(?i)verif|enforc|expect|thresh|toleran|result_dict|(?<![a-z])(?:checks?|min|limits?)(?![a-z])|\\bmax_|_max\\b");
    private static final Pattern OFF = Pattern.compile("(?i)false|no|off|none|skip|0(?:\\.0*)?");

    /** What all sections of one translation share. */
    static final class Reading {
        final Problems problems;

        private final UnaryOperator<Tree> tidy;
        final List<String> unchecked = new ArrayList<>();
        private final Problems notes = new Problems();
        private final SetMultimap<String, String> askedByPath = HashMultimap.create();
        private final List<TreeSection> files = new ArrayList<>();
        private final Set<Tree.Entry> read = Sets.newIdentityHashSet();
        private final Set<Tree.Entry> entered = Sets.newIdentityHashSet();

        /** Every file is tidied, of comments and placeholders, as it is opened. */
        Reading(Problems problems, UnaryOperator<Tree> tidy) {
            this.problems = problems;
            this.tidy = tidy;
        }

        TreeSection open(Path file, Tree tree) {
            Tree tidied = tidy.apply(tree);
            RocmTrees.noteUnfilled(tidied, "the file", problems);
            Tree.Mapping root =
                    Binder.forFile(file, problems).mapping(tidied, "the file").orElse(Tree.Mapping.empty(tree.place()));
            TreeSection section = new TreeSection(this, file, "", root);
            files.add(section);
            return section;
        }

        /** The translator's own notes, and one for each key that it did not read. */
        List<String> notes() {
            files.forEach(file -> noteUnread(file.mapping, ""));
            return notes.lines();
        }

        /** Of a key that no translator knows, only its name can tell. */
        private static boolean switchesACheckOn(String names, Tree value) {
            if (value instanceof Tree.Mapping keys) {
                return keys.entries().entrySet().stream()
                        .anyMatch(own -> switchesACheckOn(
                                names + " " + own.getKey(), own.getValue().value()));
            }
            return NAMES_A_CHECK.matcher(names).find()
                    && leaves(value)
                            .anyMatch(leaf -> !leaf.isBlank()
                                    && !(leaf instanceof Tree.Scalar word
                                            && OFF.matcher(word.text()).matches()));
        }

        private void noteUnread(Tree tree, String path) {
            if (tree instanceof Tree.Sequence sequence) {
                sequence.items().forEach(item -> noteUnread(item, path));
            } else if (tree instanceof Tree.Mapping mapping) {
                mapping.entries().forEach((key, entry) -> {
                    if (read.contains(entry)) {
                        return;
                    }
                    if (entered.contains(entry)) {
                        noteUnread(entry.value(), path + key + ".");
                    } else {
                        Optional<String> meant = Suggestions.nearest(key, askedByPath.get(path))
                                .filter(other -> !mapping.entries().containsKey(other));
                        String note = path + key + " is not honoured: "
                                + meant.map(other -> "did you mean '" + other + "'?")
                                        .orElse("it has no counterpart here");
                        notes.add(entry.place(), note);
                        if (switchesACheckOn(key + " " + meant.orElse(""), entry.value())) {
                            unchecked.add(note);
                        }
                    }
                });
            }
        }
    }

    private final Reading reading;
    private final Path file;
    private final String path;
    private final Tree.Mapping mapping;
    private final Binder binder;

    private TreeSection(Reading reading, Path file, String path, Tree.Mapping mapping) {
        this.reading = reading;
        this.file = file;
        this.path = path;
        this.mapping = mapping;
        binder = Binder.forFile(file, reading.problems);
    }

    @Override
    public Path file() {
        return file;
    }

    @Override
    public List<String> keys() {
        return List.copyOf(mapping.entries().keySet());
    }

    @Override
    public <T> Optional<T> value(String key, Class<T> type) {
        return take(key, reading.read).flatMap(tree -> binder.bind(tree, type, path + key));
    }

    @Override
    public String required(String key) {
        if (take(key, reading.read).isEmpty()) {
            refuse(key, "it needs a value");
        }
        return text(key).orElse("");
    }

    @Override
    public List<String> texts(String key) {
        return take(key, reading.read).map(Tree::items).orElse(List.of()).stream()
                .flatMap(item -> binder.bind(item, String.class, path + key).stream())
                .toList();
    }

    @Override
    public List<String> flatTexts(String key) {
        return take(key, reading.read).stream()
                .flatMap(TreeSection::leaves)
                .flatMap(item -> binder.bind(item, String.class, path + key).stream())
                .toList();
    }

    private static Stream<Tree> leaves(Tree tree) {
        return tree instanceof Tree.Sequence list
                ? list.items().stream().flatMap(TreeSection::leaves)
                : Stream.of(tree);
    }

    @Override
    public Map<String, String> textsByKey() {
        reading.read.addAll(mapping.entries().values());
        return ImmutableMap.copyOf(Maps.transformValues(mapping.entries(), entry -> TreeWriter.oneLine(entry.value())));
    }

    @Override
    public Optional<String> json(String key) {
        return mapping.get(key)
                .filter(Tree.Mapping.class::isInstance)
                .flatMap(unused -> take(key, reading.read))
                .map(tree -> json(tree).toString());
    }

    /** A tree keeps only a value's text, so whatever reads as a number or a truth value becomes one. */
    private static JsonNode json(Tree tree) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (tree instanceof Tree.Mapping keys) {
            return nodes.objectNode().setAll(Maps.transformValues(keys.entries(), entry -> json(entry.value())));
        }
        if (tree instanceof Tree.Sequence list) {
            return nodes.arrayNode()
                    .addAll(list.items().stream().map(TreeSection::json).toList());
        }
        if (tree instanceof Tree.Scalar scalar) {
            return scalar.text().matches("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?")
                    ? nodes.rawValueNode(new RawValue(scalar.text()))
                    : nodes.textNode(scalar.text());
        }
        return nodes.nullNode();
    }

    @Override
    public Section section(String key) {
        return below(key, take(key, reading.entered).orElse(new Tree.Empty(mapping.placeOf(key))));
    }

    @Override
    public List<Section> sections(String key) {
        return take(key, reading.entered).map(Tree::items).orElse(List.of()).stream()
                .map(item -> below(key, item))
                .toList();
    }

    @Override
    public Section open(Path other) {
        Path resolved = file.resolveSibling(other);
        return reading.open(resolved, TreeParser.read(resolved, reading.problems));
    }

    @Override
    public Optional<Object> container(String key) {
        return take(key, reading.read)
                .flatMap(tree -> binder.mapping(tree, path + key))
                .filter(block -> !block.entries().isEmpty())
                .map(block -> RocmContainer.translate(
                        block,
                        reading.problems,
                        (place, ignored) ->
                                reading.notes.add(place, ignored + " is not honoured: it has no counterpart here")));
    }

    @Override
    public void drop(String key, String why) {
        take(key, reading.read)
                .ifPresent(value -> reading.notes.add(mapping.placeOf(key), path + key + " is not honoured: " + why));
    }

    @Override
    public void leaveUnchecked(String key, String why) {
        take(key, reading.read).ifPresent(value -> reading.unchecked.add(path + key + " is not honoured: " + why));
        drop(key, why);
    }

    @Override
    public void warn(String key, String message) {
        reading.notes.add(mapping.placeOf(key), path + key + ": " + message);
    }

    @Override
    public void refuse(String key, String message) {
        reading.problems.add(mapping.placeOf(key), path + key + ": " + message);
    }

    private Section below(String key, Tree tree) {
        return new TreeSection(
                reading,
                file,
                path + key + ".",
                binder.mapping(tree, path + key).orElse(Tree.Mapping.empty(tree.place())));
    }

    private Optional<Tree> take(String key, Set<Tree.Entry> marks) {
        Optional<Tree.Entry> entry = Optional.ofNullable(mapping.entries().get(key));
        entry.ifPresent(marks::add);
        reading.askedByPath.put(path, key);
        return entry.map(Tree.Entry::value).filter(value -> !value.isBlank());
    }
}
