package dev.cvs.training.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.jobs.internal.HubToken;
import dev.cvs.result.Percent;
import dev.cvs.training.CheckpointConfig;
import dev.cvs.training.Precision;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.TrainingCriteria;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/** Checks that several configuration classes share. Each message starts with the key, so that its line is reported. */
public final class TrainingRules {

    /** How many of the latest steps can be looked up. */
    public static final int REMEMBERED_STEPS = 1000;

    /**
     * With a fixed rendezvous, a node's ranks follow from its place in the job; c10d would sort the nodes anew. Without a log
     * folder, torchrun leaves one in /tmp.
     */
    public static final String TORCHRUN_OPTIONS = "--nnodes \"$NNODES\" --node_rank \"$NODE_RANK\""
            + " --nproc_per_node \"$GPUS_PER_NODE\" --master_addr \"$MASTER_ADDR\" --master_port \"$MASTER_PORT\""
            + " --log_dir \"$logs\"";

    private TrainingRules() {}

    /** Refuses sizes that could not run on any cluster. */
    public static void checkTraining(TrainingConfig config) {
        checkCriteria(config);
        ConfigChecks.positive("steps", config.steps());
        if (config.gpusPerNode() != 0 || config.device() == TrainingConfig.Device.CPU) {
            ConfigChecks.positive("gpus_per_node", config.gpusPerNode());
        }
        ConfigChecks.positive("node_count", config.nodeCount());
        ConfigChecks.positive("micro_batch_size", config.microBatchSize());
        ConfigChecks.positive("global_batch_size", config.globalBatchSize());
        ConfigChecks.positive("sequence_length", config.sequenceLength());
        ConfigChecks.port("master_port", config.masterPort());
        config.masterAddress().ifPresent(address -> ConfigChecks.host("master_address", address));
        hubToken(config).check();
        checkArgument(!config.fallingLoss() || config.steps() >= 2, "falling_loss needs at least two steps");
        ConfigChecks.positive("startup_timeout", config.startupTimeout());
        ConfigChecks.positive("step_timeout", config.stepTimeout());
    }

    /** Refuses a gate that could never be evaluated. */
    public static void checkCriteria(TrainingCriteria config) {
        ConfigChecks.finite("max_loss_slope", OptionalDouble.of(config.maxLossSlope()));
        ConfigChecks.finite("target_loss", config.targetLoss());
        ConfigChecks.finite("baseline_tokens_per_gpu", config.baselineTokensPerGpu());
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
        config.failOn().values().forEach(pattern -> ConfigChecks.linePattern("fail_on", pattern));
        config.ignore().forEach(pattern -> ConfigChecks.linePattern("ignore", pattern));
    }

    public static void checkPrecision(Optional<Precision> precision, Set<Precision> known, String owner) {
        precision.ifPresent(asked -> checkArgument(
                known.contains(asked),
                "precision %s is not available for %s, which has %s",
                Scalars.format(asked),
                owner,
                known.stream().sorted().map(Scalars::format).collect(joining(", "))));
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

    public static HubToken hubToken(TrainingConfig config) {
        return new HubToken(config.hfToken(), config.hfTokenFile());
    }

    /** Good GPUs of one model differ by up to a tenth, with their power limits. A CPU is shared with whatever else runs. */
    public static Percent stragglerTolerance(boolean onCpu) {
        return new Percent(onCpu ? 200 : 25);
    }
}
