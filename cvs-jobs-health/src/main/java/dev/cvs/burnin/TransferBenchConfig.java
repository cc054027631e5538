package dev.cvs.burnin;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import dev.cvs.burnin.internal.config.FailPattern;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** The configuration of a {@code transferbench} job. TransferBench takes its other settings from the job's variables. */
@Value.Immutable
public interface TransferBenchConfig extends GpuToolConfig {
    /** A benchmark that is built into TransferBench. */
    enum Preset {
        /** All GPUs copy to each other at once. */
        A2A,
        /** Each pair of devices on its own, one way and both ways. */
        P2P,
        /** One GPU copies to each device, with more and more compute units. */
        SCALING,
        /** Local and remote reads, writes and copies, with more and more compute units. */
        SCHMOO,
        /** TransferBench's own limits, which it has only for some systems. */
        HEALTHCHECK
    }

    /** The presets to run, one after another. */
    @Help("The presets to run.")
    @Value.Default
    default List<Preset> presets() {
        return List.of(Preset.A2A, Preset.P2P);
    }

    /** The size of each transfer. */
    @Help("The size of each transfer. Default: TransferBench's own.")
    Optional<ByteSize> size();

    /** Refuses a run that would measure nothing, a size that would be ignored, and a pattern that cannot be used. */
    @Value.Check
    default void check() {
        checkArgument(!presets().isEmpty(), "presets cannot be empty");
        size().ifPresent(size -> checkArgument(
                size.bytes() > 0 && size.bytes() % 4 == 0, "size must be a multiple of 4 bytes, above 0"));
        checkArgument(
                size().isEmpty() || presets().stream().anyMatch(preset -> preset != Preset.HEALTHCHECK),
                "size would be ignored, since healthcheck has sizes of its own");
        FailPattern.all(failPatterns());
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link TransferBenchConfig}. */
    final class Builder extends ImmutableTransferBenchConfig.Builder {}
}
