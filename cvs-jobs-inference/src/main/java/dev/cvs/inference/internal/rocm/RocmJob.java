package dev.cvs.inference.internal.rocm;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Numbers;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/** The job that a ROCm CVS file becomes, and what both engines' files translate alike. */
final class RocmJob {
    private static final String INSTALL_LM_EVAL =
            "command -v lm_eval >/dev/null || pip install -q 'lm-eval[api,math]>=0.4.4'";

    /** The engine's keys: nodes, container and the like. */
    final Map<String, Object> keys = new LinkedHashMap<>();

    final Map<String, String> env = new LinkedHashMap<>();
    final Map<String, Object> config = new LinkedHashMap<>();
    final List<String> serverArgs = new ArrayList<>();
    final List<String> clientArgs = new ArrayList<>();
    final List<String> setup = new ArrayList<>();
    final List<Map<String, Object>> accuracy = new ArrayList<>();
    final List<Map<String, Object>> thresholds = new ArrayList<>();

    private final List<Map<String, Object>> sweep = new ArrayList<>();
    private final List<Double> allowedFailures = new ArrayList<>();

    RocmJob(String type) {
        keys.put("name", type);
        keys.put("type", type);
    }

    void copy(Section from, String theirs, String ours, Class<?> type) {
        from.value(theirs, type).ifPresent(value -> config.put(ours, value));
    }

    void export(Section from, String key, String... variables) {
        from.text(key).ifPresent(value -> Stream.of(variables).forEach(variable -> env.put(variable, value)));
    }

    /** Adds a cell of so many requests, with the thresholds that are its own. */
    void cell(Map<String, Object> load, int requests, List<Map<String, Object>> limits) {
        Map<String, Object> entry = new LinkedHashMap<>(load);
        entry.put("num_prompts", requests);
        sweep.add(entry);
        Map<String, Object> where = new LinkedHashMap<>(load);
        where.keySet()
                .retainAll(
                        Set.of(InferenceMetrics.INPUT_LEN, InferenceMetrics.OUTPUT_LEN, InferenceMetrics.CONCURRENCY));
        for (Map<String, Object> limit : limits) {
            thresholds.add(ImmutableMap.<String, Object>builder()
                    .putAll(limit)
                    .put("where", where)
                    .buildOrThrow());
        }
        allowedFailures.add(limits.stream()
                .flatMapToDouble(limit -> failuresAllowedBy(limit, requests).stream())
                .min()
                .orElse(0));
    }

    private static OptionalDouble failuresAllowedBy(Map<String, Object> limit, int requests) {
        if (InferenceMetrics.FAILED.name().equals(limit.get("metric"))) {
            return Numbers.parse(String.valueOf(limit.get("max")));
        }
        return Numbers.parse(String.valueOf(limit.get("min"))).stream()
                .filter(share ->
                        share > 0 && InferenceMetrics.SUCCESS_RATE.name().equals(limit.get("metric")))
                .map(share -> requests - Math.ceil(share * requests - 1e-9))
                .findAny();
    }

    Map<String, Object> finish(Duration perCell) {
        if (!accuracy.isEmpty() && keys.containsKey("container")) {
            setup.add(INSTALL_LM_EVAL);
        }
        if (!setup.isEmpty()) {
            config.put("setup", String.join("\n", setup) + "\n");
        }
        // Failures are allowed only where every cell has a threshold of its own that bounds them.
        if (!allowedFailures.isEmpty() && Collections.min(allowedFailures) >= 1) {
            config.put("max_failed", Collections.max(allowedFailures).longValue());
        }
        config.put("smoke", List.of("completions", "chat", "json"));
        config.put("server_args", serverArgs);
        config.put("client_args", clientArgs);
        config.put("startup_timeout", Duration.ofHours(1));
        config.put("cell_timeout", perCell);
        config.put("sweep", sweep);
        config.put("accuracy", accuracy);
        keys.put("timeout", perCell.plusHours(1).multipliedBy(sweep.size()).plusHours(1 + 7L * accuracy.size()));
        keys.put("env", env);
        keys.put("config", config);
        keys.put("thresholds", thresholds);
        return keys;
    }
}
