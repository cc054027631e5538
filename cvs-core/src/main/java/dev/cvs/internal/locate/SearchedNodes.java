package dev.cvs.internal.locate;

import dev.cvs.cluster.Node;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The nodes of a search, in order, and the rack of each that has one. */
record SearchedNodes(List<String> nodes, Map<String, String> racks) {
    static SearchedNodes of(List<Node> nodes) {
        Map<String, String> racks = new LinkedHashMap<>();
        nodes.forEach(node -> node.rack().ifPresent(rack -> racks.put(node.name(), rack)));
        return new SearchedNodes(Node.names(nodes), racks);
    }

    /** Empty for a node that has none. */
    String rack(String node) {
        return racks.getOrDefault(node, "");
    }

    boolean crossesRacks(Trial trial) {
        String first = rack(trial.nodes().get(0));
        return trial.nodes().stream().anyMatch(node -> !rack(node).equals(first));
    }

    List<String> inOrder(Collection<String> some) {
        return nodes.stream().filter(Set.copyOf(some)::contains).toList();
    }
}
