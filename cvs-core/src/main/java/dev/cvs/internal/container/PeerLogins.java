package dev.cvs.internal.container;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.cluster.Mpirun;
import dev.cvs.internal.cluster.SetupFailures;
import dev.cvs.internal.shared.Bundled;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Lets mpirun in the head's container reach the other containers. Each gets an sshd on a free port that accepts one key,
 * made for this job, so the user's own keys are never mounted or copied.
 */
final class PeerLogins {
    private static final String SSHD = Bundled.script(PeerLogins.class, "sshd.sh");
    private static final String HOST_ALIAS = "cvs-container";
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final String MAKE_KEYS = "umask 077; dir=" + ContainerJob.KEY_FOLDER
            + "; { [ -O \"$dir\" ] || mkdir \"$dir\"; } && cd \"$dir\" && rm -f id id.pub host host.pub"
            + " && ssh-keygen -q -t ed25519 -N '' -f id && ssh-keygen -q -t ed25519 -N '' -f host"
            + " && echo " + HOST_ALIAS + " \"$(cat host.pub)\" >known_hosts && cat id.pub host";

    /** The head whose container holds the private key, and what every sshd needs. */
    private record Keys(String head, String forServers) {}

    private Optional<Keys> keys = Optional.empty();
    /** For each node with a running sshd, its port and login name. */
    private final Map<String, List<String>> servers = new HashMap<>();

    synchronized ProcessGroup start(
            Orchestrator view, Container container, String name, Ranks ranks, List<Map<String, String>> env) {
        boolean oneHost =
                view.nodes().stream().map(Node::peerAddress).distinct().count() == 1;
        Optional<ExecResult> obstacle = oneHost ? Optional.empty() : serve(view, container);
        return obstacle.map(cause -> ProcessGroup.of(Mpirun.notStarted(cause)))
                .orElseGet(() -> new Mpirun(view, env, node -> oneHost ? "false" : sshTo(node)).start(name, ranks));
    }

    private Optional<ExecResult> serve(Orchestrator view, Container container) {
        String head = view.nodes().get(0).name();
        if (!container.network().equals("host")) {
            return Optional.of(ExecResult.broken(head, "MPI between containers needs network: host"));
        }
        if (keys.isEmpty()) {
            ExecResult made = SetupFailures.judged(
                    view.execEach(Map.of(head, Command.of(MAKE_KEYS).withTimeout(TIMEOUT)))
                            .get(0),
                    "making a key for MPI");
            if (!made.succeeded()) {
                return Optional.of(made);
            }
            keys = Optional.of(new Keys(head, made.stdout()));
        }
        if (!keys.get().head().equals(head)) {
            return Optional.of(ExecResult.broken(
                    head,
                    "all MPI programs of a job in containers must have the same head, "
                            + keys.get().head()));
        }
        Command sshd = Command.of(Bundled.withArguments(SSHD, ContainerJob.KEY_FOLDER))
                .withStdin(keys.get().forServers())
                .withTimeout(TIMEOUT);
        List<String> waiting = Node.names(view.nodes()).stream()
                .filter(node -> !servers.containsKey(node))
                .toList();
        List<ExecResult> results = view.execEach(Maps.toMap(waiting, node -> sshd));
        results.stream()
                .filter(ExecResult::succeeded)
                .forEach(result -> servers.put(
                        result.node(),
                        Splitter.on(' ').splitToList(result.stdout().strip())));
        return results.stream()
                .filter(result -> !result.succeeded())
                .findFirst()
                .map(result -> SetupFailures.judged(result, "starting sshd for MPI"));
    }

    private String sshTo(Node node) {
        List<String> server = requireNonNull(servers.get(node.name()));
        return "ssh -x -F /dev/null -o BatchMode=yes -o ConnectTimeout=30 -o IdentitiesOnly=yes -o HostKeyAlias="
                + HOST_ALIAS
                + " -o UserKnownHostsFile=" + ContainerJob.KEY_FOLDER + "/known_hosts -i " + ContainerJob.KEY_FOLDER
                + "/id "
                + Shell.join(List.of("-p", server.get(0), "-l", server.get(1), node.peerAddress()));
    }
}
