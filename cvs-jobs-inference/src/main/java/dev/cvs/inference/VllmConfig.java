package dev.cvs.inference;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.inference.internal.config.InferenceRules;
import dev.cvs.inference.internal.config.VllmSizing;
import java.util.List;
import org.immutables.value.Value;

/** The configuration of the {@code vllm} job type. */
@Value.Immutable
public interface VllmConfig extends EngineConfig {
    /** What runs the workers of a server. */
    enum Executor {
        /** vLLM's own processes, with a headless {@code vllm serve} on each further node. */
        MP,
        /** A Ray cluster that the job starts. */
        RAY
    }

    /** What runs the workers of a server. */
    @Help("What runs the workers of a server.")
    @Value.Default
    default Executor executor() {
        return Executor.MP;
    }

    /** The percentiles of each latency; by default 50, 90, 95 and 99. */
    @Help("The percentiles of each latency. Default: 50, 90, 95, 99.")
    List<Double> percentiles();

    /** Tokens that all prompts start with, in addition to their length. */
    @Help("Tokens that all prompts start with, in addition to their length.")
    @Value.Default
    default int prefixLen() {
        return 0;
    }

    /** The shape of the gamma distribution of arrivals: 1 is Poisson, and less is burstier. */
    @Help("The shape of the arrivals: 1 is Poisson, and less is burstier.")
    @Value.Default
    default double burstiness() {
        return 1;
    }

    /** Refuses what vLLM would refuse, or would silently measure differently. */
    @Value.Check
    default void check() {
        InferenceRules.checkEngine(this);
        InferenceRules.spread(rangeRatio());
        InferenceRules.percentiles(percentiles());
        checkArgument(prefixLen() >= 0, "prefix_len cannot be negative");
        checkArgument(burstiness() > 0, "burstiness must be positive");
        checkArgument(
                prefixLen() == 0 || dataset().startsWith("random"), "prefix_len applies only to a random dataset");
        checkArgument(
                burstiness() == 1
                        || sweep().stream().anyMatch(load -> !load.requestRate().isEmpty()),
                "burstiness needs a request_rate in the sweep");
        new VllmSizing(this).check();
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link VllmConfig}. */
    final class Builder extends ImmutableVllmConfig.Builder {}
}
