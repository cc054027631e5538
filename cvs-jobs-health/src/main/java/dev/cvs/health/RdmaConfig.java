package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** What the {@code rdma} check demands. Unless {@link #devices} or {@link #activePorts} is given, the ports must be as on the best nodes. */
@Value.Immutable
public interface RdmaConfig {
    /** The devices or ports that matter; the others are passed over. */
    @Help("The devices (mlx5_0) or ports (mlx5_0/1) that matter. Default: all.")
    List<String> devices();

    /** How many ports must be active, if others may be down. */
    @Help("How many ports must be active; the others may then be down.")
    OptionalInt activePorts();

    /** The lowest rate of a port, in Gb/s. */
    @Help("The lowest rate, in Gb/s. Default: what the best nodes have.")
    OptionalDouble rate();

    /** An entry of the GID table that must be set on each port. */
    @Help("An entry of the GID table that must be set.")
    OptionalInt gidIndex();

    /** The lowest PCIe speed of the listed devices, or else of the NIC nearest to each GPU, in GT/s. */
    @Help("The lowest PCIe speed, in GT/s, of the listed devices or else of each GPU's nearest NIC.")
    OptionalDouble pcieSpeed();

    /** The fewest PCIe lanes of the same devices. */
    @Help("The fewest PCIe lanes of the same devices.")
    OptionalInt pcieWidth();

    /** Refuses a limit that means nothing. */
    @Value.Check
    default void check() {
        checkArgument(activePorts().orElse(1) > 0, "active_ports must be at least 1");
        checkArgument(rate().orElse(1) > 0, "rate must be positive");
        checkArgument(gidIndex().orElse(0) >= 0, "gid_index cannot be negative");
        checkArgument(pcieSpeed().orElse(1) > 0, "pcie_speed must be positive");
        checkArgument(pcieWidth().orElse(1) > 0, "pcie_width must be positive");
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link RdmaConfig}. */
    final class Builder extends ImmutableRdmaConfig.Builder {}
}
