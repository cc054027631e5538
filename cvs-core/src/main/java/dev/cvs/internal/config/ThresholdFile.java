package dev.cvs.internal.config;

import static java.util.stream.Collectors.joining;

import dev.cvs.ConfigException;
import dev.cvs.internal.judge.ThresholdRules;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import dev.cvs.internal.tree.TreeParser;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads thresholds, given in place or in a file of their own, and checks them against the declared metrics. */
public final class ThresholdFile {
    private static final int MAX_THRESHOLDS = 100_000;

    /** A threshold with the place where it was written. */
    record Located(Threshold threshold, SourceLocation place) {
        /** Notes what keeps it from ever matching. The cell's labels are valid in {@code where} too. */
        boolean fits(List<Metric> metrics, Set<String> cellLabels, Problems problems) {
            List<String> faults = ThresholdRules.problems(threshold, metrics, cellLabels);
            faults.forEach(fault -> problems.add(place, fault));
            return faults.isEmpty();
        }
    }

    private record Document(Optional<Tree> thresholds, List<Section> jobs) {}

    /** The part of a baseline that is for one job. */
    private record Section(String name, String type, Tree thresholds) {}

    /** Which section of a baseline is wanted. */
    private record Choice(String description, Predicate<Section> wanted) {}

    private ThresholdFile() {}

    /** Reads a list of thresholds: bare, under the key {@code thresholds}, or in the one section that is of this job type. */
    public static List<Threshold> read(Path file, String type, List<Metric> metrics) {
        Problems problems = new Problems();
        List<Located> thresholds = read(
                file,
                new Choice("of type '" + type + "'", section -> section.type().equals(type)),
                problems);
        thresholds.forEach(located -> located.fits(metrics, Set.of(), problems));
        problems.throwIfAny();
        return thresholds.stream().map(Located::threshold).toList();
    }

    /** Reads the value of a job's {@code thresholds}: each item is a threshold or the name of a file. */
    static List<Located> read(Tree tree, String job, Binder binder, Problems problems) {
        Choice own = new Choice("named '" + job + "'", section -> section.name().equals(job));
        List<Located> thresholds = new ArrayList<>();
        for (Tree item : Tree.items(tree)) {
            if (item instanceof Tree.Scalar) {
                binder.bind(item, Path.class, "thresholds")
                        .flatMap(file -> problems.attempt(item.place(), () -> read(file, own, problems)))
                        .ifPresent(thresholds::addAll);
            } else {
                one(item, binder).ifPresent(thresholds::add);
            }
            requireFew(thresholds.size(), item.place());
        }
        return thresholds;
    }

    private static void requireFew(int thresholds, SourceLocation place) {
        if (thresholds > MAX_THRESHOLDS) {
            throw new ConfigException(place + ": a job may have at most " + MAX_THRESHOLDS + " thresholds");
        }
    }

    private static List<Located> read(Path file, Choice choice, Problems problems) {
        Binder binder = Binder.forFile(file, problems);
        Tree root = TreeParser.read(file, problems);
        Optional<List<Tree>> items =
                root instanceof Tree.Mapping mapping && mapping.get("metric").isEmpty()
                        ? binder.bind(root, Document.class, "a thresholds file")
                                .flatMap(document -> items(document, choice, root.place(), problems))
                        : Optional.of(Tree.items(root));
        items.ifPresent(all -> requireFew(all.size(), root.place()));
        if (items.filter(List::isEmpty).isPresent()) {
            problems.add(root.place(), "the file holds no thresholds");
        }
        return items.orElse(List.of()).stream()
                .flatMap(item -> one(item, binder).stream())
                .toList();
    }

    private static Optional<List<Tree>> items(
            Document document, Choice choice, SourceLocation place, Problems problems) {
        List<Section> sections =
                document.jobs().stream().filter(choice.wanted()).toList();
        if (!document.jobs().isEmpty() && sections.size() != 1) {
            problems.add(
                    place,
                    "it has " + (sections.isEmpty() ? "no job " : "several jobs ") + choice.description() + " among "
                            + document.jobs().stream().map(Section::name).collect(joining(", "))
                            + "; 'cvs baseline --job' writes a file for one");
            return Optional.empty();
        }
        return Optional.of(
                Stream.concat(document.thresholds().stream(), sections.stream().map(Section::thresholds))
                        .flatMap(tree -> Tree.items(tree).stream())
                        .toList());
    }

    private static Optional<Located> one(Tree item, Binder binder) {
        return binder.mapping(item, "a threshold")
                .flatMap(mapping -> binder.bind(mapping, Threshold.class, "a threshold")
                        .map(threshold -> new Located(threshold, mapping.place())));
    }
}
