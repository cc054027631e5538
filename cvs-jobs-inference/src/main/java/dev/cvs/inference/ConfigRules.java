package dev.cvs.inference;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import dev.cvs.inference.internal.plan.SmokeTests;
import dev.cvs.inference.internal.plan.SweepPoint;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;

/** Checks that several configuration classes share. Each message starts with the key, so that its line is reported. */
final class ConfigRules {
    private static final int MAX_SIZE = 1024;
    private static final int MAX_COUNT = 100_000_000;

    private ConfigRules() {}

    /** The keys of every type. */
    static void checkInference(InferenceConfig config) {
        checkArgument(!config.model().isBlank(), "model cannot be blank");
        checkArgument(config.warmupRequests().orElse(0) >= 0, "warmup_requests cannot be negative");
        checkArgument(config.seed() >= 0 && config.seed() <= 1_000_000_000, "seed must be from 0 to 1000000000");
        positive("nodes_per_server", config.nodesPerServer());
        port("port", config.port());
        positive("startup_timeout", config.startupTimeout());
        positive("cell_timeout", config.cellTimeout());
        checkArgument(
                config.hfToken().isEmpty() || config.hfTokenFile().isEmpty(),
                "hf_token cannot be combined with hf_token_file");
        checkArgument(config.hfToken().filter(token -> token.reveal().isBlank()).isEmpty(), "hf_token is empty");
        distinct("sweep has the cell", Lists.transform(SweepPoint.all(config), SweepPoint::labels));
        distinct("accuracy has the name", Lists.transform(config.accuracy(), Evaluation::name));
        checkArgument(
                config.latencyLimits().isEmpty() || !SweepPoint.all(config).isEmpty(), "latency_limits needs a sweep");
    }

    /** Those, and the keys that vLLM and SGLang share. */
    static void checkEngine(EngineConfig config) {
        checkInference(config);
        checkArgument(
                !config.model().matches("[~.-].*"),
                "model must be a Hugging Face name or an absolute path, not '%s'",
                config.model());
        sizeOrZero("tensor_parallel", config.tensorParallel());
        size("pipeline_parallel", OptionalInt.of(config.pipelineParallel()));
        size("data_parallel", OptionalInt.of(config.dataParallel()));
        sizeOrZero("gpus_per_node", config.gpusPerNode());
        port("master_port", config.masterPort());
        config.masterAddress()
                .ifPresent(address ->
                        checkArgument(address.matches("[\\w.:-]+"), "master_address '%s' is not an address", address));
        checkArgument(
                config.maxModelLen().orElse(SmokeTests.CONTEXT) >= SmokeTests.CONTEXT,
                "max_model_len must be at least %s, for the smoke test",
                SmokeTests.CONTEXT);
        checkArgument(
                config.modelParameters().isPresent() == config.peakTflops().isPresent(),
                "model_parameters and peak_tflops go together");
        checkArgument(
                config.modelParameters().orElse(1) > 0 && config.peakTflops().orElse(1) > 0,
                "model_parameters and peak_tflops must be positive");
    }

    static void positive(String key, OptionalInt value) {
        checkArgument(value.orElse(1) >= 1, "%s must be at least 1", key);
    }

    static void positive(String key, Duration time) {
        checkArgument(time.toMillis() > 0, "%s must be positive", key);
    }

    /** Bounded so that a product of three is still an int. */
    static void size(String key, OptionalInt value) {
        checkArgument(value.orElse(1) >= 1 && value.orElse(1) <= MAX_SIZE, "%s must be from 1 to %s", key, MAX_SIZE);
    }

    private static void sizeOrZero(String key, int value) {
        checkArgument(value >= 0 && value <= MAX_SIZE, "%s must be from 0 to %s", key, MAX_SIZE);
    }

    /** Bounded so that ten times as many is still an int. */
    static void count(String key, int value) {
        checkArgument(value >= 1 && value <= MAX_COUNT, "%s must be from 1 to %s", key, MAX_COUNT);
    }

    static void port(String key, OptionalInt port) {
        checkArgument(port.orElse(1) >= 1 && port.orElse(1) <= 65_535, "%s must be from 1 to 65535", key);
    }

    static void spread(OptionalDouble ratio) {
        checkArgument(
                ratio.orElse(0) >= 0 && ratio.orElse(0) < 1,
                "range_ratio must be at least 0 and below 1: lengths vary by that share either way, so 0 fixes them");
    }

    static void percentiles(List<Double> percentiles) {
        checkArgument(
                percentiles.stream().allMatch(percentile -> percentile >= 0 && percentile <= 100),
                "percentiles must be from 0 to 100");
        distinct("percentiles has", percentiles);
    }

    static void distinct(String complaint, List<?> values) {
        Set<Object> seen = new HashSet<>();
        values.forEach(value -> checkArgument(seen.add(value), "%s %s twice", complaint, value));
    }
}
