package dev.cvs.internal.config;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import dev.cvs.internal.tree.TreeParser;
import dev.cvs.internal.tree.TreeWriter;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.translate.Section;
import dev.cvs.translate.Translation;
import dev.cvs.translate.Translator;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a file that may be another tool's, through the translator that recognizes it. */
public final class ForeignFile {
    private static final int MAX_PATH_LEVELS = 4;

    /** By a key that only their files have. Some also have a key that one of our job types would claim. */
    private static final ImmutableMap<String, String> OTHER_SUITES = ImmutableMap.of(
            "aorta",
            "aorta_path",
            "anc",
            "anc",
            "ompi",
            "ompi",
            "mori",
            "mori_(dir|device_list)",
            "pytorch_xdit",
            "(flux1|wan22)_.*");

    private ForeignFile() {}

    /** See {@link Translation#read}. */
    public static Translation read(
            Path file, Plugins plugins, Optional<Cluster> cluster, Map<String, String> settings) {
        Problems problems = new Problems();
        Tree root = TreeParser.read(file, problems);
        Optional<Translator> translator =
                root instanceof Tree.Mapping mapping && mapping.get("jobs").isEmpty()
                        ? translatorOf(file, mapping, plugins)
                        : Optional.empty();
        if (translator.isEmpty()) {
            return new Translation(
                    SuiteFile.read(file, SuiteSettings.applyTo(root, settings, problems), problems, plugins),
                    Optional.empty(),
                    List.of());
        }
        Map<String, String> placeholders = placeholders((Tree.Mapping) root, cluster);
        TreeSection.Reading reading = new TreeSection.Reading(
                problems, tree -> RocmTrees.withPlaceholders(RocmTrees.withoutComments(tree), placeholders));
        Section section = reading.open(file, root);
        // Whatever else could be said of a template would only repeat that it is one.
        problems.throwIfAny();
        List<Map<String, Object>> jobs = new ArrayList<>(translator
                .get()
                .jobs(section, cluster.map(known -> Node.names(known.nodes())).orElse(List.of())));
        problems.throwIfAny();
        List<String> notes = reading.notes();
        if (!jobs.isEmpty()) {
            // On the last job, so that none is skipped for needing one that cannot pass.
            Map<String, Object> last = new LinkedHashMap<>(jobs.remove(jobs.size() - 1));
            last.put("unchecked", List.copyOf(new LinkedHashSet<>(reading.unchecked)));
            jobs.add(last);
        }
        Tree suite = SuiteSettings.applyTo(
                tree(
                        ImmutableMap.of("name", MoreFiles.getNameWithoutExtension(file), "jobs", jobs),
                        new SourceLocation(file + ", as translated", 0)),
                settings,
                problems);
        return new Translation(
                SuiteFile.read(file, suite, problems, plugins), Optional.of(TreeWriter.yaml(suite)), notes);
    }

    private static Optional<Translator> translatorOf(Path file, Tree.Mapping root, Plugins plugins) {
        // A reading of its own, so that what one translator makes of another's file counts for nothing.
        Section glance = new TreeSection.Reading(new Problems(), RocmTrees::withoutComments).open(file, root);
        Streams.concat(glance.keys().stream(), glance.section("benchmark_params").keys().stream())
                .flatMap(key -> OTHER_SUITES.entrySet().stream().filter(suite -> key.matches(suite.getValue())))
                .findFirst()
                .ifPresent(suite -> {
                    throw new ConfigException(file + ": this configures ROCm CVS's " + suite.getKey()
                            + " suite, for which there is no job type");
                });
        Map<Translator, String> willing = new LinkedHashMap<>();
        for (TrainingJobFactory<?> factory : plugins.jobTypes()) {
            factory.translator()
                    .filter(translator -> translator.recognizes(glance))
                    .ifPresent(translator -> willing.putIfAbsent(translator, factory.type()));
        }
        if (willing.size() > 1) {
            throw new ConfigException(
                    file + ": the job types " + String.join(" and ", willing.values()) + " each claim this file");
        }
        Optional<String> framework = glance.text("framework");
        if (willing.isEmpty() && framework.isPresent()) {
            throw new ConfigException(
                    root.placeOf("framework") + ": no job type translates the framework '" + framework.get() + "'");
        }
        return willing.keySet().stream().findAny();
    }

    /** The keys under {@code paths} are placeholders too, and may use each other. */
    private static Map<String, String> placeholders(Tree.Mapping root, Optional<Cluster> cluster) {
        String user = cluster.flatMap(Cluster::user).orElse(RocmTrees.localUser());
        Map<String, String> values = new HashMap<>(
                Map.of("user-id", user, "user", user, "home", "~", "home-mount-dir", "home", "node-dir-name", "root"));
        cluster.ifPresent(known -> values.putAll(known.placeholders()));
        Tree paths = root.get("paths").orElse(new Tree.Empty(root.place()));
        for (int level = 0;
                level < MAX_PATH_LEVELS && RocmTrees.withPlaceholders(paths, values) instanceof Tree.Mapping filled;
                level++) {
            filled.entries().forEach((key, entry) -> {
                if (entry.value() instanceof Tree.Scalar scalar
                        && !scalar.text().contains("{")) {
                    values.put(key, scalar.text());
                    values.put("paths." + key, scalar.text());
                }
            });
        }
        return values;
    }

    private static Tree tree(Object value, SourceLocation place) {
        if (value instanceof Map<?, ?> map) {
            Map<String, Tree.Entry> entries = new LinkedHashMap<>();
            map.forEach((key, item) -> {
                if (!item.equals(Map.of()) && !item.equals(List.of())) {
                    entries.put(key.toString(), new Tree.Entry(place, tree(item, place)));
                }
            });
            return new Tree.Mapping(place, entries);
        }
        if (value instanceof List<?> list) {
            return new Tree.Sequence(
                    place, list.stream().map(item -> tree(item, place)).toList());
        }
        return value instanceof Tree given ? given : new Tree.Scalar(place, Scalars.format(value));
    }
}
