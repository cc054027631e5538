package dev.cvs.inference;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.Secret;
import dev.cvs.inference.internal.config.InferenceRules;
import dev.cvs.internal.shared.ConfigChecks;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The configuration of the {@code openai} job type. Its load comes from the runner. */
@Value.Immutable
public interface OpenAiConfig extends InferenceConfig {
    /** The endpoint that is measured. */
    enum Api {
        /** {@code /v1/completions}. */
        COMPLETIONS,
        /** {@code /v1/chat/completions}. */
        CHAT
    }

    /**
     * A bash script that serves in the foreground at {@code $CVS_PORT}. It also gets {@code CVS_SERVER_HEAD} and {@code
     * CVS_SERVER_RANK}, for a server that spans nodes.
     */
    @Help("A bash script that serves in the foreground at $CVS_PORT. Give this or url.")
    Optional<String> command();

    /** A server that is already running, as the runner reaches it. No node is then judged. */
    @Help("A server that is already running, such as http://host:8000. Give this or command.")
    Optional<String> url();

    /** The bearer token of each request. */
    @Help("The bearer token, as {env: NAME} or {file: PATH} on the runner.")
    Optional<Secret> apiKey();

    /** The endpoint that is measured. */
    @Help("The endpoint that is measured.")
    @Value.Default
    default Api api() {
        return Api.COMPLETIONS;
    }

    /** The percentiles of each latency; by default 50, 90, 95 and 99. */
    @Help("The percentiles of each latency. Default: 50, 90, 95, 99.")
    List<Double> percentiles();

    /** Whether the server is asked, and then expected, to generate the whole output length. */
    @Help("Ask for the whole output length, and fail a cell whose answers are shorter.")
    @Value.Default
    default boolean ignoreEos() {
        return true;
    }

    /** If given, prompts are token ids below it, so that their length is exact. Otherwise they are common words. */
    @Help("Send token ids below this number, for exact lengths. Default: common words.")
    OptionalInt vocabSize();

    /** A JSON object whose keys are added to each measured request. */
    @Help("A JSON object whose keys are added to each measured request.")
    Optional<String> extraBody();

    /** The GPUs of one server, for throughput per GPU. */
    @Help("The GPUs of one server, for throughput per GPU.")
    OptionalInt gpus();

    /** The tokenizer that lm-eval loads; by default the model's. */
    @Help("The Hugging Face tokenizer that lm-eval loads. Default: the model.")
    Optional<String> tokenizer();

    /** The longest that one request may take. */
    @Help("The longest that one request may take.")
    @Value.Default
    default Duration requestTimeout() {
        return Duration.ofMinutes(10);
    }

    /** {@inheritDoc} A server that is said to be running gets only a short wait. */
    @Help("The longest wait for a server to become ready. Default: 30m, or 15s with url.")
    @Value.Default
    @Override
    default Duration startupTimeout() {
        return url().isPresent() ? Duration.ofSeconds(15) : Duration.ofMinutes(30);
    }

    /** Refuses what could not run anywhere. */
    @Value.Check
    default void check() {
        InferenceRules.checkInference(this);
        checkArgument(command().isPresent() != url().isPresent(), "command or url must be given, but not both");
        checkArgument(command().filter(String::isBlank).isEmpty(), "command cannot be blank");
        checkArgument(
                url().isEmpty() || (port().isEmpty() && nodesPerServer().isEmpty() && !sampleGpus()),
                "url cannot be combined with port, nodes_per_server or sample_gpus");
        checkArgument(
                apiKey().filter(key -> !key.reveal().matches("[!-~]+")).isEmpty(),
                "api_key must be printable ASCII without spaces");
        checkArgument(vocabSize().isEmpty() || api() == Api.COMPLETIONS, "vocab_size needs the completions api");
        checkArgument(vocabSize().orElse(2) >= 2, "vocab_size must be at least 2");
        checkArgument(tokenizer().isEmpty() || !accuracy().isEmpty(), "tokenizer is only for accuracy");
        InferenceRules.spread(rangeRatio());
        InferenceRules.percentiles(percentiles());
        ConfigChecks.positive("gpus", gpus());
        ConfigChecks.positive("request_timeout", requestTimeout());
        InferenceRules.checkLatencyLimits(this, InferenceRules.orUsual(percentiles()));
        InferenceRules.extraBody(this);
        url().ifPresent(InferenceRules::checkUrl);
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds an {@link OpenAiConfig}. */
    final class Builder extends ImmutableOpenAiConfig.Builder {}
}
