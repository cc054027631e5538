package dev.cvs.inference.internal.config;

import dev.cvs.inference.Evaluation;
import java.util.Map;

/** One run of lm-eval. */
public record EvaluationTask(int number, Evaluation evaluation) implements ServerTask {
    @Override
    public String name() {
        return "eval-" + number;
    }

    @Override
    public Map<String, String> labels() {
        return Map.of(InferenceMetrics.EVAL, evaluation.name());
    }
}
