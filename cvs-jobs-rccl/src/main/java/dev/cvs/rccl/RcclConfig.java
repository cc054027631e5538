package dev.cvs.rccl;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import dev.cvs.result.Percent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The configuration of an {@code rccl} job. There is one launch for each collective and data type. */
@Value.Immutable
public interface RcclConfig {
    /** How Open MPI sends its own messages. */
    enum Pml {
        /** UCX if every node has it and an RDMA device; otherwise ob1. */
        AUTO,
        /** A node whose Open MPI lacks UCX is an error. */
        UCX,
        /** Open MPI's own layer, over TCP and shared memory. */
        OB1
    }

    /** Such as {@code all_reduce}; {@code all_reduce_perf} and {@code AllReduce} mean the same. */
    @Help("The collectives to run, such as all_reduce and alltoall.")
    @Value.Default
    default List<String> collectives() {
        return List.of("all_reduce");
    }

    /** The data types, as the benchmark's {@code -d} takes them. */
    @Help("The data types, such as float and bfloat16.")
    @Value.Default
    default List<String> types() {
        return List.of("float");
    }

    /** The first message size. */
    @Help("The first message size.")
    @Value.Default
    default ByteSize minSize() {
        return new ByteSize(1L << 10);
    }

    /** No message is larger than this. */
    @Help("No message is larger than this.")
    @Value.Default
    default ByteSize maxSize() {
        return new ByteSize(8L << 30);
    }

    /** Each size is this many times the one before. */
    @Help("Each size is this many times the one before.")
    @Value.Default
    default int stepFactor() {
        return 2;
    }

    /** MPI ranks on each node; with 0, as many as its GPUs allow. The total follows from the job's nodes. */
    @Help("MPI ranks on each node. With 0, as many as its GPUs allow.")
    @Value.Default
    default int ranksPerNode() {
        return 0;
    }

    /** Threads in each MPI rank: the benchmark's {@code -t}. */
    @Help("Threads in each MPI rank (-t).")
    @Value.Default
    default int threadsPerRank() {
        return 1;
    }

    /** GPUs for each thread: the benchmark's {@code -g}. */
    @Help("GPUs for each thread (-g).")
    @Value.Default
    default int gpusPerThread() {
        return 1;
    }

    /** Timed iterations of each size. */
    @Help("Timed iterations of each size.")
    @Value.Default
    default int iterations() {
        return 20;
    }

    /** Untimed iterations before them. */
    @Help("Untimed iterations before them.")
    @Value.Default
    default int warmupIterations() {
        return 5;
    }

    /** How often the sweep is run within one launch. The figures are then means, with their deviation. */
    @Help("How often the sweep is run. The figures are then means, with their deviation.")
    @Value.Default
    default int cycles() {
        return 1;
    }

    /** The job fails if the bus bandwidth falls by more than this from one size to the next. */
    @Help("Fail if the bus bandwidth falls by more than this from one size to the next.")
    Optional<Percent> bandwidthDip();

    /** The job fails if a larger message finishes sooner by more than this. */
    @Help("Fail if a larger message finishes sooner by more than this.")
    Optional<Percent> latencyDip();

    /** The sizes among which dips are sought; by default all. */
    @Help("The sizes among which dips are sought. Default: all.")
    List<ByteSize> dipSizes();

    /** With {@link #nicGbps}, gives the theoretical bandwidth, and so the metric {@code bus_bw_share}. */
    @Help("The NICs of each node. With nic_gbps, it gives bus_bw_share.")
    OptionalInt nicsPerNode();

    /** The rate of one NIC, in gigabits a second. */
    @Help("The rate of one NIC in Gb/s, such as 400.")
    OptionalDouble nicGbps();

    /** Whether the benchmark checks the data that it moves. */
    @Help("Whether the benchmark checks the data that it moves.")
    @Value.Default
    default boolean validate() {
        return true;
    }

    /** The folder on the nodes that holds the benchmark programs. */
    @Help("The folder on the nodes with all_reduce_perf and the others. Default: the path, then the usual places.")
    Optional<String> testsDir();

    /** A script on the nodes that every rank sources. The job's {@code env} is applied after it. */
    @Help("A script on the nodes that every rank sources.")
    Optional<String> envScript();

    /** Where Open MPI is installed on the nodes, with or without {@code /bin}. */
    @Help("Where Open MPI is installed on the nodes. Default: found on the path.")
    Optional<String> mpiDir();

    /** How Open MPI sends its own messages; by default as it chooses. */
    @Help("How Open MPI sends its own messages. Default: as it chooses.")
    Optional<Pml> pml();

    /** The network interface over which Open MPI and NCCL make their TCP connections. */
    @Help("The interface for the TCP connections of Open MPI and NCCL. Default: the one that leads to the other nodes.")
    Optional<String> tcpInterface();

    /** The RDMA devices for NCCL and UCX, such as {@code mlx5_0} or {@code mlx5_0:1}. */
    @Help("The RDMA devices for NCCL and UCX, such as mlx5_0 or mlx5_0:1.")
    List<String> hcas();

    /** The transports that UCX may use. */
    @Help("The transports that UCX may use, such as rc,self,sm,tcp.")
    Optional<String> ucxTls();

    /** Where on the head to leave the results in ROCm CVS's layout too. {@code {job}} stands for the job's id. */
    @Help("Where on the head to leave the JSON results too. {job} stands for the job's id.")
    Optional<String> resultFile();

    /** Open MPI's MCA parameters. */
    @Help("Open MPI's MCA parameters, such as pml: ob1.")
    Map<String, String> mca();

    /** Further arguments for mpirun. */
    @Help("Further arguments for mpirun.")
    List<String> mpirunArgs();

    /** Further arguments for the benchmark. */
    @Help("Further arguments for the benchmark.")
    List<String> extraArgs();

    /** Refuses a sweep that would measure nothing. */
    @Value.Check
    default void check() {
        RcclRules.check(this);
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds an {@link RcclConfig}. */
    final class Builder extends ImmutableRcclConfig.Builder {}
}
