package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import java.time.Duration;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/** The settings of the {@code gpu-compute} check. */
@Value.Immutable
public interface GpuComputeConfig {
    /** The side of the square matrices. */
    @Help("The side of the square matrices.")
    @Value.Default
    default int size() {
        return 4096;
    }

    /** Where the product is computed. */
    @Help("Where to compute; cpu is for trying the check without a GPU.")
    @Value.Default
    default TorchDevice device() {
        return TorchDevice.GPU;
    }

    /** The lowest rate that passes, in bfloat16 TFLOP/s. */
    @Help("The lowest bfloat16 rate that passes, in TFLOP/s.")
    OptionalDouble minTflops();

    /** Whether to check and time copies too. */
    @Help("Also check and time a copy within each GPU's memory, and one from the host.")
    @Value.Default
    default boolean copies() {
        return false;
    }

    /** The time limit, which includes loading PyTorch. */
    @Help("The time limit, which includes loading PyTorch.")
    @Value.Default
    default Duration timeout() {
        return Duration.ofMinutes(3);
    }

    /** Refuses a size that is no test or would not fit, and a limit that could not be missed. */
    @Value.Check
    default void check() {
        checkArgument(size() >= 16 && size() <= 16_384, "size must be between 16 and 16384");
        checkArgument(minTflops().orElse(0) >= 0, "min_tflops must be a number, and not negative");
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link GpuComputeConfig}. */
    final class Builder extends ImmutableGpuComputeConfig.Builder {}
}
