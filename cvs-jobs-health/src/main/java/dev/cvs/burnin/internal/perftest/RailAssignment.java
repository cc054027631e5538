package dev.cvs.burnin.internal.perftest;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says which port of each node is on which rail. A rail is named after its device on most nodes. */
final class RailAssignment {
    private final List<NodeAdapters> nodes;
    private final List<String> names;
    private final Map<String, Map<String, NodeAdapters.Port>> byNode = new LinkedHashMap<>();
    private final List<Finding> findings = new ArrayList<>();

    /** With no devices asked for, each port that is active on any node is on a rail. */
    RailAssignment(List<NodeAdapters> nodes, List<String> asked) {
        this.nodes = nodes;
        names = asked.isEmpty()
                ? discover()
                : asked.stream()
                        .map(name -> name.replaceFirst(":1$", ""))
                        .distinct()
                        .toList();
        nodes.forEach(node -> assign(node, asked.isEmpty()));
        if (asked.isEmpty()) {
            warnOfIdlePorts();
        }
    }

    List<String> names() {
        return names;
    }

    /** The nodes that are on any rail. */
    List<String> nodes() {
        return List.copyOf(byNode.keySet());
    }

    /** A node's working ports, by rail. */
    Map<String, NodeAdapters.Port> of(String node) {
        return byNode.getOrDefault(node, Map.of());
    }

    /** The ports that are missing, down or left out. */
    List<Finding> findings() {
        return findings;
    }

    /** The most usual layout gives the rails their names. */
    private List<String> discover() {
        Multiset<List<String>> layouts = LinkedHashMultiset.create(Lists.transform(nodes, NodeAdapters::active));
        Set<String> rails = new LinkedHashSet<>(Collections.max(
                layouts.elementSet(),
                Comparator.<List<String>>comparingInt(layout -> layout.isEmpty() ? 0 : layouts.count(layout))
                        .thenComparing(List::size)));
        for (NodeAdapters node : nodes) {
            Collection<NodeAdapters.Port> placed = place(node, rails, true).values();
            node.ports().values().stream()
                    .filter(port -> port.active() && !placed.contains(port))
                    .forEach(port -> rails.add(port.name()));
        }
        return List.copyOf(rails);
    }

    /** The node's port on each rail on which it has one. Another kernel or slot gives the same card another name. */
    private Map<String, NodeAdapters.Port> place(NodeAdapters node, Collection<String> rails, boolean mayBeRenamed) {
        List<String> spare = new ArrayList<>(mayBeRenamed ? node.active() : List.of());
        spare.removeAll(rails);
        Map<String, NodeAdapters.Port> placed = new LinkedHashMap<>();
        for (String rail : rails) {
            String name = node.ports().containsKey(rail)
                    ? rail
                    : spare.stream()
                            .filter(other -> neverTogether(rail, other))
                            .findFirst()
                            .orElse(rail);
            spare.remove(name);
            Optional.ofNullable(node.ports().get(name)).ifPresent(port -> placed.put(rail, port));
        }
        return placed;
    }

    /** Two names that one node has side by side are two cards. */
    private boolean neverTogether(String one, String other) {
        return nodes.stream()
                .noneMatch(node -> node.ports().containsKey(one) && node.ports().containsKey(other));
    }

    private long activeOn(String name) {
        return nodes.stream().filter(node -> node.active().contains(name)).count();
    }

    private void assign(NodeAdapters node, boolean discovered) {
        Map<String, NodeAdapters.Port> placed = place(node, names, discovered);
        Map<String, NodeAdapters.Port> own = new LinkedHashMap<>();
        for (String rail : names) {
            NodeAdapters.Port port = placed.get(rail);
            if (port != null && port.active() && node.unfit().containsKey(port.name())) {
                findings.add(Finding.error(
                                "not-run", port.name() + " " + node.unfit().get(port.name()))
                        .on(node.node())
                        .labelled(Map.of(Measurement.DEVICE, port.name())));
            } else if (port != null && port.active()) {
                own.put(rail, port);
            } else {
                String problem = rail + (port == null ? " does not exist" : " is " + port.state());
                findings.add(
                        down(rail, problem, discovered).on(node.node()).labelled(Map.of(Measurement.DEVICE, rail)));
            }
        }
        if (names.isEmpty()) {
            findings.add(Finding.error("rail-down", "no RDMA port is active").on(node.node()));
        }
        if (!own.isEmpty()) {
            byNode.put(node.node(), own);
        }
    }

    /** What most nodes lack may be a switch's fault, or no rail at all. */
    private Finding down(String rail, String problem, boolean discovered) {
        long active = activeOn(rail);
        if (active == 0) {
            return Finding.error("rail-down", problem + "; it is listed in devices, and is active on no node");
        }
        String message = problem + ", and is active on " + active + " of " + nodes.size() + " nodes";
        return discovered && 2 * active < nodes.size()
                ? Finding.error("rail-down", message + "; if it is no rail, list the rails in devices")
                : Finding.fail("rail-down", message);
    }

    private void warnOfIdlePorts() {
        nodes.stream()
                .flatMap(node -> node.ports().keySet().stream())
                .distinct()
                .filter(name -> activeOn(name) == 0)
                .forEach(name -> findings.add(Finding.warning("not-tested", name + " is active on no node")
                        .labelled(Map.of(Measurement.DEVICE, name))));
    }
}
