package dev.cvs.inference;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.inference.internal.config.Arguments;
import dev.cvs.inference.internal.config.InferenceRules;
import dev.cvs.internal.shared.ConfigChecks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** One run of lm-eval against the server. Its scores are values of the metric {@code accuracy}. */
@Value.Immutable
public interface Evaluation {
    /** A task or a group of lm-eval, or several with commas between. */
    @Help("A task or a group of lm-eval, such as gsm8k.")
    String task();

    /** The value of the label {@code eval}, which sets two runs of one task apart. */
    @Help("The value of the label eval. Default: the task.")
    @Value.Default
    default String name() {
        return task();
    }

    /** Examples in each prompt; by default the task's own number. */
    @Help("Examples in each prompt. Default: the task's own number.")
    OptionalInt numFewshot();

    /** The most questions of each task. */
    @Help("The most questions of each task. Default: all.")
    OptionalInt limit();

    /** The most requests under way at once. */
    @Help("The most requests under way at once.")
    @Value.Default
    default int concurrency() {
        return 8;
    }

    /** Whether the chat endpoint and the model's chat template are used. */
    @Help("Use the chat endpoint and the model's chat template.")
    @Value.Default
    default boolean chat() {
        return false;
    }

    /** The longest prompt and answer together, for which vLLM's context is sized. */
    @Help("The longest prompt and answer together, in tokens.")
    @Value.Default
    default int maxLength() {
        return 4096;
    }

    /** Entries of {@code --model_args}, which replace ours of the same name. */
    @Help("Further entries of --model_args.")
    Map<String, String> modelArgs();

    /** Further arguments of lm_eval. An item that starts with a dash is split into words as a shell would. */
    @Help("Further arguments of lm_eval.")
    List<String> extraArgs();

    /** The longest that it may take. */
    @Help("The longest that it may take.")
    @Value.Default
    default Duration timeout() {
        return Duration.ofHours(4);
    }

    /** Refuses what lm-eval would. */
    @Value.Check
    default void check() {
        checkArgument(task().matches("[^\\s-]\\S*"), "task '%s' is not the name of a task", task());
        checkArgument(numFewshot().orElse(0) >= 0, "num_fewshot cannot be negative");
        ConfigChecks.positive("limit", limit());
        InferenceRules.count("concurrency", concurrency());
        InferenceRules.count("max_length", maxLength());
        ConfigChecks.positive("timeout", timeout());
        Arguments.of("extra_args", extraArgs()).refuse(Map.of("--output_path", "the job", "--tasks", "task"));
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds an {@link Evaluation}. */
    final class Builder extends ImmutableEvaluation.Builder {}
}
