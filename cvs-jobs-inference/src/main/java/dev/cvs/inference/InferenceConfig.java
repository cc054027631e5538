package dev.cvs.inference;

import dev.cvs.Help;
import dev.cvs.Secret;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The keys that all inference job types share. */
public interface InferenceConfig {
    /** A request that a new server must answer sensibly before it is measured. */
    enum Smoke {
        /** A short completion. */
        COMPLETIONS,
        /** A short chat, which needs a model with a chat template. */
        CHAT,
        /** A chat whose answer must be a JSON object with given keys. */
        JSON
    }

    /** The model: a Hugging Face name, an absolute path on the nodes, or the name that a server knows it by. */
    @Help("The model: a Hugging Face name, an absolute path on the nodes, or the server's name for it.")
    String model();

    /** The loads to measure, in order. With neither this nor {@link #accuracy}, one default load is measured. */
    @Help("The loads to measure, in order.")
    List<Load> sweep();

    /** How much lengths vary, in the terms of the client that draws them. By default they are fixed. */
    @Help("How much lengths vary, in the client's own terms. Default: fixed lengths.")
    OptionalDouble rangeRatio();

    /** Seeds the prompts and the arrival times. */
    @Help("Seeds the prompts and the arrival times.")
    @Value.Default
    default int seed() {
        return 0;
    }

    /** Requests that are sent before each cell and not measured. */
    @Help("Unmeasured requests before each cell. Default: the client's own number.")
    OptionalInt warmupRequests();

    /** How many requests of a cell may fail. A cell in which none completes fails whatever this says. */
    @Help("How many requests of a cell may fail: a number, or a share such as 1%.")
    @Value.Default
    default FailureLimit maxFailed() {
        return FailureLimit.NONE;
    }

    /** Upper limits by latency metric. They are no gates: the highest load of the sweep that meets them is reported. */
    @Help("Report the highest load that meets these, such as {p99_ttft_ms: 500}.")
    Map<String, Double> latencyLimits();

    /** Evaluations that lm-eval runs after the sweep. */
    @Help("Evaluations that lm-eval runs after the sweep.")
    List<Evaluation> accuracy();

    /** The smoke tests. By default there is one, of the API that is measured. */
    @Help("What a new server must answer. Default: the API that is measured.")
    List<Smoke> smoke();

    /** The nodes that one server spans. The job's nodes are divided into servers, which are measured side by side. */
    @Help("The nodes that one server spans. Default: as few as it needs.")
    OptionalInt nodesPerServer();

    /** The port at which requests are served. */
    @Help("The port at which requests are served. Default: a free one.")
    OptionalInt port();

    /** The Hugging Face token, which becomes {@code HF_TOKEN}. */
    @Help("The Hugging Face token, as {env: NAME} or {file: PATH} on the runner.")
    Optional<Secret> hfToken();

    /** A file on each node's host that holds the token. */
    @Help("A file on each node that holds the Hugging Face token.")
    Optional<String> hfTokenFile();

    /** Shell commands that run once on each node before the checks. If they fail, the job does not start. */
    @Help("Shell commands to run on each node before the checks.")
    Optional<String> setup();

    /** Whether the GPUs' memory and activity are sampled, with amd-smi or nvidia-smi. */
    @Help("Sample the GPUs' memory and activity with amd-smi or nvidia-smi.")
    @Value.Default
    default boolean sampleGpus() {
        return false;
    }

    /** The longest wait for a server to become ready. */
    @Help("The longest wait for a server to become ready.")
    @Value.Default
    default Duration startupTimeout() {
        return Duration.ofMinutes(30);
    }

    /** The longest that one cell of the sweep may take. */
    @Help("The longest that one cell of the sweep may take.")
    @Value.Default
    default Duration cellTimeout() {
        return Duration.ofHours(1);
    }
}
