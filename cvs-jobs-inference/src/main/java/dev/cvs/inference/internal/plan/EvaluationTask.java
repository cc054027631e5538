package dev.cvs.inference.internal.plan;

import com.google.common.base.Joiner;
import dev.cvs.inference.Evaluation;
import dev.cvs.inference.internal.read.InferenceMetrics;
import java.util.LinkedHashMap;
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

    /** Token arrays are refused by some servers, so prompts go as text unless the recipe knows better. */
    public String script(ServerRecipe recipe, ServerPlacement placement) {
        Map<String, String> model = new LinkedHashMap<>();
        model.put("base_url", recipe.url(placement) + (evaluation.chat() ? "/v1/chat/completions" : "/v1/completions"));
        model.put("model", recipe.servedName());
        model.put("tokenized_requests", "False");
        model.put("num_concurrent", Integer.toString(evaluation.concurrency()));
        model.put("max_retries", "3");
        model.put("max_length", Integer.toString(evaluation.maxLength()));
        if (!evaluation.chat()) {
            model.put("tokenizer_backend", "huggingface");
        }
        model.putAll(recipe.evaluationArguments(evaluation));
        model.putAll(evaluation.modelArgs());
        Arguments command = Arguments.program("lm_eval")
                .set("--model", evaluation.chat() ? "local-chat-completions" : "local-completions")
                .set("--model_args", Joiner.on(',').withKeyValueSeparator('=').join(model))
                .set("--tasks", evaluation.task())
                .set("--num_fewshot", evaluation.numFewshot())
                .set("--limit", evaluation.limit())
                .flag("--apply_chat_template", evaluation.chat())
                .set("--output_path", name())
                .then(Arguments.of("extra_args", evaluation.extraArgs()));
        return JobShell.client(name(), command, "find " + name() + " -name 'results*.json' -exec cat {} +");
    }
}
