package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.result.Percent;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The configuration of a {@code torchrun} job. Without a {@link #script}, it trains a small transformer on synthetic data. */
@Value.Immutable
public interface TorchrunConfig extends TrainingConfig {
    @Help("The number of training steps.")
    @Override
    @Value.Default
    default int steps() {
        return 30;
    }

    @Help("The GPUs that each node must have. With 0 they are counted. On CPUs: the ranks, by default 1.")
    @Override
    @Value.Default
    default int gpusPerNode() {
        return device() == Device.CPU ? 1 : 0;
    }

    /** The interpreter that has PyTorch. By default it is {@code python}, or else {@code python3}, on the path. */
    @Help("The interpreter that has PyTorch. Default: python or python3 on the path.")
    Optional<String> python();

    /** The blocks of the bundled model. By default the number suits the device's memory. */
    @Help("The blocks of the bundled model. Default: to suit the device.")
    OptionalInt layers();

    /** The width of the bundled model. By default it suits the device's memory. */
    @Help("The width of the bundled model, a multiple of 64. Default: to suit the device.")
    OptionalInt hiddenSize();

    /** How much longer than the quickest of its twins a rank may compute. By default 25% on GPUs, and 200% on CPUs. */
    @Help("How much longer than its quickest twin a rank may compute. Default: 25%, on CPUs 200%.")
    Optional<Percent> stragglerTolerance();

    /** Your own program, on the nodes, in the place of the bundled one. */
    @Help("Your own program, on the nodes, in the place of the bundled one.")
    Optional<String> script();

    /** The script's arguments. */
    @Help("The script's arguments.")
    List<String> args();

    /** Finds the script's step lines; see {@link Step#matching}. */
    @Help("Finds the script's step lines: a pattern with the groups step and loss.")
    Optional<String> stepPattern();

    /** Refuses keys that the program would not be told. */
    @Value.Check
    default void check() {
        checkArgument(script().isEmpty() || stepPattern().isPresent(), "script needs step_pattern");
        checkArgument(script().isPresent() || stepPattern().isEmpty(), "step_pattern needs script");
        checkArgument(script().isPresent() || args().isEmpty(), "args needs script");
        stepPattern().ifPresent(StepPattern::new);
        if (script().isPresent()) {
            ImmutableMap.of(
                            "layers", layers().isPresent(),
                            "hidden_size", hiddenSize().isPresent(),
                            "straggler_tolerance", stragglerTolerance().isPresent(),
                            "micro_batch_size", microBatchSize().isPresent(),
                            "precision", precision().isPresent())
                    .forEach((key, given) ->
                            checkArgument(!given, "%s is for the bundled model, and not for a script", key));
        }
        ConfigChecks.positive("layers", layers());
        ConfigChecks.positive("hidden_size", hiddenSize());
        checkArgument(hiddenSize().orElse(0) % 64 == 0, "hidden_size must be a multiple of 64");
        checkArgument(
                script().isPresent() || steps() >= warmupSteps() + 5,
                "steps must be at least 5 more than warmup_steps, or no straggler could be told");
        TrainingRules.checkPrecision(precision(), EnumSet.of(Precision.BF16), "torchrun");
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link TorchrunConfig}. */
    final class Builder extends ImmutableTorchrunConfig.Builder {}
}
