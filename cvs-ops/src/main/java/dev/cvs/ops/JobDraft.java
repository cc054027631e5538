package dev.cvs.ops;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.cvs.internal.shared.ConfigYaml;
import dev.cvs.internal.shared.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One job of an acceptance suite while it is put together, with the sentences that explain it. */
final class JobDraft {
    /** A tight deadline would fail healthy nodes, since the estimates are rough. */
    private static final int TIMEOUT_FACTOR = 5;

    private static final Duration TIMEOUT_MARGIN = Duration.ofMinutes(10);

    final Map<String, Object> config = new LinkedHashMap<>();
    final Map<String, Object> keys = new LinkedHashMap<>();

    private final String name;
    private final List<String> explanation = new ArrayList<>();
    private final List<Map<String, Object>> thresholds = new ArrayList<>();
    private final Duration estimate;
    private final boolean testable;

    JobDraft(String name, String type, String purpose, Duration estimate, boolean testable) {
        this.name = name;
        this.estimate = estimate;
        this.testable = testable;
        keys.put("name", name);
        keys.put("type", type);
        keys.put(
                "timeout",
                Durations.format(estimate.multipliedBy(TIMEOUT_FACTOR).plus(TIMEOUT_MARGIN)));
        say(purpose);
    }

    String name() {
        return name;
    }

    /** A model's name comes from a node, and must not end a comment. */
    void say(String sentence) {
        explanation.add(sentence.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}\\p{Cn}]", " "));
    }

    void atLeast(String metric, Limit limit) {
        gate(metric, "min", limit.value() % 1 == 0 ? (Object) Math.round(limit.value()) : limit.value());
        say(limit.reason());
    }

    /** Holds the values to their median. */
    void compare(String metric, int percent) {
        gate(metric, "outlier", percent + "%");
    }

    private void gate(String metric, String bound, Object value) {
        thresholds.add(ImmutableMap.of("metric", metric, bound, value));
    }

    Acceptance.Step step() {
        return new Acceptance.Step(name, testable, explanation, estimate);
    }

    /** As an item of the list of jobs. */
    String toYaml() {
        Map<String, Object> job = new LinkedHashMap<>(keys);
        job.put("config", config);
        if (!thresholds.isEmpty()) {
            job.put("thresholds", thresholds);
        }
        return explanation.stream().map(line -> "  # " + line + "\n").collect(joining()) + "  - "
                + ConfigYaml.dump(job).indent(4).stripLeading();
    }
}
