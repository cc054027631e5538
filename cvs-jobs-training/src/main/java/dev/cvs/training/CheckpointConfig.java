package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.result.Percent;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/** A checkpoint test: train and save, then start again from the last checkpoint and train further. */
@Value.Immutable
public interface CheckpointConfig {
    /** A folder that all nodes share. The test works in a fresh subfolder, which it removes. */
    @Help("A folder that all nodes share.")
    @Value.Default
    default String dir() {
        return "~/.cache/cvs/checkpoints";
    }

    /** Steps between checkpoints. */
    @Help("Steps between checkpoints.")
    @Value.Default
    default int interval() {
        return 5;
    }

    /** How far the second run trains beyond the job's {@code steps}. */
    @Help("How far the second run trains beyond steps.")
    @Value.Default
    default int extraSteps() {
        return 5;
    }

    /** How much the loss may jump on resuming, as a share of its value. */
    @Help("How much the loss may jump on resuming.")
    @Value.Default
    default Percent lossTolerance() {
        return new Percent(5);
    }

    /** An absolute limit, which replaces {@link #lossTolerance}. */
    @Help("An absolute limit, which replaces loss_tolerance.")
    OptionalDouble maxLossChange();

    /** Refuses a test that could show nothing. */
    @Value.Check
    default void check() {
        checkArgument(
                interval() >= 1 && interval() <= TrainingRules.REMEMBERED_STEPS,
                "interval must be from 1 to %s",
                TrainingRules.REMEMBERED_STEPS);
        ConfigChecks.positive("extra_steps", extraSteps());
        ConfigChecks.finite("max_loss_change", maxLossChange());
        checkArgument(maxLossChange().orElse(0) >= 0, "max_loss_change cannot be negative");
        checkArgument(dir().matches("(/|~/|~$).*"), "dir must start with / or ~/");
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link CheckpointConfig}. */
    final class Builder extends ImmutableCheckpointConfig.Builder {}
}
