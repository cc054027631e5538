package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.training.internal.config.MaxTextKeys;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** The configuration of a {@code maxtext} job. */
@Value.Immutable
public interface MaxTextConfig extends TrainingConfig {
    /** MaxText's {@code model_name}, such as {@code llama3.1-8b}. */
    @Help("MaxText's model_name, such as llama3.1-8b.")
    String model();

    /** Such as {@code MI300X}. FP8 needs it, because GPUs differ in their FP8 formats. */
    @Help("The GPU, such as MI300X. FP8 needs it.")
    Optional<String> gpuArch();

    /** Where MaxText is on the nodes. */
    @Help("Where MaxText is on the nodes.")
    @Value.Default
    default String root() {
        return "/workspace/maxtext";
    }

    /** The places of the training script. The first that exists is run. */
    @Help("Places of the training script, relative to root; the first that exists is run.")
    @Value.Default
    default List<String> scripts() {
        return List.of("src/maxtext/trainers/pre_train/train.py", "src/MaxText/train.py");
    }

    /** The tokenizer on the nodes. */
    @Help("The tokenizer on the nodes.")
    Optional<String> tokenizerPath();

    /** The Hugging Face repository from which the tokenizer is fetched, if {@link #tokenizerPath} does not exist. */
    @Help("The Hugging Face repository to fetch the tokenizer from, if tokenizer_path does not exist.")
    Optional<String> tokenizerRepo();

    /** Further keys of MaxText's configuration. */
    @Help("Further keys of MaxText's configuration.")
    Map<String, String> options();

    /** XLA's flags, without the leading dashes. */
    @Help("XLA's flags, without the leading dashes.")
    Map<String, String> xlaFlags();

    /** Makes the job a checkpoint test. */
    @Help("Makes the job a checkpoint test.")
    Optional<CheckpointConfig> checkpoint();

    /** Refuses keys that contradict each other. */
    @Value.Check
    default void check() {
        checkArgument(
                device() == Device.GPU || masterPort().orElse(1234) == 1234,
                "master_port has no effect with device: cpu, where MaxText always takes port 1234");
        checkArgument(!scripts().isEmpty(), "scripts is empty");
        checkArgument(tokenizerRepo().isEmpty() || tokenizerPath().isPresent(), "tokenizer_repo needs tokenizer_path");
        TrainingRules.checkPrecision(precision(), EnumSet.of(Precision.BF16, Precision.FP8), "maxtext");
        TrainingRules.checkCheckpoint(checkpoint(), steps() - 1);
        options()
                .keySet()
                .forEach(key -> checkArgument(key.matches("\\w+"), "options: '%s' is not a key of MaxText's", key));
        xlaFlags()
                .forEach((flag, value) -> checkArgument(
                        (flag + "=" + value).matches("\\w+=\\S*"),
                        "xla_flags: '%s' needs a plain name and a value without blanks",
                        flag));
        TrainingRules.checkNotOwned(options().keySet(), MaxTextKeys.owned(this));
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link MaxTextConfig}. */
    final class Builder extends ImmutableMaxTextConfig.Builder {}
}
