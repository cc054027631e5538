package dev.cvs.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** An MPI program. How it is launched is the orchestrator's business. */
@Value.Immutable
public interface Ranks {
    /** What every rank runs, in its own node's work folder. It should end in {@code exec PROGRAM}. */
    Command command();

    /** The number of ranks on each node. Ranks are numbered node by node. */
    int perNode();

    /** Where MPI is installed on the nodes, with or without {@code /bin}; by default it is on the path. */
    Optional<String> mpiDir();

    /** Open MPI's MCA parameters, such as {@code pml=ob1}. */
    Map<String, String> mca();

    /** Further arguments for mpirun. */
    List<String> mpirunArgs();

    /** The folder that holds MPI's {@code bin} and {@code lib}, given a value of {@link #mpiDir}. */
    static String mpiHome(String mpiDir) {
        return mpiDir.replaceFirst("(/bin)?/*$", "");
    }

    /** Refuses a program with no ranks. */
    @Value.Check
    default void check() {
        checkArgument(perNode() >= 1, "there must be at least one rank per node");
        checkArgument(command().stdin().isEmpty(), "ranks have no standard input");
    }

    /** So many ranks of the command on each node. */
    static Ranks of(int perNode, Command command) {
        return builder().perNode(perNode).command(command).build();
    }

    /** Starts an empty program. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds {@link Ranks}. */
    final class Builder extends ImmutableRanks.Builder {}
}
