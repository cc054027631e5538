package dev.cvs.internal.config;

import dev.cvs.internal.shared.ConfigType;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.Tree;
import dev.cvs.internal.tree.TreeParser;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Changes a suite file's keys as {@code --set JOB.KEY=VALUE} asks. */
final class SuiteSettings {

    private SuiteSettings() {}

    /** A key that is not a job's own is one of its {@code config}. With only one job, its name may be left out. */
    static Tree applyTo(Tree suite, Map<String, String> settings, Problems problems) {
        if (settings.isEmpty() || !(suite instanceof Tree.Mapping root)) {
            return suite;
        }
        List<Tree> jobs = new ArrayList<>(root.get("jobs").map(Tree::items).orElse(List.of()));
        List<String> names = jobs.stream().map(SuiteSettings::nameOf).toList();
        Set<String> ownKeys = new ConfigType(SuiteFile.Entry.class).keys().keySet();
        settings.forEach((path, text) -> {
            Tree value = TreeParser.inline("--set " + path, text, problems);
            Optional<String> named = names.stream()
                    .filter(name -> path.startsWith(name + "."))
                    .max(Comparator.comparingInt(String::length));
            if (named.isEmpty() && jobs.size() != 1) {
                problems.add(
                        value.place(),
                        "it must begin with a job's name and a dot; the jobs are "
                                + String.join(", ", new LinkedHashSet<>(names)));
                return;
            }
            String key = path.substring(named.map(name -> name.length() + 1).orElse(0));
            String full = ownKeys.contains(key.replaceFirst("\\..*", "")) ? key : "config." + key;
            jobs.replaceAll(
                    job -> job instanceof Tree.Mapping keys && named.stream().allMatch(nameOf(job)::equals)
                            ? keys.withPath(full, value)
                            : job);
        });
        return root.with("jobs", new Tree.Sequence(root.placeOf("jobs"), jobs));
    }

    static String nameOf(Tree job) {
        return job instanceof Tree.Mapping keys
                        && keys.get("name").or(() -> keys.get("type")).orElse(null) instanceof Tree.Scalar name
                ? name.text()
                : "";
    }
}
