package dev.cvs.inference.internal.plan;

import com.google.common.base.Joiner;
import dev.cvs.cluster.Node;
import dev.cvs.inference.Evaluation;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.internal.config.Arguments;
import dev.cvs.inference.internal.config.EvaluationTask;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.config.ServerTask;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/** What one kind of server adds to the shared lifecycle. */
public abstract sealed class ServerRecipe permits EngineRecipe, OpenAiRecipe {
    public abstract InferenceConfig config();

    /** The server that a task needs. */
    public abstract ServerLayout layout(ServerPlacement placement, ServerTask task);

    /** Where requests go. */
    public abstract Address front(ServerPlacement placement);

    /** What a server that is in working order answers with 200. */
    public abstract String healthPath();

    /** The GPUs of one server, each counted once. */
    public abstract OptionalInt gpus();

    /** The fewest tokens that so many answers of the cell can have on average, if the server must generate them all. */
    public abstract OptionalInt leastMeanOutput(SweepPoint cell, long answers);

    /** Lines of shell, using the functions of {@code checks.sh}, that fail if the node lacks something. */
    abstract List<String> checks(ServerPlacement placement, Node node);

    abstract int nodesPerServer();

    abstract int portsNeeded();

    abstract List<Double> percentiles();

    /** What it measures beyond what every recipe does. */
    abstract List<Metric> ownMetrics();

    /** Its entries of lm-eval's {@code --model_args}. */
    abstract Map<String, String> evaluationArguments(Evaluation evaluation);

    /** Whether the server is somebody else's, and on none of the job's nodes for all we know. */
    public boolean external() {
        return false;
    }

    /** Whether the configuration gives the model random weights, so that its text means nothing. */
    public boolean dummyWeights() {
        return false;
    }

    /** What the server generates for the cell's warm-up, where its count must vouch for answers without text. */
    public int warmUpTokens(SweepPoint cell) {
        return 0;
    }

    /** The context that the cell's longest request needs, if that is known. */
    public OptionalInt contextNeeded(SweepPoint cell) {
        return OptionalInt.empty();
    }

    /** The server's address without {@code /v1}, as the client's node reaches it. */
    public String url(ServerPlacement placement) {
        return front(placement).url();
    }

    /** The model's name in requests. */
    public String servedName() {
        return config().model();
    }

    public InferenceConfig.Smoke usualSmoke() {
        return InferenceConfig.Smoke.COMPLETIONS;
    }

    Optional<String> clientNode() {
        return Optional.empty();
    }

    /** The nodes that the configuration names, which need not serve. */
    List<String> helpers() {
        return clientNode().stream().toList();
    }

    /** Whether the configuration makes sense for only one server. */
    boolean pinned() {
        return !helpers().isEmpty();
    }

    /** Whether each node has a server of its own, and needs no other node. */
    public final boolean oneServerPerNode() {
        return nodesPerServer() == 1 && !external() && !pinned();
    }

    /** Only what this configuration can produce, so that a gate on anything else is refused before the run. */
    public final List<Metric> metrics() {
        InferenceConfig config = config();
        List<SweepPoint> cells = SweepPoint.all(config);
        boolean limits = !config.latencyLimits().isEmpty();
        List<Metric> metrics = new ArrayList<>();
        if (!cells.isEmpty()) {
            metrics.addAll(InferenceMetrics.ofClient(percentiles()));
            metrics.addAll(gpus().isPresent() ? InferenceMetrics.PER_GPU : List.of());
            metrics.addAll(ownMetrics());
            metrics.addAll(InferenceMetrics.SERVER_TIMES);
            metrics.addAll(config.sampleGpus() ? InferenceMetrics.GPU : List.of());
            metrics.addAll(external() ? List.of() : List.of(InferenceMetrics.STARTUP_TIME));
        }
        if (cells.stream().anyMatch(cell -> cell.load().goodput().isPresent())) {
            metrics.add(InferenceMetrics.GOODPUT);
        }
        if (limits && cells.stream().anyMatch(cell -> cell.concurrency().isPresent())) {
            metrics.add(InferenceMetrics.BEST_CONCURRENCY);
        }
        if (limits && cells.stream().anyMatch(cell -> cell.concurrency().isEmpty())) {
            metrics.add(InferenceMetrics.BEST_RATE);
        }
        if (!config.accuracy().isEmpty()) {
            metrics.addAll(List.of(InferenceMetrics.ACCURACY, InferenceMetrics.ACCURACY_STDERR));
        }
        return metrics;
    }

    /** For vLLM's range, which our own client shares. */
    static int leastMeanOfSpread(int length, OptionalDouble ratio, long draws) {
        double spread = ratio.orElse(0);
        return leastMean((int) Math.floor(length * (1 - spread)), (int) Math.ceil(length * (1 + spread)), draws);
    }

    /** Five standard errors below the mean of uniform draws, which chance reaches less than once in a million cells. */
    static int leastMean(int shortest, int longest, long draws) {
        double error = (longest - shortest + 1) / Math.sqrt(12.0 * Math.max(1, draws));
        return Math.max(Math.max(1, shortest), (int) ((shortest + longest) / 2.0 - 5 * error));
    }

    /** The script that runs lm-eval and prints its result. Token arrays are refused by some servers, so prompts go as text unless the recipe knows better. */
    public final String evaluationScript(ServerPlacement placement, EvaluationTask task) {
        Evaluation evaluation = task.evaluation();
        Map<String, String> model = new LinkedHashMap<>();
        model.put("base_url", url(placement) + (evaluation.chat() ? "/v1/chat/completions" : "/v1/completions"));
        model.put("model", servedName());
        model.put("tokenized_requests", "False");
        model.put("num_concurrent", Integer.toString(evaluation.concurrency()));
        model.put("max_retries", "3");
        model.put("max_length", Integer.toString(evaluation.maxLength()));
        if (!evaluation.chat()) {
            model.put("tokenizer_backend", "huggingface");
        }
        model.putAll(evaluationArguments(evaluation));
        model.putAll(evaluation.modelArgs());
        Arguments command = Arguments.program("lm_eval")
                .set("--model", evaluation.chat() ? "local-chat-completions" : "local-completions")
                .set("--model_args", Joiner.on(',').withKeyValueSeparator('=').join(model))
                .set("--tasks", evaluation.task())
                .set("--num_fewshot", evaluation.numFewshot())
                .set("--limit", evaluation.limit())
                .flag("--apply_chat_template", evaluation.chat())
                .set("--output_path", task.name())
                .then(Arguments.of("extra_args", evaluation.extraArgs()));
        return JobShell.client(task.name(), command, "find " + task.name() + " -name 'results*.json' -exec cat {} +");
    }
}
