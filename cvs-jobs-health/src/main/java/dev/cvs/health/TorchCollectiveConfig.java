package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The configuration of a {@code torch-collective} job. */
@Value.Immutable
public interface TorchCollectiveConfig {
    /** What the ranks do with their data. */
    enum Operation {
        /** Every rank gets the sum of all payloads. */
        ALL_REDUCE,
        /** From the first rank to all others. */
        BROADCAST,
        /** To the first rank, which needs room for every rank's payload. */
        GATHER,
        /** Every rank needs room for every rank's payload. */
        ALL_GATHER,
        /** Each rank sends to each other rank in turn, and the slowest transfer counts. */
        ROUND_ROBIN
    }

    /** Which ranks work together. */
    enum Topology {
        /** All ranks of all nodes. */
        FULL,
        /** One rank on each node. */
        INTERNODE,
        /** The ranks of each node, on every node side by side. */
        INTRANODE
    }

    /** The collective. */
    @Help("The collective.")
    @Value.Default
    default Operation operation() {
        return Operation.ALL_REDUCE;
    }

    /** Which ranks work together. */
    @Help("All ranks together, one rank of each node, or each node on its own.")
    @Value.Default
    default Topology topology() {
        return Topology.FULL;
    }

    /** Where the data lives. */
    @Help("GPUs with RCCL or NCCL, or CPUs with gloo.")
    @Value.Default
    default TorchDevice device() {
        return TorchDevice.GPU;
    }

    /** How many ranks each node has. */
    @Help("Default: one for each GPU, or one on CPUs.")
    OptionalInt ranksPerNode();

    /** Each rank's payload. */
    @Help("Each rank's payload.")
    @Value.Default
    default ByteSize size() {
        return ByteSize.parse("1GiB");
    }

    /** How many iterations are timed. */
    @Help("Timed iterations, of which the median counts.")
    @Value.Default
    default int iterations() {
        return 5;
    }

    /** The payload of the iterations that are not timed. */
    @Help("The payload of the warm-up. Default: size.")
    Optional<ByteSize> warmupSize();

    /** How many iterations come before the timed ones. */
    @Help("Iterations before the timed ones.")
    @Value.Default
    default int warmupIterations() {
        return 2;
    }

    /** The Python that has PyTorch. */
    @Help("The Python that has PyTorch.")
    @Value.Default
    default String python() {
        return "python3";
    }

    /** Refuses a run that would measure nothing. */
    @Value.Check
    default void check() {
        checkArgument(size().bytes() >= Float.BYTES, "size must be at least 4 bytes");
        checkArgument(warmupSize().orElse(size()).bytes() >= Float.BYTES, "warmup_size must be at least 4 bytes");
        checkArgument(iterations() > 0, "iterations must be at least 1");
        checkArgument(warmupIterations() >= 0, "warmup_iterations cannot be negative");
        checkArgument(ranksPerNode().orElse(1) > 0, "ranks_per_node must be at least 1");
        checkArgument(
                topology() != Topology.INTERNODE || ranksPerNode().orElse(1) == 1,
                "ranks_per_node is 1 in the topology internode");
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link TorchCollectiveConfig}. */
    final class Builder extends ImmutableTorchCollectiveConfig.Builder {}
}
