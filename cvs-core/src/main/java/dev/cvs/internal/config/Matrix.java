package dev.cvs.internal.config;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.cvs.internal.SecretMask;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Expands a job's {@code matrix} into cells.
 *
 * <p>An axis is a configuration key, or an environment variable if it is in capitals or starts with {@code env.}. An axis
 * of any other name whose values are mappings sets several of those together, which is how axes are paired.
 */
final class Matrix {
    static final int MAX_CELLS = 10_000;

    /** One axis at one of its values. */
    record Setting(String axis, Tree value) {
        Optional<String> variable() {
            if (axis.startsWith("env.")) {
                return Optional.of(axis.substring("env.".length()));
            }
            return axis.matches("[A-Z_][A-Z0-9_]*") ? Optional.of(axis) : Optional.empty();
        }

        /** The variable's name, or the key's path under {@code config}. */
        String label() {
            return variable().orElse(axis.replaceFirst("^config\\.", ""));
        }

        String text() {
            return textOf(value);
        }

        private static String textOf(Tree tree) {
            if (tree instanceof Tree.Mapping mapping) {
                return mapping.entries().entrySet().stream()
                        .map(entry ->
                                entry.getKey() + ":" + textOf(entry.getValue().value()))
                        .collect(joining("+"));
            }
            return tree instanceof Tree.Scalar scalar
                    ? scalar.text()
                    : Tree.items(tree).stream().map(Setting::textOf).collect(joining("+"));
        }
    }

    private final Set<String> configKeys;
    private final Problems problems;

    Matrix(Set<String> configKeys, Problems problems) {
        this.configKeys = configKeys;
        this.problems = problems;
    }

    /** The settings of each cell; the last axis changes fastest. An empty matrix has one cell with no settings. */
    List<List<Setting>> cells(Tree.Mapping matrix) {
        List<List<List<Setting>>> axes = new ArrayList<>();
        Set<String> labels = new HashSet<>();
        long count = 1;
        for (Map.Entry<String, Tree.Entry> entry : matrix.entries().entrySet()) {
            List<List<Setting>> choices = choices(entry.getKey(), entry.getValue());
            SourceLocation place = entry.getValue().place();
            choices.stream()
                    .flatMap(List::stream)
                    .map(Setting::label)
                    .distinct()
                    .forEach(label -> {
                        if (!labels.add(label)) {
                            problems.add(place, "the matrix sets '" + label + "' on two axes");
                        }
                    });
            if (!choices.isEmpty()) {
                axes.add(choices);
                count *= choices.size();
            }
            if (count > MAX_CELLS) {
                problems.add(place, "the matrix has more than " + MAX_CELLS + " cells");
                return List.of(List.of());
            }
        }
        return Lists.transform(
                Lists.cartesianProduct(axes),
                cell -> cell.stream().flatMap(List::stream).toList());
    }

    private List<List<Setting>> choices(String axis, Tree.Entry entry) {
        List<Tree> values = Tree.items(entry.value());
        if (values.isEmpty()) {
            problems.add(entry.place(), "matrix axis '" + axis + "' has no values");
        }
        List<List<Setting>> choices = new ArrayList<>();
        for (Tree value : values) {
            if (isKnown(new Setting(axis, value)) || !(value instanceof Tree.Mapping paired)) {
                checked(new Setting(axis, value), entry.place()).ifPresent(setting -> choices.add(List.of(setting)));
            } else {
                choices.add(paired.entries().entrySet().stream()
                        .flatMap(
                                member -> checked(
                                        new Setting(
                                                member.getKey(),
                                                member.getValue().value()),
                                        member.getValue().place())
                                        .stream())
                        .toList());
            }
        }
        return choices;
    }

    private Optional<Setting> checked(Setting setting, SourceLocation place) {
        if (!isKnown(setting)) {
            problems.add(
                    place,
                    Suggestions.unknown("matrix axis", setting.axis(), configKeys)
                            + " (for an environment variable, write env." + setting.axis() + ")");
            return Optional.empty();
        }
        if (SecretMask.isSecretName(setting.label())) {
            problems.add(
                    place,
                    setting.label() + " cannot be a matrix axis: it is a secret, and results show the values of axes");
            return Optional.empty();
        }
        if (setting.variable().isPresent() && !(setting.value() instanceof Tree.Scalar)) {
            problems.add(
                    setting.value().place(),
                    setting.label() + " takes a single value, but has "
                            + setting.value().kind());
            return Optional.empty();
        }
        return Optional.of(setting);
    }

    private boolean isKnown(Setting setting) {
        return setting.variable().isPresent()
                || configKeys.contains(setting.label().replaceFirst("\\..*", ""));
    }
}
