package dev.cvs.internal.local;

import dev.cvs.backend.OrchestratorProvider;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import java.util.List;
import java.util.ServiceLoader;

/** Registers the local back end. */
public final class LocalProvider implements OrchestratorProvider {
    /** For {@link ServiceLoader}. */
    public LocalProvider() {}

    @Override
    public String name() {
        return "local";
    }

    @Override
    public String description() {
        return "This machine. Each named node gets a work folder of its own.";
    }

    @Override
    public Orchestrator open(Cluster cluster) {
        List<Node> nodes = cluster.nodes().stream()
                .map(node -> Node.builder()
                        .from(node)
                        .address("localhost")
                        .peerAddress("localhost")
                        .build())
                .toList();
        return Transport.orchestrate(
                Cluster.builder().from(cluster).nodes(nodes).build(), new LocalTransport());
    }
}
