package dev.cvs.internal.cluster;

import dev.cvs.backend.Transport;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.SecretMask;
import dev.cvs.internal.shared.Bundled;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** What all views of one opened cluster share: the connections, and the jobs that have yet to be cleaned up. */
final class ClusterSession implements AutoCloseable {
    final Cluster cluster;
    final Dispatcher dispatcher;
    final SecretMask secrets = new SecretMask();

    final NodeHandshakes handshakes;
    /** Puts a view of the hosts into containers. */
    final BiFunction<Orchestrator, Container, Orchestrator> containers;

    private final Set<JobScope> openScopes = ConcurrentHashMap.newKeySet();
    private boolean closed;

    ClusterSession(Cluster cluster, Transport transport, BiFunction<Orchestrator, Container, Orchestrator> containers) {
        this.containers = containers;
        this.cluster = cluster;
        this.dispatcher = new Dispatcher(transport, cluster.nodes().size(), cluster.reconnectTimeout());
        handshakes = new NodeHandshakes(transport, secrets);
        secrets.learn(System.getenv());
    }

    /** Sends requests that may leave something of the job on the nodes. */
    List<ScriptReply> sendAll(JobScope scope, List<Node> nodes, Function<Node, ScriptRequest> requests) {
        return touching(scope, nodes, () -> dispatcher.deliverAll(nodes, requests));
    }

    /** Sends requests that each detach a process of the job. */
    List<ScriptReply> detachAll(JobScope scope, List<Node> nodes, Function<Node, ScriptRequest> requests) {
        return touching(scope, nodes, () -> dispatcher.detachAll(nodes, requests));
    }

    private List<ScriptReply> touching(JobScope scope, List<Node> nodes, Supplier<List<ScriptReply>> sending) {
        Set<Node> touchedBefore = Set.copyOf(scope.touched());
        openScopes.add(scope);
        nodes.forEach(scope::touch);
        List<ScriptReply> replies = handshakes.heard(nodes, sending.get());
        // A node that was never reached holds nothing, and cleaning it up would only wait for it again.
        for (int i = 0; i < nodes.size(); i++) {
            if (replies.get(i).sent() || dispatcher.outages.hasAnswered(nodes.get(i))) {
                scope.touch(nodes.get(i));
            } else if (!touchedBefore.contains(nodes.get(i))) {
                scope.cleaned(nodes.get(i));
            }
        }
        return replies;
    }

    List<ExecResult> cleanUp(JobScope scope) {
        List<Node> nodes = scope.touched();
        List<ScriptReply> replies = dispatcher.deliverAll(
                nodes,
                node -> ScriptRequest.housekeeping(
                                Bundled.withArguments(
                                        NodeScripts.CLEAN_UP,
                                        scope.folder(node),
                                        scope.jobMarker(),
                                        NodeScripts.GRACE_SECONDS),
                                NodeScripts.SWEEP_TIMEOUT.multipliedBy(4))
                        .asProbe());
        nodes.forEach(scope::cleaned);
        openScopes.remove(scope);
        return replies.stream()
                .map(reply -> reply.asHousekeeping("cleaning up"))
                .toList();
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        boolean interrupted = Thread.interrupted();
        try {
            dispatcher.cancelAll();
            List.copyOf(openScopes).forEach(this::cleanUp);
        } finally {
            dispatcher.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
