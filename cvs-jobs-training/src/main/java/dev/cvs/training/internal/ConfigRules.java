package dev.cvs.training.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import com.google.re2j.Pattern;
import dev.cvs.log.Patterns;
import dev.cvs.training.CheckpointConfig;
import dev.cvs.training.Precision;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.TrainingCriteria;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;

/** Checks that several configuration classes share. Each message starts with the key, so that its line is reported. */
public final class ConfigRules {
    /** Far above any real size, and low enough that a product of two cannot overflow. */
    private static final int MAX_SIZE = 1_000_000_000;

    private ConfigRules() {}

    /** Refuses sizes that could not run on any cluster. */
    public static void checkTraining(TrainingConfig config) {
        checkCriteria(config);
        checkPositive("steps", OptionalInt.of(config.steps()));
        if (config.gpusPerNode() != 0 || config.device() == TrainingConfig.Device.CPU) {
            checkPositive("gpus_per_node", OptionalInt.of(config.gpusPerNode()));
        }
        checkPositive("node_count", config.nodeCount());
        checkPositive("micro_batch_size", config.microBatchSize());
        checkPositive("global_batch_size", config.globalBatchSize());
        checkPositive("sequence_length", config.sequenceLength());
        checkArgument(
                config.masterPort().orElse(1) >= 1 && config.masterPort().orElse(1) <= 65_535,
                "master_port must be from 1 to 65535");
        config.masterAddress()
                .ifPresent(address ->
                        checkArgument(address.matches("[\\w.:-]+"), "master_address '%s' is not an address", address));
        checkArgument(
                config.hfToken().isEmpty() || config.hfTokenFile().isEmpty(),
                "hf_token cannot be combined with hf_token_file");
        checkArgument(config.hfToken().filter(token -> token.reveal().isBlank()).isEmpty(), "hf_token is empty");
        checkArgument(!config.fallingLoss() || config.steps() >= 2, "falling_loss needs at least two steps");
        checkArgument(
                config.startupTimeout().toMillis() > 0 && config.stepTimeout().toMillis() > 0,
                "a timeout must be positive");
    }

    /** Refuses a gate that could never be evaluated. */
    public static void checkCriteria(TrainingCriteria config) {
        checkFinite("max_loss_slope", OptionalDouble.of(config.maxLossSlope()));
        checkFinite("target_loss", config.targetLoss());
        checkFinite("baseline_tokens_per_gpu", config.baselineTokensPerGpu());
        checkArgument(config.warmupSteps() >= 0, "warmup_steps cannot be negative");
        checkArgument(config.lossSampleEvery() >= 1, "loss_sample_every must be at least 1");
        checkArgument(
                config.fallingLoss() || config.maxLossSlope() == 0,
                "max_loss_slope has no effect without falling_loss");
        checkArgument(config.baselineTokensPerGpu().orElse(1) > 0, "baseline_tokens_per_gpu must be above 0");
        checkArgument(
                config.minScalingEfficiency().isEmpty()
                        || config.baselineTokensPerGpu().isPresent(),
                "min_scaling_efficiency needs baseline_tokens_per_gpu");
        config.failOn().values().forEach(pattern -> checkPattern("fail_on", pattern));
        config.ignore().forEach(pattern -> checkPattern("ignore", pattern));
    }

    public static void checkPositive(String key, OptionalInt value) {
        checkArgument(value.orElse(1) >= 1 && value.orElse(1) <= MAX_SIZE, "%s must be from 1 to %s", key, MAX_SIZE);
    }

    /** No value is beyond a limit of NaN or infinity, so its gate could not fail. */
    public static void checkFinite(String key, OptionalDouble limit) {
        checkArgument(Double.isFinite(limit.orElse(0)), "%s must be finite", key);
    }

    public static void checkPrecision(Optional<Precision> precision, Set<Precision> known, String owner) {
        precision.ifPresent(asked -> checkArgument(
                known.contains(asked),
                "precision %s is not available for %s, which has %s",
                spelled(asked),
                owner,
                known.stream().sorted().map(ConfigRules::spelled).collect(joining(", "))));
    }

    public static void checkCheckpoint(Optional<CheckpointConfig> checkpoint, int lastStep) {
        checkpoint.ifPresent(test -> checkArgument(
                test.interval() <= lastStep,
                "checkpoint: an interval of %s needs more steps, or nothing is saved",
                test.interval()));
    }

    public static void checkNotOwned(Set<String> options, Set<String> owned) {
        Set<String> both = Sets.intersection(options, owned);
        checkArgument(both.isEmpty(), "options cannot set %s: the job's own keys do", String.join(", ", both));
    }

    /** A constant as a suite file spells it. */
    public static String spelled(Enum<?> constant) {
        return Ascii.toLowerCase(constant.name()).replace('_', '-');
    }

    private static void checkPattern(String key, String pattern) {
        Patterns.check(key, pattern);
        checkArgument(!Pattern.compile(pattern).matches(""), "%s: '%s' matches every line", key, pattern);
    }
}
