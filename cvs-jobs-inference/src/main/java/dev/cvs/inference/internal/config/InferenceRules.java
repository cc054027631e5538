package dev.cvs.inference.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.cvs.inference.EngineConfig;
import dev.cvs.inference.Evaluation;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.OpenAiConfig;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.jobs.internal.HubToken;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.result.Metric;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Checks that several configuration classes share. Each message starts with the key, so that its line is reported. */
public final class InferenceRules {
    /** A context in which every smoke test fits. */
    public static final int SMOKE_CONTEXT = 512;

    private static final int MAX_SIZE = 1024;
    private static final int MAX_COUNT = 100_000_000;

    private InferenceRules() {}

    /** The keys of every type. */
    public static void checkInference(InferenceConfig config) {
        checkArgument(!config.model().isBlank(), "model cannot be blank");
        checkArgument(config.warmupRequests().orElse(0) >= 0, "warmup_requests cannot be negative");
        checkArgument(config.seed() >= 0 && config.seed() <= 1_000_000_000, "seed must be from 0 to 1000000000");
        ConfigChecks.positive("nodes_per_server", config.nodesPerServer());
        ConfigChecks.port("port", config.port());
        ConfigChecks.positive("startup_timeout", config.startupTimeout());
        ConfigChecks.positive("cell_timeout", config.cellTimeout());
        hubToken(config).check();
        ConfigChecks.distinct("sweep has the cell", Lists.transform(SweepPoint.all(config), SweepPoint::labels));
        ConfigChecks.distinct("accuracy has the name", Lists.transform(config.accuracy(), Evaluation::name));
        checkArgument(
                config.latencyLimits().isEmpty() || !SweepPoint.all(config).isEmpty(), "latency_limits needs a sweep");
    }

    /** Those, and the keys that vLLM and SGLang share. */
    public static void checkEngine(EngineConfig config) {
        checkInference(config);
        checkArgument(
                !config.model().matches("[~.-].*"),
                "model must be a Hugging Face name or an absolute path, not '%s'",
                config.model());
        ConfigChecks.range("tensor_parallel", config.tensorParallel(), 0, MAX_SIZE);
        size("pipeline_parallel", OptionalInt.of(config.pipelineParallel()));
        size("data_parallel", OptionalInt.of(config.dataParallel()));
        ConfigChecks.range("gpus_per_node", config.gpusPerNode(), 0, MAX_SIZE);
        ConfigChecks.port("master_port", config.masterPort());
        config.masterAddress().ifPresent(address -> ConfigChecks.host("master_address", address));
        checkArgument(
                config.maxModelLen().orElse(SMOKE_CONTEXT) >= SMOKE_CONTEXT,
                "max_model_len must be at least %s, for the smoke test",
                SMOKE_CONTEXT);
        checkArgument(
                config.modelParameters().isPresent() == config.peakTflops().isPresent(),
                "model_parameters and peak_tflops go together");
        checkArgument(
                config.modelParameters().orElse(1) > 0 && config.peakTflops().orElse(1) > 0,
                "model_parameters and peak_tflops must be positive");
    }

    /** Bounded so that a product of three is still an int. */
    public static void size(String key, OptionalInt value) {
        ConfigChecks.range(key, value.orElse(1), 1, MAX_SIZE);
    }

    /** Bounded so that ten times as many is still an int. */
    public static void count(String key, int value) {
        ConfigChecks.range(key, value, 1, MAX_COUNT);
    }

    public static void spread(OptionalDouble ratio) {
        checkArgument(
                ratio.orElse(0) >= 0 && ratio.orElse(0) < 1,
                "range_ratio must be at least 0 and below 1: lengths vary by that share either way, so 0 fixes them");
    }

    public static void percentiles(List<Double> percentiles) {
        checkArgument(
                percentiles.stream().allMatch(percentile -> percentile >= 0 && percentile <= 100),
                "percentiles must be from 0 to 100");
        ConfigChecks.distinct("percentiles has", percentiles);
    }

    public static HubToken hubToken(InferenceConfig config) {
        return new HubToken(config.hfToken(), config.hfTokenFile());
    }

    /** Refuses a limit on a latency that these percentiles do not give. */
    public static void checkLatencyLimits(InferenceConfig config, List<Double> percentiles) {
        List<String> latencies = Lists.transform(InferenceMetrics.latencies(percentiles), Metric::name);
        config.latencyLimits().forEach((name, limit) -> {
            checkArgument(
                    latencies.contains(name),
                    "latency_limits: '%s' is not measured; use mean, median, %s with ttft, tpot, itl or e2el, as in mean_ttft_ms",
                    name,
                    String.join(", ", Lists.transform(percentiles, InferenceMetrics::percentile)));
            checkArgument(limit > 0, "latency_limits: %s must be positive", name);
        });
    }

    public static List<Double> orUsual(List<Double> percentiles) {
        return percentiles.isEmpty() ? InferenceMetrics.USUAL_PERCENTILES : percentiles;
    }
    /** The messages do not quote it, since it may hold a password. */
    public static void checkUrl(String url) {
        URI uri;
        try {
            uri = new URI(url);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("url is not an address: " + e.getReason(), e);
        }
        checkArgument(
                url.matches("https?://.*") && uri.getHost() != null && uri.getPort() <= 65_535,
                "url must look like http://host:8000");
        checkArgument(
                uri.getUserInfo() == null && uri.getQuery() == null && uri.getFragment() == null,
                "url cannot hold a user, a query or a fragment; give a key as api_key");
        checkArgument(
                !url.matches(".*/completions/*"), "url must end before /v1/completions; api chooses the endpoint");
    }
    /** Throws {@link IllegalArgumentException} unless it is an object that leaves the measurement intact. */
    public static ObjectNode extraBody(OpenAiConfig config) {
        JsonNode json = JsonLines.parse(config.extraBody().orElse("{}"));
        checkArgument(json.isObject(), "extra_body must be a JSON object in quotes, such as '{\"top_k\": 1}'");
        Stream.of("model", "prompt", "messages", "stream", "max_tokens")
                .forEach(key -> checkArgument(!json.has(key), "extra_body cannot set %s, which the job sets", key));
        return (ObjectNode) json;
    }
}
