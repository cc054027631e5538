package dev.cvs.rccl;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.immutables.value.Value;

/** The configuration of an {@code rccl} job. There is one launch for each collective and data type. */
@Value.Immutable
public interface RcclConfig {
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

    /** MPI ranks on each node. The total follows from the job's nodes. */
    @Help("MPI ranks on each node.")
    @Value.Default
    default int ranksPerNode() {
        return 8;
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

    /** Whether the benchmark checks the data that it moves. */
    @Help("Whether the benchmark checks the data that it moves.")
    @Value.Default
    default boolean validate() {
        return true;
    }

    /** The folder on the nodes that holds the benchmark programs. */
    @Help("The folder on the nodes with all_reduce_perf and the others. Default: found on the path.")
    Optional<String> testsDir();

    /** A script on the nodes that every rank sources. The job's {@code env} is applied after it. */
    @Help("A script on the nodes that every rank sources.")
    Optional<String> envScript();

    /** Where Open MPI is installed on the nodes, with or without {@code /bin}. */
    @Help("Where Open MPI is installed on the nodes. Default: found on the path.")
    Optional<String> mpiDir();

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
        checkArgument(!collectives().isEmpty(), "collectives is empty");
        checkArgument(!types().isEmpty(), "types is empty");
        checkArgument(
                collectives().stream().map(Names::collective).distinct().count()
                        == collectives().size(),
                "collectives has one twice");
        checkArgument(Set.copyOf(types()).size() == types().size(), "types has one twice");
        collectives()
                .forEach(name ->
                        checkArgument(name.matches("\\w+"), "collectives: '%s' is not the name of a collective", name));
        types().forEach(Names::checkType);
        new Sweep(minSize().bytes(), maxSize().bytes(), stepFactor(), 0).check();
        checkArgument(ranksPerNode() >= 1, "ranks_per_node must be at least 1");
        checkArgument(threadsPerRank() >= 1, "threads_per_rank must be at least 1");
        checkArgument(gpusPerThread() >= 1, "gpus_per_thread must be at least 1");
        checkArgument(iterations() >= 1, "iterations must be at least 1");
        checkArgument(warmupIterations() >= 0, "warmup_iterations cannot be negative");
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds an {@link RcclConfig}. */
    final class Builder extends ImmutableRcclConfig.Builder {}
}
