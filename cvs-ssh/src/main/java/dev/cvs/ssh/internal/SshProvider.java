package dev.cvs.ssh.internal;

import dev.cvs.ConfigException;
import dev.cvs.backend.OrchestratorProvider;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** Registers the SSH back end. */
public final class SshProvider implements OrchestratorProvider {
    /** For {@link ServiceLoader}. */
    public SshProvider() {}

    @Override
    public String name() {
        return "ssh";
    }

    @Override
    public String description() {
        return "One lasting SSH connection to each node, with host keys verified.";
    }

    @Override
    public Orchestrator open(Cluster cluster) {
        return open(cluster, LocalAccount.current());
    }

    static Orchestrator open(Cluster cluster, LocalAccount account) {
        LoginTargets resolver = new LoginTargets(cluster, account);
        Map<String, LoginTarget> targets = new LinkedHashMap<>();
        List<Node> nodes = new ArrayList<>();
        for (Node node : cluster.nodes()) {
            LoginTarget target = resolver.of(node);
            targets.put(node.name(), target);
            // The head reaches its peers for MPI, and it does not know the aliases in the runner's configuration.
            Node.Builder resolved =
                    Node.builder().from(node).address(target.host()).user(target.user());
            if (node.peerAddress().equals(node.address())) {
                resolved.peerAddress(target.host());
            }
            if (target.port() != LoginTarget.DEFAULT_PORT) {
                resolved.port(target.port());
            }
            try {
                nodes.add(resolved.build());
            } catch (IllegalArgumentException e) {
                throw new ConfigException("the SSH configuration for " + node.name() + ": " + e.getMessage());
            }
        }
        Transport transport =
                new SshTransport(targets, new Credentials(cluster, targets.values()), cluster.connectTimeout());
        return Transport.orchestrate(
                Cluster.builder().from(cluster).nodes(nodes).build(), transport);
    }
}
