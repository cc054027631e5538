package dev.cvs.cli.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** What {@code cvs init} writes, edited as a user would edit it for nodes that have no GPUs. */
final class StarterSuite {
    private final Map<String, List<Map<String, Object>>> suite;

    /** It starts without the container and the limits, which are for GPUs. */
    StarterSuite(String type) {
        suite = new Yaml().load(Cli.run("init", type).out());
        with("{container: null, thresholds: null}");
    }

    /** Merges a YAML mapping into the job. A null removes its key. */
    StarterSuite with(String yaml) {
        merge(suite.get("jobs").get(0), new Yaml().load(yaml));
        return this;
    }

    Path writeIn(Path folder) {
        return Cli.file(folder, "suite.yaml", toString());
    }

    @Override
    public String toString() {
        return new Yaml().dump(suite);
    }

    @SuppressWarnings("unchecked")
    private static void merge(Map<String, Object> target, Map<String, Object> changes) {
        changes.forEach((key, value) -> {
            if (value instanceof Map && target.get(key) instanceof Map) {
                merge((Map<String, Object>) target.get(key), (Map<String, Object>) value);
            } else {
                target.compute(key, (unused, old) -> value);
            }
        });
    }
}
