package dev.cvs.cluster;

import dev.cvs.CancelledException;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.Plugins;
import dev.cvs.internal.container.ContainerOrchestrator;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * All that a job knows of the cluster.
 *
 * <p>Operations run on all nodes in parallel and answer in node order. A node's failure is a value in that answer, never
 * an exception, and never holds up the other nodes' work. If the calling thread is interrupted, an operation ends the
 * commands it was waiting for and throws {@link CancelledException}. Implementations are safe for use by many threads.
 *
 * <p>Paths and {@code ~} resolve on the node. Commands start in, and relative paths refer to, the job's work folder;
 * outside a job, the home folder.
 *
 * <p>No method is overloaded or has a default, so that a mock behaves as it is stubbed.
 */
public interface Orchestrator extends AutoCloseable {
    /** Opens the cluster's back end. Connections are made when they are first needed. */
    static Orchestrator open(Cluster cluster) {
        return open(cluster, Plugins.load());
    }

    /** Opens a cluster whose back end is one of these plug-ins. */
    static Orchestrator open(Cluster cluster, Plugins plugins) {
        Orchestrator hosts = plugins.backEnd(cluster.orchestrator()).open(cluster);
        return cluster.container()
                .map(container -> ContainerOrchestrator.over(hosts, container, cluster.env(), hosts::close))
                .orElse(hosts);
    }

    /** The nodes, in order. The first is the head. */
    List<Node> nodes();

    /** Runs the command on every node and waits for it. */
    List<ExecResult> exec(Command command);

    /** Runs a command of its own on each of the named nodes and waits for them. */
    List<ExecResult> execEach(Map<String, Command> commands);

    /**
     * Starts the command on every node, detached: it has its own process group and log, and survives a lost connection.
     * It always starts in a work folder. Starting a name that this job has already started attaches to that process.
     *
     * @param name letters, digits, {@code _}, {@code .} and {@code -}; see {@link ProcessGroup#MAIN}
     */
    ProcessGroup start(String name, Command command);

    /** Like {@link #start}, with a command of its own on each of the named nodes. */
    ProcessGroup startEach(String name, Map<String, Command> commands);

    /**
     * Starts one MPI program across all nodes. The group has one status, whose log holds the output of all ranks: the
     * head's, or that of a node which kept the program from starting. Stopping it ends the ranks on every node.
     */
    ProcessGroup startRanks(String name, Ranks ranks);

    /**
     * An address at which the runner can connect to a port of the node, tunnelled if need be.
     *
     * @throws CvsException if no tunnel can be set up on the runner
     */
    Endpoint reach(String node, int port);

    /**
     * Copies a file or a folder to every node, creating parent folders. Each file appears whole or not at all, with its
     * permissions. A file goes into the destination if that is an existing folder; a folder is merged with the
     * destination. Either goes into a destination that ends with a slash.
     *
     * @throws ConfigException if the source cannot be read
     */
    List<ExecResult> upload(Path source, String destination);

    /** Copies a file or a folder from every node into {@code folder/NODE/}. Each file appears whole or not at all. */
    List<ExecResult> download(String source, Path folder);

    /** A view of the named nodes, in the order given, that shares this one's connections and job. */
    Orchestrator on(List<String> nodes);

    /** The bare hosts beneath a container view; otherwise this. */
    Orchestrator host();

    /**
     * The same hosts with everything running in a container on each; the engine makes one for a job that has a {@code
     * container}. Commands there always start in a work folder, and paths are the container's. A node whose container
     * cannot be started answers as {@link State#BROKEN}. Closing the result removes the containers that it made.
     */
    Orchestrator inContainer(Container container);

    /**
     * A view for one job; the engine makes one for each. Every command in it starts in a work folder that is fresh for
     * that id, and gets the variables given here and {@code CVS_JOB_ID}, {@code CVS_NODE}, {@code CVS_NODE_RANK}, {@code
     * CVS_NODES}, {@code CVS_HEAD} and {@code CVS_WORK_DIR}.
     *
     * @param jobId unique on the nodes, and made of the same characters as a process name
     */
    Orchestrator forJob(String jobId, Map<String, String> env);

    /**
     * Ends every process of this view's job, wherever it has moved, and removes the job's work folders.
     *
     * @return a result for each node that the job touched
     */
    List<ExecResult> cleanUp();

    /** Ends all that is still running and closes the connections. Closing a view does nothing. */
    @Override
    void close();
}
