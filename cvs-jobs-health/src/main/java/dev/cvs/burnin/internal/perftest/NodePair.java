package dev.cvs.burnin.internal.perftest;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Two nodes that run a test together. */
record NodePair(String client, String server) {
    /** A node in one role. A device may be slow only when it sends, so each role has to be proven on its own. */
    record End(String node, boolean serves) {
        NodePair with(String partner) {
            return serves ? new NodePair(partner, node) : new NodePair(node, partner);
        }

        End opposite(String partner) {
            return new End(partner, !serves);
        }

        static List<End> of(String node) {
            return List.of(new End(node, false), new End(node, true));
        }
    }

    List<End> ends() {
        return List.of(new End(client, false), new End(server, true));
    }

    List<String> nodes() {
        return List.of(client, server);
    }

    End across(End end) {
        return end.opposite(end.serves() ? client : server);
    }

    /** Rounds of disjoint pairs in which each node is the client of the next: two, or three for an odd number. */
    static List<List<NodePair>> ring(List<String> nodes) {
        int count = nodes.size();
        Map<Integer, List<NodePair>> rounds = new TreeMap<>();
        for (int index = 0; index < count && count > 1; index++) {
            int round = index == count - 1 && count % 2 == 1 ? 2 : index % 2;
            rounds.computeIfAbsent(round, key -> new ArrayList<>())
                    .add(new NodePair(nodes.get(index), nodes.get((index + 1) % count)));
        }
        return List.copyOf(rounds.values());
    }

    @Override
    public String toString() {
        return "from " + client + " to " + server;
    }
}
