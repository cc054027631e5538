package dev.cvs.internal.container;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.cluster.NodeScripts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One job's use of the containers: its variables, its ways in, and what it must clean up. */
final class ContainerJob {
    /** A shell word for the container's own folder that holds the job's SSH keys. */
    static final String KEY_FOLDER = "/tmp/cvs-ssh-\"$CVS_JOB_ID-$CVS_NODE_RANK\"";

    /** The job on the hosts without its variables, which are meant for the inside and could upset the engine. */
    final Orchestrator outside;

    final List<Map<String, String>> env;
    final PeerLogins peerLogins = new PeerLogins();

    private final Supplier<ContainerSet.Access> access;
    private volatile boolean entered;

    ContainerJob(ContainerSet containers, Orchestrator hosts, String id, List<Map<String, String>> env) {
        this.env = env;
        outside = hosts.forJob(id, Map.of());
        access = Suppliers.memoize(() -> containers.bringUp(Node.names(hosts.nodes())));
    }

    ContainerSet.Access access() {
        ContainerSet.Access known = access.get();
        entered = true;
        return known;
    }

    /** Ends the job's processes inside and removes its files from there, since they may belong to another user. */
    List<ExecResult> cleanUp() {
        if (!entered) {
            return List.of();
        }

        // It carries no marker, so it cannot meet itself.
        String inside = NodeScripts.SWEEP + """
                cvs_sweep "CVS_JOB_ID=$JOB" 5 || exit
                shopt -s dotglob
                if [ "$SHARING" = shared ]; then rm -rf "$WORK"/*; else rm -rf "${WORK%/work}"; rmdir "${WORK%/*/work}" 2>/dev/null; fi
                rm -rf "$KEYS"
                """;
        Map<String, Command> commands = Maps.transformValues(
                access.get().containerExecs(),
                exec -> Command.of(exec.functions() + "clean_inside " + KEY_FOLDER)
                        .withStdin(NodeScripts.loaderInput(inside, ""))
                        .withTimeout(Duration.ofMinutes(2)));
        List<ExecResult> results = Stream.concat(outside.execEach(commands).stream(), outside.cleanUp().stream())
                .toList();
        // Only now, so that a cleanup that was interrupted can be made again.
        entered = false;
        return results;
    }
}
