package dev.cvs.inference.internal.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a {@code results*.json} of lm-eval. */
public final class EvaluationScores {
    public static final String NO_SCORE = "no-score";

    private static final String STDERR = "_stderr";

    private EvaluationScores() {}

    static boolean recognizes(JsonRecords.Item item) {
        return item.json().path("results").isObject();
    }

    /** Each score under each filter is a measurement of its own, so that a gate says which one it means. */
    public static Outcome read(JsonRecords.Item item) {
        List<Measurement> scores = new ArrayList<>();
        LogLine line = item.lines().get("results");
        for (Map.Entry<String, JsonNode> task : item.json().path("results").properties()) {
            for (Map.Entry<String, JsonNode> entry : task.getValue().properties()) {
                score(task.getKey(), entry.getKey(), entry.getValue())
                        .ifPresent(score -> scores.add(line == null ? score : score.shownBy(line)));
            }
        }
        Outcome.Builder outcome = Outcome.builder().measurements(scores);
        if (scores.stream().noneMatch(score -> score.metric().equals(InferenceMetrics.ACCURACY.name()))) {
            outcome.addFindings(Finding.error(RequestGate.UNREADABLE, "lm-eval's result holds no score"));
        }
        if (item.json().path("lm_eval_version").isTextual()) {
            outcome.putFacts("lm-eval", item.json().path("lm_eval_version").asText());
        }
        return outcome.build();
    }

    /** Whether there are scores, and not one of them is above zero. */
    public static boolean allZero(Collection<Measurement> values) {
        List<Measurement> scores = values.stream()
                .filter(value -> value.metric().equals(InferenceMetrics.ACCURACY.name()))
                .toList();
        return !scores.isEmpty() && scores.stream().allMatch(score -> score.value() == 0);
    }

    /** Like {@link #read}, for a file whose model is unknown, and which shows nothing if no answer was right. */
    static Outcome readSaved(JsonRecords.Item item) {
        Outcome scores = read(item);
        return allZero(scores.measurements())
                ? Outcome.builder()
                        .from(scores)
                        .addFindings(Finding.error(NO_SCORE, "every score is 0"))
                        .build()
                : scores;
    }

    private static Optional<Measurement> score(String task, String key, JsonNode value) {
        if (!value.isNumber() || key.equals("samples") || key.equals("sample_len")) {
            return Optional.empty();
        }
        List<String> parts = Splitter.on(',').limit(2).splitToList(key);
        boolean stderr = parts.get(0).endsWith(STDERR);
        // An error bar is undefined for a single question, which says nothing against the score.
        if (stderr && !Double.isFinite(value.asDouble())) {
            return Optional.empty();
        }
        return Optional.of((stderr ? InferenceMetrics.ACCURACY_STDERR : InferenceMetrics.ACCURACY)
                .measured(value.asDouble())
                .labelled(ImmutableMap.of(
                        "task",
                        task,
                        "measure",
                        parts.get(0).replaceFirst(STDERR + "$", ""),
                        "filter",
                        parts.size() > 1 ? parts.get(1) : "none")));
    }
}
