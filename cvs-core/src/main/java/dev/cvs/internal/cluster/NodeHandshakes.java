package dev.cvs.internal.cluster;

import com.google.common.base.Splitter;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import dev.cvs.Shell;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Node;
import dev.cvs.internal.SecretMask;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.HostList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** What each node says of itself along with its first command: its secrets, and which machine it is. */
final class NodeHandshakes {
    private final Transport transport;
    private final SecretMask secrets;
    private final Map<String, String> machines = new HashMap<>();
    private final SetMultimap<String, String> namesOfMachine = LinkedHashMultimap.create();

    NodeHandshakes(Transport transport, SecretMask secrets) {
        this.transport = transport;
        this.secrets = secrets;
    }

    /** What the node must run before the command. The job's variables may move the home folder, and so its secret files. */
    synchronized String before(Node node, Command command, List<Map<String, String>> env) {
        String files = String.join(" ", Lists.transform(command.secretFiles(), Shell::path));
        String introduce = Bundled.withArguments(NodeScripts.INTRODUCE, files);
        return (machines.containsKey(node.name())
                        ? ""
                        : "eval " + Shell.quote(Bundled.withArguments(NodeScripts.INTRODUCE)) + "; ")
                + (files.isEmpty() ? "" : "(" + NodeScripts.withVariables(env, Command.of(introduce)) + "); ");
    }

    /** Takes in what the nodes said. Neither of two names for one machine counts, since it is not known which is wrong. */
    synchronized List<ScriptReply> heard(List<Node> nodes, List<ScriptReply> replies) {
        IntStream.range(0, nodes.size()).forEach(index -> hear(nodes.get(index), replies.get(index)));
        return replies.stream().map(this::unlessTwin).toList();
    }

    private void hear(Node node, ScriptReply reply) {
        for (String entry : Splitter.on('\0').split(reply.preamble().text())) {
            int sign = entry.indexOf('=');
            String name = entry.substring(0, Math.max(0, sign));
            String value = entry.substring(sign + 1);
            if (name.equals("cvs-machine")) {
                machines.put(node.name(), value);
                if (!transport.mayShareMachine(node)) {
                    namesOfMachine.put(value, node.name());
                }
            } else if (sign > 0) {
                secrets.learn(Map.of(name.equals("cvs-secret") ? "HF_TOKEN" : name, value));
            }
        }
    }

    private ScriptReply unlessTwin(ScriptReply reply) {
        Set<String> names = namesOfMachine.get(machines.getOrDefault(reply.node(), ""));
        return names.size() > 1 && names.contains(reply.node())
                ? reply.refused(HostList.fold(names) + " are the same machine; check their addresses")
                : reply;
    }
}
