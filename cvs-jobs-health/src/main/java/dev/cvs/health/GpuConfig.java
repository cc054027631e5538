package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.result.Percent;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.immutables.value.Value;

/** What the {@code gpu} check demands of each GPU. */
@Value.Immutable
public interface GpuConfig {
    /** The number of physical GPUs. */
    @Help("The number of GPUs. Default: as on the bus, in Slurm and on the best node.")
    OptionalInt count();

    /** The highest temperature of the die, in degrees Celsius. */
    @Help("The highest temperature of the die, in degrees Celsius. Default: 90.")
    OptionalDouble maxTemperature();

    /** The highest temperature of the memory, in degrees Celsius. */
    @Help("The highest temperature of the memory. Default: 95.")
    OptionalDouble maxMemoryTemperature();

    /** Whether the GPUs must be unused. */
    @Help("Whether the GPUs must be unused. Default: true, but false for saved output.")
    Optional<Boolean> idle();

    /** The most memory that may be in use. */
    @Help("The most memory that may be in use. Default: 10% if idle.")
    Optional<Percent> maxMemoryUsed();

    /** Programs that may use an idle GPU. */
    @Help("Names of programs that may use an idle GPU, besides the vendors' monitors.")
    List<String> allowedProcesses();

    /** The most corrected ECC errors since the driver was loaded. */
    @Help("The most corrected ECC errors. Default: 100000, and any is a warning.")
    OptionalLong maxCorrectedErrors();

    /** The most retired pages and remapped rows. */
    @Help("The most retired pages and remapped rows. Default: any number is a warning.")
    OptionalLong maxRetiredPages();

    /** The lowest PCIe speed, in GT/s. */
    @Help("The lowest PCIe speed, in GT/s. Default: what the other GPUs have.")
    OptionalDouble pcieSpeed();

    /** The fewest PCIe lanes. */
    @Help("The fewest PCIe lanes. Default: what the other GPUs have.")
    OptionalInt pcieWidth();

    /** Refuses a limit that means nothing. */
    @Value.Check
    default void check() {
        checkArgument(count().orElse(1) > 0, "count must be at least 1");
        checkArgument(isLimit(maxTemperature()), "max_temperature must be a positive number");
        checkArgument(isLimit(maxMemoryTemperature()), "max_memory_temperature must be a positive number");
        checkArgument(pcieSpeed().orElse(1) > 0, "pcie_speed must be positive");
        checkArgument(pcieWidth().orElse(1) > 0, "pcie_width must be positive");
        checkArgument(maxCorrectedErrors().orElse(0) >= 0, "max_corrected_errors cannot be negative");
        checkArgument(maxRetiredPages().orElse(0) >= 0, "max_retired_pages cannot be negative");
        checkArgument(maxMemoryUsed().map(Percent::fraction).orElse(0.0) <= 1, "max_memory_used cannot be above 100%");
    }

    private static boolean isLimit(OptionalDouble limit) {
        return limit.stream().allMatch(value -> value > 0 && Double.isFinite(value));
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link GpuConfig}. */
    final class Builder extends ImmutableGpuConfig.Builder {}
}
