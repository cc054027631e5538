package dev.cvs.training;

import dev.cvs.Help;
import dev.cvs.result.Percent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/** How a training run is judged. The same keys serve a live job and {@code cvs verify --set}. */
public interface TrainingCriteria {
    /** Which loss a target is about. */
    enum LossKind {
        /** The evaluation loss if any is logged, or else the training loss. */
        AUTO,
        /** The training loss. */
        TRAIN,
        /** The evaluation loss. */
        EVAL
    }

    /** The first steps, which compile and tune, are left out of speeds and times. */
    @Help("The first steps, which are left out of speeds and times.")
    @Value.Default
    default int warmupSteps() {
        return 2;
    }

    /** Whether a run fails if its gradient is zero, or its loss collapses to zero, runs away or never changes. */
    @Help("Fail if the gradient is zero, or the loss collapses, runs away or never changes.")
    @Value.Default
    default boolean plausibleLoss() {
        return true;
    }

    /** Whether the least-squares slope of the loss must be below {@link #maxLossSlope}. */
    @Help("Fail unless the slope of the loss is below max_loss_slope.")
    @Value.Default
    default boolean fallingLoss() {
        return false;
    }

    /** The limit for {@link #fallingLoss}, per step. */
    @Help("The limit for falling_loss, per step.")
    @Value.Default
    default double maxLossSlope() {
        return 0;
    }

    /** The slope is fitted to the first step, the last, the multiples of this, and the {@link #lossMilestones}. */
    @Help("Fit the slope to the first step, the last, and the multiples of this.")
    @Value.Default
    default int lossSampleEvery() {
        return 1;
    }

    /** Further steps to fit the slope to. */
    @Help("Further steps to fit the slope to.")
    List<Long> lossMilestones();

    /** A loss that some step must reach. */
    @Help("A loss that some step must reach.")
    OptionalDouble targetLoss();

    /** Which loss {@link #targetLoss} is about. */
    @Help("Which loss target_loss is about; auto prefers the evaluation loss.")
    @Value.Default
    default LossKind targetLossOf() {
        return LossKind.AUTO;
    }

    /** If false, the way to {@link #targetLoss} is only measured. */
    @Help("If false, the way to target_loss is only measured.")
    @Value.Default
    default boolean requireTargetLoss() {
        return true;
    }

    /** The {@code tokens_per_gpu} of a smaller run, against which scaling efficiency is measured. */
    @Help("The tokens_per_gpu of a smaller run, for scaling_efficiency.")
    OptionalDouble baselineTokensPerGpu();

    /** The lowest scaling efficiency that passes. */
    @Help("The lowest scaling efficiency that passes, such as 85%.")
    Optional<Percent> minScalingEfficiency();

    /** Further fatal signatures, as RE2 patterns by name. */
    @Help("Further fatal signatures: patterns, by name.")
    Map<String, String> failOn();

    /** RE2 patterns for lines that are harmless although they match a signature. A NaN cannot be ignored. */
    @Help("Patterns for lines that are harmless although they match a signature.")
    List<String> ignore();
}
