package dev.cvs.inference;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.inference.internal.config.InferenceRules;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** One entry of a sweep. Each combination of its concurrencies and request rates is a cell. */
@Value.Immutable
public interface Load {
    /** Tokens in each prompt. */
    @Help("Tokens in each prompt.")
    @Value.Default
    default int inputLen() {
        return 1024;
    }

    /** Tokens in each answer. */
    @Help("Tokens in each answer.")
    @Value.Default
    default int outputLen() {
        return 1024;
    }

    /** The most requests under way at once. By default it is 16, or unlimited if there is a {@link #requestRate}. */
    @Help("The most requests under way at once. Default: 16, or no limit with request_rate.")
    List<Integer> concurrency();

    /** Mean arrivals per second. Without it, a request is sent as soon as there is room. */
    @Help("Mean arrivals per second. Default: as fast as concurrency allows.")
    List<Double> requestRate();

    /** Requests in each cell. By default there are ten for each unit of concurrency, or else a minute's arrivals. */
    @Help("Requests in each cell. Default: 10 times the concurrency, or a minute's arrivals.")
    OptionalInt numPrompts();

    /** What a request must meet to count towards {@code request_goodput}. */
    @Help("What a request must meet to count towards request_goodput.")
    Optional<Goodput> goodput();

    /** Refuses a load that cannot be generated. */
    @Value.Check
    default void check() {
        InferenceRules.count("input_len", inputLen());
        InferenceRules.count("output_len", outputLen());
        numPrompts().ifPresent(count -> InferenceRules.count("num_prompts", count));
        for (int level : concurrency()) {
            InferenceRules.count("concurrency", level);
        }
        checkArgument(
                requestRate().stream().allMatch(rate -> rate >= 0.001 && rate <= 100_000),
                "request_rate must be from 0.001 to 100000");
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link Load}. */
    final class Builder extends ImmutableLoad.Builder {}
}
