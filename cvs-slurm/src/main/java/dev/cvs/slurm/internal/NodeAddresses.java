package dev.cvs.slurm.internal;

import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.HostList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Slurm's name for a node need not be one that resolves, so its address comes from Slurm too. */
final class NodeAddresses {

    private static final Pattern LINE = Pattern.compile("(\\S+) (\\w[\\w.:-]*)");

    private NodeAddresses() {}

    /** The nodes, with Slurm's address for each that has none of its own. If Slurm does not say, the name serves. */
    static List<Node> fillIn(List<Node> nodes, Srun srun) {
        Map<String, String> addresses = ask(Node.names(nodes), srun);
        return nodes.stream()
                .map(node -> {
                    String address = addresses.getOrDefault(node.name(), node.name());
                    UnaryOperator<String> unlessGiven = own -> own.equals(node.name()) ? address : own;
                    return Node.builder()
                            .from(node)
                            .address(unlessGiven.apply(node.address()))
                            .peerAddress(unlessGiven.apply(node.peerAddress()))
                            .build();
                })
                .toList();
    }

    private static Map<String, String> ask(List<String> names, Srun srun) {
        Map<String, String> addresses = new HashMap<>();
        srun.ask("sinfo", "--noheader", "--Node", "--all", "--format=%N %o", "--nodes=" + HostList.fold(names)).stream()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> addresses.put(line.group(1), line.group(2)));
        return addresses;
    }
}
