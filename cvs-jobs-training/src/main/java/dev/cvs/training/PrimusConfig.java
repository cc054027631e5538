package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The configuration of a {@code primus} job. Whatever is not set here comes from the experiment file. */
@Value.Immutable
public interface PrimusConfig extends TrainingConfig {
    /** The framework that Primus drives. */
    enum Backend {
        /** Megatron-LM. */
        MEGATRON,
        /** TorchTitan. */
        TORCHTITAN,
        /** MaxText, on JAX. */
        MAXTEXT
    }

    /** The framework that Primus drives. */
    @Help("The framework that Primus drives.")
    Backend backend();

    /** With {@link #gpuArch} and the precision, it selects one of Primus's example experiments. */
    @Help("The model of an example experiment, such as llama3.1_8B.")
    Optional<String> model();

    /** Such as {@code MI300X}. */
    @Help("The GPU of an example experiment, such as MI300X.")
    Optional<String> gpuArch();

    /** An experiment file to run instead of an example. */
    @Help("An experiment file, relative to root, instead of model, gpu_arch and precision.")
    Optional<String> experiment();

    /** Where Primus is on the nodes. */
    @Help("Where Primus is on the nodes.")
    @Value.Default
    default String root() {
        return "/workspace/Primus";
    }

    /** The launcher, relative to {@link #root}. */
    @Help("The launcher, relative to root.")
    @Value.Default
    default String cli() {
        return "runner/primus-cli";
    }

    /** The tensor-parallel degree. */
    @Help("The tensor-parallel degree.")
    OptionalInt tensorParallel();

    /** The pipeline-parallel degree. */
    @Help("The pipeline-parallel degree.")
    OptionalInt pipelineParallel();

    /** Further overrides of the experiment, as {@code primus-cli} takes them. */
    @Help("Further overrides of the experiment, one word each.")
    List<String> extraArgs();

    /** Makes the job a checkpoint test. */
    @Help("Makes the job a checkpoint test.")
    Optional<CheckpointConfig> checkpoint();

    /** Refuses a configuration that does not name exactly one experiment. */
    @Value.Check
    default void check() {
        if (experiment().isPresent()) {
            checkArgument(
                    model().isEmpty() && gpuArch().isEmpty() && precision().isEmpty(),
                    "experiment cannot be combined with model, gpu_arch or precision: the file decides those");
        } else {
            checkArgument(model().isPresent() && gpuArch().isPresent(), "give model and gpu_arch, or experiment");
        }
        ConfigChecks.positive("tensor_parallel", tensorParallel());
        ConfigChecks.positive("pipeline_parallel", pipelineParallel());
        TrainingRules.checkCheckpoint(checkpoint(), steps());
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link PrimusConfig}. */
    final class Builder extends ImmutablePrimusConfig.Builder {}
}
