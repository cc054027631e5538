package dev.cvs.backend;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.cluster.TransportOrchestrator;
import dev.cvs.internal.container.ContainerOrchestrator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The narrow way to a node: run a script, put files, get files.
 *
 * <p>Methods are called from many threads, also for one node, and must not wait without a deadline. An {@link
 * IOException} means that the node could not be reached, and its message is shown to the user; a {@link
 * java.nio.file.FileSystemException} means that the node answered but a file could not be read or written.
 */
public interface Transport extends AutoCloseable {
    /** Builds a whole orchestrator on a transport. Closing the orchestrator closes the transport. */
    static Orchestrator orchestrate(Cluster cluster, Transport transport) {
        return TransportOrchestrator.open(
                cluster,
                transport,
                (hosts, container) -> ContainerOrchestrator.over(hosts, container, cluster.env(), () -> {}));
    }

    /** Connects unless already connected. It precedes every {@link #run}, so that a command's timeout is its own. */
    void connect(Node node) throws IOException;

    /**
     * Starts the invocation in the home folder, as the leader of a new process group. It returns once the input is
     * sent, without waiting for the end, and never starts an invocation twice.
     */
    void run(Node node, Invocation invocation) throws IOException;

    /** Writes local files to absolute paths on the node, whose folders exist. */
    void put(Node node, Map<String, Path> files) throws IOException;

    /** Reads absolute paths on the node into local files, whose folders exist. */
    void get(Node node, Map<String, Path> files) throws IOException;

    /**
     * For a back end that ends a script's descendants when its connection ends: another transport, through which one
     * detached process is started on each of these nodes. It is closed as soon as they have started, and they must
     * outlive that and the runner. They are polled and stopped through this transport.
     */
    default Optional<Transport> forDetaching(List<Node> nodes) {
        return Optional.empty();
    }

    /**
     * For a back end that has its own way to start MPI ranks, in place of mpirun: a bash script, run detached on the
     * first node, that runs its arguments as the ranks, numbered node by node, and ends when they do.
     */
    default Optional<String> rankLauncher(List<Node> nodes, Ranks ranks) {
        return Optional.empty();
    }

    /** Whether the node is meant to be one of several on its machine. If not, a second name for that machine is refused. */
    default boolean mayShareMachine(Node node) {
        return true;
    }

    /** See {@link Orchestrator#reach}. */
    default Endpoint reach(Node node, int port) throws IOException {
        return new Endpoint(node.address(), port, false);
    }

    @Override
    void close();
}
