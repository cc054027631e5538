package dev.cvs.internal.container;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** One container on each node, for one run: brings them up when they are first needed, and removes those it made. */
final class ContainerSet {

    private static final Duration REMOVE_TIMEOUT = Duration.ofMinutes(5);

    final Container container;

    /** Labels the containers. */
    final String run;

    private final ContainerStartScript scripts;
    /** A job of its own, so that no job's cleanup touches it. */
    private final Orchestrator keeper;
    /** For each node that may hold a container, the ways in which its engine may have been run. */
    private final Map<String, List<EngineClient>> clients = new ConcurrentHashMap<>();

    /** One for each node, so that jobs on different nodes do not wait for each other. */
    private final Map<String, Lock> locks;

    /** Where the containers stand: each node has either a way into its container or the result that says why not. */
    record Access(Map<String, ContainerExec> containerExecs, Map<String, ExecResult> failures) {}

    ContainerSet(Orchestrator hosts, Container container, String run) {
        this.run = run;
        this.container = container;
        scripts = new ContainerStartScript(container);
        keeper = hosts.forJob("containers-" + run, Map.of());
        locks = Maps.toMap(Node.names(hosts.nodes()), node -> new ReentrantLock());
    }

    /** Each job asks anew, so a container that has died, or a node that has come back, is brought up again. */
    Access bringUp(List<String> nodes) {
        List<Lock> held = lock(nodes);
        try {
            return bringUpLocked(nodes);
        } finally {
            held.forEach(Lock::unlock);
        }
    }

    /** For containers that another runner made: any node may have one, by any engine. */
    void expectEverywhere() {
        locks.keySet().forEach(node -> clients.put(node, EngineClient.candidates(container)));
    }

    /** Returns the failures. */
    List<ExecResult> remove() {
        List<Lock> held = lock(locks.keySet());
        try {
            return removeLocked();
        } finally {
            held.forEach(Lock::unlock);
        }
    }

    /** Every caller takes them in the same order, which rules out a deadlock. */
    private List<Lock> lock(Collection<String> nodes) {
        List<Lock> wanted = nodes.stream()
                .sorted()
                .map(node -> requireNonNull(locks.get(node)))
                .toList();
        wanted.forEach(Lock::lock);
        return wanted;
    }

    private Access bringUpLocked(List<String> nodes) {
        Set<String> known = nodes.stream().filter(clients::containsKey).collect(toSet());
        nodes.forEach(node -> clients.putIfAbsent(node, EngineClient.candidates(container)));
        Access access = new Access(new HashMap<>(), new HashMap<>());
        for (ExecResult result : keeper.execEach(Maps.toMap(
                nodes, node -> Command.of(scripts.bringUp(run, node)).withTimeout(container.startTimeout())))) {
            String node = result.node();
            if (result.succeeded()) {
                ContainerExec containerExec = ContainerExec.parse(result.stdout());
                access.containerExecs().put(node, containerExec);
                clients.put(node, List.of(containerExec.client()));
            } else if (result.state() == State.UNREACHABLE) {
                access.failures().put(node, result);
                if (!result.sent() && !known.contains(node)) {
                    clients.remove(node);
                }
            } else {
                String why = result.state() == State.EXITED
                        ? result.lastError().orElse(result.describe())
                        : "starting it " + result.describe();
                access.failures().put(node, ExecResult.broken(node, "no container: " + why));
            }
        }
        return access;
    }

    private List<ExecResult> removeLocked() {
        List<ExecResult> failures = new ArrayList<>();
        if (container.lifetime() == Container.Lifetime.PER_RUN) {
            Map<String, Command> removals = new HashMap<>();
            clients.forEach((node, known) -> removals.put(
                    node, Command.of(scripts.removal(run, node, known)).withTimeout(REMOVE_TIMEOUT)));
            keeper.execEach(removals).stream()
                    .filter(result -> !result.succeeded())
                    .forEach(failures::add);
        }
        clients.clear();
        keeper.cleanUp();
        return failures;
    }
}
