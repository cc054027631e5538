package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.training.internal.config.MegatronFamily;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.Optional;
import org.immutables.value.Value;

/** The configuration of a {@code megatron} job, which runs one of the example scripts of ROCm's Megatron-LM. */
@Value.Immutable
public interface MegatronConfig extends TrainingConfig {
    /** The model families. Each has a script of its own, with its own names for the variables. */
    enum Model {
        /** Runs {@code train_llama2.sh}. */
        LLAMA2,
        /** Runs {@code train_llama3.sh}. */
        LLAMA3,
        /** Runs {@code train_deepseekv2.sh}. */
        DEEPSEEK_V2,
        /** Runs {@code train_mixtral_moe.sh}. */
        MIXTRAL,
        /** Runs {@code train_qwen2.sh}. */
        QWEN2,
        /** Runs {@code train_qwen3.sh}. */
        QWEN3
    }

    /** The model family. */
    @Help("The model family.")
    Model model();

    /** The script's {@code MODEL_SIZE}, such as {@code 8} or {@code 70}. */
    @Help("The script's MODEL_SIZE, such as 8 or 70.")
    String modelSize();

    /** A Hugging Face repository, or a path on the nodes. */
    @Help("A Hugging Face repository, or a path on the nodes. Default: the script's.")
    Optional<String> tokenizer();

    /** Where Megatron-LM is on the nodes. */
    @Help("Where Megatron-LM is on the nodes.")
    @Value.Default
    default String root() {
        return "/workspace/Megatron-LM";
    }

    /** A script to run instead of the family's, with the same variables. */
    @Help("A script to run instead of the family's, relative to root.")
    Optional<String> script();

    /** The tensor-parallel degree. */
    @Help("The tensor-parallel degree.")
    @Value.Default
    default int tensorParallel() {
        return 1;
    }

    /** The pipeline-parallel degree. */
    @Help("The pipeline-parallel degree.")
    @Value.Default
    default int pipelineParallel() {
        return 1;
    }

    /** Whether the model is sharded with FSDP. */
    @Help("Whether the model is sharded with FSDP.")
    @Value.Default
    default boolean fsdp() {
        return false;
    }

    /** Whether activations are recomputed. */
    @Help("Whether activations are recomputed.")
    @Value.Default
    default boolean recompute() {
        return false;
    }

    /** Refuses what the script would silently replace. */
    @Value.Check
    default void check() {
        ConfigChecks.positive("tensor_parallel", tensorParallel());
        ConfigChecks.positive("pipeline_parallel", pipelineParallel());
        checkArgument(modelSize().matches("[\\w.-]+"), "model_size '%s' is not a size such as 8 or 70", modelSize());
        checkArgument(
                !fsdp() || tensorParallel() == 1,
                "fsdp cannot be combined with tensor_parallel: the script would reset it to 1");
        TrainingRules.checkPrecision(
                precision(), MegatronFamily.of(model()).precisions().keySet(), Scalars.format(model()));
        if (script().isEmpty()) {
            MegatronScriptRules.check(this);
        }
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link MegatronConfig}. */
    final class Builder extends ImmutableMegatronConfig.Builder {}
}
