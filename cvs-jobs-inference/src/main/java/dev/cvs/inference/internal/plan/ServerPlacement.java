package dev.cvs.inference.internal.plan;

import com.google.common.collect.Lists;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.HostList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one server.
 *
 * @param client the node from which it is called, which need not be one of them
 * @param cluster all the job's nodes
 * @param freePorts as many as the recipe asked for
 * @param facts by node, once the checks have run
 */
public record ServerPlacement(
        List<Node> nodes, Node client, List<Node> cluster, List<String> freePorts, Map<String, NodeFacts> facts) {
    /**
     * Divides the job's nodes into servers.
     *
     * @param freePorts gives so many ports, or fewer, which servers on different nodes then share
     * @throws ConfigException if they do not divide
     */
    public static List<ServerPlacement> divide(
            ServerRecipe recipe, List<Node> nodes, IntFunction<List<String>> freePorts) {
        List<String> names = Node.names(nodes);
        int size = recipe.nodesPerServer();
        List<Node> serving = recipe.external() ? nodes.subList(0, 1) : servingNodes(recipe, nodes);
        int each = recipe.portsNeeded();
        int count = serving.size() / size;
        List<String> ports = each == 0 ? List.of() : freePorts.apply(each * count);
        List<ServerPlacement> placements = new ArrayList<>();
        for (List<Node> group : Lists.partition(serving, size)) {
            Node client = recipe.clientNode()
                    .map(name -> nodes.get(names.indexOf(name)))
                    .orElse(group.get(0));
            int first = placements.size() * each;
            placements.add(new ServerPlacement(
                    group,
                    client,
                    nodes,
                    IntStream.range(first, first + each)
                            .mapToObj(index -> ports.get(index % ports.size()))
                            .toList(),
                    Map.of()));
        }
        return placements;
    }

    private static List<Node> servingNodes(ServerRecipe recipe, List<Node> nodes) {
        List<String> names = Node.names(nodes);
        int size = recipe.nodesPerServer();
        String misfit =
                "a server of " + size + (size == 1 ? " node" : " nodes") + " does not fit " + HostList.fold(names);
        for (String helper : recipe.helpers()) {
            if (!names.contains(helper)) {
                throw new ConfigException(
                        "the client's or router's node " + helper + " is not among " + HostList.fold(names));
            }
        }
        if (recipe.pinned() && nodes.size() >= size) {
            if (!recipe.helpers().containsAll(names.subList(size, names.size()))) {
                throw new ConfigException(misfit + ": with client_node, router_node or master_address there is only one"
                        + " server, on the first nodes");
            }
            return nodes.subList(0, size);
        }
        if (nodes.size() % size != 0) {
            throw new ConfigException(
                    misfit + "; give the job a multiple of " + size + " nodes, or set nodes_per_server");
        }
        return nodes;
    }

    public ServerPlacement knowing(Map<String, NodeFacts> found) {
        return new ServerPlacement(nodes, client, cluster, freePorts, found);
    }

    NodeFacts factsOf(String node) {
        return facts.getOrDefault(node, NodeFacts.UNKNOWN);
    }

    public Node head() {
        return nodes.get(0);
    }

    public List<String> names() {
        return Node.names(nodes);
    }

    /** The port that was configured, or else the free one with this index. */
    String port(OptionalInt given, int index) {
        return given.isPresent() ? Integer.toString(given.getAsInt()) : freePorts.get(index);
    }

    /** A client on the same node uses the loopback. */
    Address address(Node node, String port) {
        return node.equals(client) ? new Address(node.name(), "127.0.0.1", port) : Address.of(node, port);
    }

    /** Sites are keys of maps, and a large cluster is slow to hash. */
    @Override
    public int hashCode() {
        return head().name().hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ServerPlacement placement && placement.nodes.equals(nodes);
    }
}
