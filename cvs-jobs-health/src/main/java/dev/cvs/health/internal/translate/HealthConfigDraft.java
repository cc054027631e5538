package dev.cvs.health.internal.translate;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The configuration of a health job, as it is put together. */
final class HealthConfigDraft {
    static final String NAME = "health";

    private final Set<String> checks = new LinkedHashSet<>();
    private final Map<String, Map<String, Object>> sections = new LinkedHashMap<>();
    private final Map<String, Object> others = new LinkedHashMap<>();

    /** Runs the check, and returns its settings to be filled in. */
    @CanIgnoreReturnValue
    Map<String, Object> check(String name) {
        checks.add(name);
        return sections.computeIfAbsent(name.replace('-', '_'), unused -> new LinkedHashMap<>());
    }

    void copy(Section from, String theirs, Class<?> type, String check, String ours) {
        from.value(theirs, type).ifPresent(value -> check(check).put(ours, value));
    }

    void put(String key, Object value) {
        others.put(key, value);
    }

    /** Runs a check whose settings are a list. */
    void list(String check, List<?> settings) {
        checks.add(check);
        others.put(check, settings);
    }

    boolean isEmpty() {
        return checks.isEmpty();
    }

    Map<String, Object> job() {
        Map<String, Object> config = new LinkedHashMap<>();
        config.put("checks", List.copyOf(checks));
        config.putAll(others);
        config.putAll(sections);
        return ImmutableMap.of("name", NAME, "type", "health", "config", config);
    }

    /** A bandwidth gate on the nodes that passed this job, if it has anything to do. */
    Map<String, Object> gate(String name, Map<String, Object> config, String metric, double least) {
        Map<String, Object> job = new LinkedHashMap<>();
        job.put("name", name);
        job.put("type", "torch-collective");
        job.put("needs", isEmpty() ? List.of() : List.of(NAME));
        job.put("timeout", Duration.ofMinutes("round-robin".equals(config.get("operation")) ? 60 : 10));
        job.put("config", config);
        job.put("thresholds", List.of(ImmutableMap.of("metric", metric, "min", least)));
        return job;
    }
}
