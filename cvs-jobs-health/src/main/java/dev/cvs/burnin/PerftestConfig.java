package dev.cvs.burnin;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import dev.cvs.result.Percent;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The configuration of a {@code perftest} job. */
@Value.Immutable
public interface PerftestConfig {
    /** A program of perftest. */
    enum Test {
        /** The bandwidth of RDMA writes. */
        IB_WRITE_BW,
        /** The bandwidth of RDMA reads. */
        IB_READ_BW,
        /** The bandwidth of sends. */
        IB_SEND_BW,
        /** The latency of RDMA writes. */
        IB_WRITE_LAT,
        /** The latency of RDMA reads. */
        IB_READ_LAT,
        /** The latency of sends. */
        IB_SEND_LAT
    }

    /** Where the buffers are. */
    enum GpuMemory {
        /** In the host's memory. */
        NONE,
        /** On AMD GPUs. */
        ROCM,
        /** On NVIDIA GPUs. */
        CUDA
    }

    /** The programs to run, one after another. */
    @Help("The programs to run.")
    @Value.Default
    default List<Test> tests() {
        return List.of(Test.IB_WRITE_BW);
    }

    /** The devices to test, such as {@code mlx5_0}, or {@code mlx4_0:2} for a port other than the first. */
    @Help("RDMA devices, as mlx5_0 or mlx4_0:2. Default: all that are active.")
    List<String> devices();

    /** The message sizes. */
    @Help("Message sizes. Default: 1MiB for bandwidth and 2 bytes for latency.")
    List<ByteSize> sizes();

    /** The numbers of queue pairs with which each bandwidth test runs. */
    @Help("Numbers of queue pairs, for bandwidth.")
    @Value.Default
    default List<Integer> queuePairs() {
        return List.of(4);
    }

    /** How long each bandwidth test runs. */
    @Help("How long each bandwidth test runs.")
    @Value.Default
    default Duration duration() {
        return Duration.ofSeconds(10);
    }

    /** How many exchanges each latency test makes. */
    @Help("The exchanges of each latency test.")
    @Value.Default
    default int iterations() {
        return 10_000;
    }

    /** Whether bandwidth tests send both ways at once. The figure is then the sum. */
    @Help("Send both ways at once; bandwidth is then the sum.")
    @Value.Default
    default boolean bidirectional() {
        return false;
    }

    /** Whether each device uses the memory of its nearest GPU. */
    @Help("Use the memory of each device's nearest GPU.")
    @Value.Default
    default GpuMemory gpuMemory() {
        return GpuMemory.NONE;
    }

    /** Whether GPU memory is registered through DMA-BUF. */
    @Help("Register GPU memory through DMA-BUF. Default: with ROCm, if perftest can.")
    Optional<Boolean> dmabuf();

    /** The GID index, which RoCE usually needs. */
    @Help("The GID index, for RoCE.")
    OptionalInt gidIndex();

    /** Whether to connect through rdma_cm rather than TCP. */
    @Help("Connect through rdma_cm, at each device's own IPv4 address.")
    @Value.Default
    default boolean rdmaCm() {
        return false;
    }

    /** The first rail's TCP port; the others follow it. */
    @Help("The first rail's TCP port. Default: free ones.")
    OptionalInt port();

    /** How far a pair may lag behind the good ones before both its nodes are tried with other partners. */
    @Help("A pair that lags by more is tried again with other partners.")
    @Value.Default
    default Percent retest() {
        return new Percent(5);
    }

    /** The folder of the programs. */
    @Help("The folder of the programs. Default: the PATH.")
    Optional<String> binDir();

    /** More arguments for both sides. */
    @Help("More arguments for server and client.")
    List<String> extraArgs();

    /** Refuses a run that would measure nothing, or that perftest cannot do. */
    @Value.Check
    default void check() {
        checkArgument(!tests().isEmpty(), "tests cannot be empty");
        checkArgument(
                !queuePairs().isEmpty() && queuePairs().stream().allMatch(count -> count > 0),
                "queue_pairs must be at least 1");
        checkArgument(sizes().stream().allMatch(size -> size.bytes() > 0), "sizes must be at least 1 byte");
        checkArgument(
                duration().toSeconds() > 0 && duration().toNanosPart() == 0,
                "duration must be whole seconds, at least 1s");
        checkArgument(iterations() >= 5, "iterations must be at least 5");
        checkArgument(gidIndex().orElse(0) >= 0, "gid_index cannot be negative");
        checkArgument(port().orElse(1) > 0 && port().orElse(1) <= 65_000, "port must be from 1 to 65000");
        checkArgument(retest().fraction() > 0 && retest().fraction() < 1, "retest must be between 0% and 100%");
        checkArgument(gpuMemory() != GpuMemory.NONE || !dmabuf().orElse(false), "dmabuf needs gpu_memory");
        checkArgument(
                gpuMemory() != GpuMemory.CUDA || !tests().contains(Test.IB_WRITE_LAT),
                "ib_write_lat cannot use CUDA memory; take ib_read_lat or ib_send_lat");
        devices().forEach(name -> checkArgument(name.matches("[\\w.-]+(:\\d+)?"), "'%s' is not an RDMA device", name));
        PerftestKeys.refuseClashes(extraArgs());
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link PerftestConfig}. */
    final class Builder extends ImmutablePerftestConfig.Builder {}
}
