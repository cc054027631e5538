package dev.cvs.training.internal.plan;

import dev.cvs.result.Percent;
import dev.cvs.training.CheckpointConfig;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.internal.read.LineFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** How one framework is launched. With its {@link LineFormat}, this is all that sets a job type apart. */
public interface FrameworkRecipe {
    /**
     * A file that every node must have.
     *
     * @param key the configuration key that would put it right
     * @param places relative to the root; the first that exists is used
     * @param preferred how many of the first places are as good as each other; a use of a later one is worth a warning
     */
    record Need(String key, List<String> places, int preferred) {
        static Need of(String key, String file) {
            return new Need(key, List.of(file), 1);
        }
    }

    /**
     * Where a framework keeps its checkpoints.
     *
     * @param listSteps a shell command that prints the steps that are saved below {@code $checkpoints}
     * @param mayRepeatStep whether a run may resume at the step that a checkpoint is named after, as well as at the next
     */
    record Checkpoints(CheckpointConfig config, String listSteps, boolean mayRepeatStep) {}

    TrainingConfig config();

    /** The folder in which it is launched. By default it is the job's work folder. */
    default String root() {
        return ".";
    }

    /** The first is {@code $entry} in the checks and in the launch script. */
    default List<Need> files() {
        return List.of();
    }

    /** Programs that must be on the path. */
    default List<String> programs() {
        return List.of();
    }

    /** Adds to the checks before the launch. They run in the root, and {@code refuse MESSAGE} refuses the node. */
    default void prepare(StagedScript script) {}

    /** Whether the head leaves files in {@code cache_dir} that the other nodes need. */
    default boolean sharesCache() {
        return false;
    }

    /** Why the job does not fit these nodes and GPUs. */
    Optional<String> misfit(Placement placement);

    /** What the log must not contradict. */
    default ExpectedRun expected(int gpus, int steps) {
        return new ExpectedRun(
                OptionalInt.of(steps),
                OptionalInt.of(gpus),
                config().globalBatchSize(),
                config().sequenceLength(),
                Map.of());
    }

    /** Whether every node prints step lines, so that one without them has not trained. */
    boolean everyNodeLogs();

    default boolean usesPyTorch() {
        return true;
    }

    /** Present if every rank must report its times and its checksums, as those of {@code transformer.py} do. */
    default Optional<Percent> stragglerTolerance() {
        return Optional.empty();
    }

    /** Adds the framework's variables and its command to a node's script. */
    void launch(StagedScript script, Launch launch);

    /** Present if the job is a checkpoint test. */
    default Optional<Checkpoints> checkpoints() {
        return Optional.empty();
    }
}
