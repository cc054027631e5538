package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.training.internal.config.TorchTitanKeys;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.immutables.value.Value;

/** The configuration of a {@code torchtitan} job. Give one of {@link #flavor}, {@link #configFile} and {@link #configName}. */
@Value.Immutable
public interface TorchTitanConfig extends TrainingConfig {
    /** TorchTitan's name for the model family, such as {@code llama3}. */
    @Help("The model family, such as llama3 or qwen3.")
    Optional<String> model();

    /** The model's size, such as {@code 8B}. With it, a TOML job file is generated. */
    @Help("The model's size, such as 8B. A job file is then generated.")
    Optional<String> flavor();

    /** A TOML job file on the nodes. The other keys override it. */
    @Help("A TOML job file on the nodes, relative to root.")
    Optional<String> configFile();

    /** A named configuration of the {@link #model}, for releases that no longer read TOML. */
    @Help("A named configuration of the model, for releases without TOML.")
    Optional<String> configName();

    /** The Hugging Face repository, or a folder on the nodes, that has the tokenizer. */
    @Help("The Hugging Face repository, or a folder on the nodes, that has the tokenizer.")
    Optional<String> tokenizer();

    /** Where TorchTitan is on the nodes. */
    @Help("Where TorchTitan is on the nodes.")
    @Value.Default
    default String root() {
        return "/workspace/Primus/third_party/torchtitan";
    }

    /** The tensor-parallel degree. */
    @Help("The tensor-parallel degree.")
    OptionalInt tensorParallel();

    /** The pipeline-parallel degree. */
    @Help("The pipeline-parallel degree.")
    OptionalInt pipelineParallel();

    /** The context-parallel degree. */
    @Help("The context-parallel degree.")
    OptionalInt contextParallel();

    /** The expert-parallel degree. */
    @Help("The expert-parallel degree.")
    OptionalInt expertParallel();

    /** The number of shards of the model. By default it takes all GPUs that are left. */
    @Help("The data-parallel shard degree. Default: all GPUs that are left.")
    OptionalInt dataParallelShard();

    /** The number of replicas of the sharded model. */
    @Help("The data-parallel replicate degree.")
    OptionalInt dataParallelReplicate();

    /** Further settings, by TorchTitan's names, such as {@code optimizer.lr}. */
    @Help("Further settings by TorchTitan's names, such as optimizer.lr: 3e-4.")
    Map<String, String> options();

    /** Refuses an unknown model, and a precision that could not be applied. */
    @Value.Check
    default void check() {
        checkArgument(
                Stream.of(flavor(), configFile(), configName())
                                .filter(Optional::isPresent)
                                .count()
                        == 1,
                "give one of flavor, config_file and config_name");
        checkArgument(
                model().isPresent() != configFile().isPresent(),
                "model goes with flavor or config_name, and not with config_file");
        if (flavor().isPresent()) {
            checkArgument(
                    TorchTitanKeys.MODELS.contains(model().orElseThrow()),
                    "model '%s' is not one of %s; for another, give config_file or config_name",
                    model().orElseThrow(),
                    String.join(", ", TorchTitanKeys.MODELS));
            checkArgument(tokenizer().isPresent(), "flavor needs tokenizer");
            TrainingRules.checkPrecision(precision(), EnumSet.of(Precision.BF16, Precision.FP8), "torchtitan");
        } else {
            checkArgument(
                    precision().isEmpty(), "precision needs flavor: otherwise the given configuration decides it");
        }
        TorchTitanKeys.degrees(this)
                .forEach((name, degree) -> checkArgument(degree >= 1, "the %s degree must be at least 1", name));
        options()
                .keySet()
                .forEach(key ->
                        checkArgument(key.matches("\\w+(\\.\\w+)+"), "options: '%s' is not like section.key", key));
        TrainingRules.checkNotOwned(options().keySet(), TorchTitanKeys.OWNED);
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link TorchTitanConfig}. */
    final class Builder extends ImmutableTorchTitanConfig.Builder {}
}
