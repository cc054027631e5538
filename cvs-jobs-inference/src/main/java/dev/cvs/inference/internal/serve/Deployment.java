package dev.cvs.inference.internal.serve;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.State;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.internal.plan.Address;
import dev.cvs.inference.internal.plan.JobShell;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRole;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.job.JobContext;
import dev.cvs.result.Finding;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** The servers that were started together. One process group serves all placements, so a poll is one round trip for a role. */
final class Deployment {
    private static final int SECONDS_TO_FREE_PORTS = 30;

    private record Group(String name, ProcessGroup processes, Map<String, ServerProcess> ranks) {}

    private final JobContext context;
    private final InferenceConfig config;
    private final int number;
    private final List<Server> servers;
    private final List<Group> groups = new ArrayList<>();

    /** The number counts the job's deployments from 1. */
    Deployment(JobContext context, InferenceConfig config, int number, List<Server> servers) {
        this.context = context;
        this.config = config;
        this.number = number;
        this.servers = new ArrayList<>(servers);
    }

    List<Server> servers() {
        return Collections.unmodifiableList(servers);
    }

    List<Server> sound() {
        return servers.stream().filter(Server::sound).toList();
    }

    /** The name of one of its processes, which no other deployment of the job has. */
    String name(String process) {
        return number == 1 ? process : process + "-" + number;
    }

    /** A stranger at a server's port would answer in its place. */
    void requireFreePorts() {
        checkPorts(
                servers,
                0,
                (server, result) -> result.obstacle()
                        .map(finding -> result.state() == State.EXITED
                                ? Finding.error("port-in-use", finding.message())
                                        .on(result.node())
                                : finding)
                        .ifPresent(finding -> server.lose(ServerFault.certain(finding))));
    }

    void start(int wave) {
        Map<String, Map<String, Command>> commands = new LinkedHashMap<>();
        Map<String, Map<String, ServerProcess>> ranks = new HashMap<>();
        for (Server server : sound()) {
            for (ServerRole role : server.layout.waves().get(wave)) {
                role.scripts().forEach((node, script) -> {
                    commands.computeIfAbsent(role.name(), name -> new LinkedHashMap<>())
                            .put(node, command(script));
                    ranks.computeIfAbsent(role.name(), name -> new HashMap<>()).put(node, server.add(role, node));
                });
            }
        }
        commands.forEach((role, each) -> groups.add(new Group(
                name(role), context.orchestrator().startEach(name(role), each), requireNonNull(ranks.get(role)))));
    }

    /** Looks at every rank's process and log. */
    void watch() {
        for (Group group : groups) {
            group.processes()
                    .poll()
                    .forEach(status ->
                            requireNonNull(group.ranks().get(status.node())).observe(status));
        }
        Instant now = context.clock().now();
        servers.forEach(server -> server.assess(now));
    }

    /** Stops those of its servers, with the roles in reverse order, and reports each port that does not become free. */
    void retire(List<Server> leaving, BiConsumer<ServerPlacement, Finding> findings) {
        List<Server> started = servers.stream()
                .filter(server -> leaving.contains(server) && !server.ranks().isEmpty())
                .toList();
        servers.removeAll(leaving);
        Set<String> nodes = started.stream()
                .flatMap(server -> server.ranks().stream())
                .map(rank -> rank.node)
                .collect(toCollection(TreeSet::new));
        if (nodes.isEmpty()) {
            return;
        }
        context.orchestrator().execEach(Maps.toMap(nodes, node -> Command.probe(": >" + stopFlag())));
        Lists.reverse(groups)
                .forEach(group ->
                        stop(group, Sets.intersection(nodes, group.ranks().keySet())));
        checkPorts(started, SECONDS_TO_FREE_PORTS, (server, result) -> {
            if (result.exitCode().orElse(0) != 0) {
                String message = result.lastError().orElse(result.describe()) + " after the server was stopped";
                findings.accept(
                        server.placement, Finding.error("cleanup", message).on(result.node()));
            }
        });
    }

    private void stop(Group group, Set<String> nodes) {
        if (servers.isEmpty() || nodes.size() == group.ranks().size()) {
            group.processes().stop();
        } else if (!nodes.isEmpty()) {
            // Starting a name again attaches to its processes, which gives a group of just these nodes.
            context.orchestrator()
                    .startEach(group.name(), Maps.toMap(nodes, node -> Command.of("true")))
                    .stop();
        }
    }

    /** While a server is being stopped, a rank may fail because its peer went first. That is no fault of its node. */
    private Command command(String script) {
        return JobShell.command(
                config, "(eval " + Shell.quote(script) + ")\ncode=$?\n[ -e " + stopFlag() + " ] || exit \"$code\"");
    }

    private String stopFlag() {
        return "\"$CVS_WORK_DIR\"/" + name("stopping");
    }

    private void checkPorts(List<Server> chosen, int seconds, BiConsumer<Server, ExecResult> results) {
        Map<String, String> ports = new LinkedHashMap<>();
        Map<String, Server> owners = new HashMap<>();
        for (Server server : chosen) {
            for (Address address : server.layout.ports()) {
                ports.merge(address.node(), address.port(), (earlier, later) -> earlier + " " + later);
                owners.put(address.node(), server);
            }
        }
        if (!ports.isEmpty()) {
            String check = Bundled.text(Deployment.class, "ports.sh") + "await_free " + seconds + " ";
            context.orchestrator()
                    .execEach(Maps.transformValues(ports, each -> Command.of(check + each)))
                    .forEach(result -> results.accept(requireNonNull(owners.get(result.node())), result));
        }
    }
}
