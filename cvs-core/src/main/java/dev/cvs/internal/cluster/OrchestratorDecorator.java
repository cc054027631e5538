package dev.cvs.internal.cluster;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.State;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A layer over the orchestrator of one job. It passes on what it does not override, and lets no process escape cleanup. */
public interface OrchestratorDecorator extends Orchestrator {
    /** The layer beneath. */
    Orchestrator delegate();

    /** Cleans up a job that another runner began. A view cleans only the nodes that it has used, so it first uses all. */
    static List<ExecResult> sweep(Orchestrator view) {
        List<ExecResult> unreached = view.exec(Command.probe(":").withTimeout(Duration.ofMinutes(1))).stream()
                .filter(result -> result.state() == State.UNREACHABLE)
                .toList();
        return Stream.concat(unreached.stream(), view.cleanUp().stream()).toList();
    }

    @Override
    default List<Node> nodes() {
        return delegate().nodes();
    }

    @Override
    default Endpoint reach(String node, int port) {
        return delegate().reach(node, port);
    }

    @Override
    default List<ExecResult> upload(Path source, String destination) {
        return delegate().upload(source, destination);
    }

    @Override
    default List<ExecResult> download(String source, Path folder) {
        return delegate().download(source, folder);
    }

    @Override
    default Orchestrator inContainer(Container container) {
        throw new UnsupportedOperationException("a job's container is set in its suite, so that the engine removes it");
    }

    @Override
    default Orchestrator forJob(String jobId, Map<String, String> env) {
        throw new UnsupportedOperationException("a job cannot open another job: its processes would escape cleanup");
    }

    @Override
    default List<ExecResult> cleanUp() {
        return delegate().cleanUp();
    }

    @Override
    default void close() {}
}
