package dev.cvs.internal.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Picks nodes by name. A name that is not in the view is the caller's mistake, and never silently dropped. */
public final class NodeSelection {
    private NodeSelection() {}

    /** The named nodes, in the order of the names. */
    public static List<Node> select(List<Node> nodes, List<String> names) {
        checkArgument(!names.isEmpty(), "a view needs at least one node");
        checkArgument(Set.copyOf(names).size() == names.size(), "a node is named twice in %s", names);
        Map<String, Node> byName = Maps.uniqueIndex(among(nodes, Set.copyOf(names)), Node::name);
        return names.stream().map(name -> requireNonNull(byName.get(name))).toList();
    }

    /** The named nodes, in the order of the view. */
    public static List<Node> among(List<Node> nodes, Set<String> names) {
        List<Node> found =
                nodes.stream().filter(node -> names.contains(node.name())).toList();
        if (found.size() < names.size()) {
            String stranger = Sets.difference(names, Set.copyOf(Node.names(found)))
                    .iterator()
                    .next();
            throw new IllegalArgumentException(Suggestions.unknown("node", stranger, Node.names(nodes)));
        }
        return found;
    }
}
