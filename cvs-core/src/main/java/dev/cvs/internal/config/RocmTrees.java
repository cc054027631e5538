package dev.cvs.internal.config;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The conventions that all of ROCm CVS's files share: comment keys, placeholders, and values left to be filled in. */
final class RocmTrees {
    /** Its templates mark a blank with the first, and a node's address with the second. */
    private static final Pattern UNFILLED = Pattern.compile("(?i)<changeme[^>]*>|\\{xx\\.xx[^}]*}");

    private RocmTrees() {}

    /** The tree without the keys that start with an underscore, at any depth. */
    static Tree withoutComments(Tree tree) {
        return rewrite(tree, key -> !key.startsWith("_"), text -> text);
    }

    /** The tree with each {@code {name}} replaced, in keys and values. Unknown names stay. */
    static Tree withPlaceholders(Tree tree, Map<String, String> values) {
        Pattern placeholder = Pattern.compile("\\{([\\w.-]+)}");
        return rewrite(
                tree,
                key -> true,
                text -> placeholder
                        .matcher(text)
                        .replaceAll(
                                found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group()))));
    }

    /** Notes every key and value that is still as the template had it. */
    static void noteUnfilled(Tree tree, String name, Problems problems) {
        if (tree instanceof Tree.Scalar scalar) {
            noteUnfilled(scalar.text(), name, scalar.place(), problems);
        } else if (tree instanceof Tree.Sequence sequence) {
            sequence.items().forEach(item -> noteUnfilled(item, name, problems));
        } else if (tree instanceof Tree.Mapping mapping) {
            mapping.entries().forEach((key, entry) -> {
                noteUnfilled(key, "a key of " + name, entry.place(), problems);
                noteUnfilled(entry.value(), key, problems);
            });
        }
    }

    /** The value of {@code {user-id}} in a cluster file. */
    static String localUser() {
        return Stream.of("USER", "LOGNAME", "USERNAME")
                .map(System::getenv)
                .filter(name -> !Strings.isNullOrEmpty(name))
                .findFirst()
                .orElse(System.getProperty("user.name"));
    }

    private static void noteUnfilled(String text, String name, SourceLocation place, Problems problems) {
        Matcher blank = UNFILLED.matcher(text);
        if (blank.find()) {
            problems.add(place, name + " still has the template's " + blank.group() + "; fill it in");
        }
    }

    private static Tree rewrite(Tree tree, Predicate<String> keeps, UnaryOperator<String> change) {
        if (tree instanceof Tree.Scalar scalar) {
            return new Tree.Scalar(scalar.place(), change.apply(scalar.text()));
        }
        if (tree instanceof Tree.Sequence sequence) {
            return new Tree.Sequence(
                    sequence.place(),
                    sequence.items().stream()
                            .map(item -> rewrite(item, keeps, change))
                            .toList());
        }
        if (tree instanceof Tree.Mapping mapping) {
            Map<String, Tree.Entry> entries = new LinkedHashMap<>();
            Maps.filterKeys(mapping.entries(), keeps::test)
                    .forEach((key, entry) -> entries.put(
                            change.apply(key), new Tree.Entry(entry.place(), rewrite(entry.value(), keeps, change))));
            return new Tree.Mapping(mapping.place(), entries);
        }
        return tree;
    }
}
