package dev.cvs.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.cluster.JobView;
import java.util.List;
import java.util.Map;

/** The orchestrator that a job is given: its commands keep to the job's deadline, and its processes are followed. */
record SupervisedOrchestrator(Orchestrator delegate, Supervision supervision) implements JobView {

    @Override
    public List<ExecResult> exec(Command command) {
        Command limited = supervision.limited(command);
        return supervision.answered(delegate.exec(limited), node -> limited);
    }

    @Override
    public List<ExecResult> execEach(Map<String, Command> commands) {
        Map<String, Command> limited = ImmutableMap.copyOf(Maps.transformValues(commands, supervision::limited));
        return supervision.answered(delegate.execEach(limited), node -> requireNonNull(limited.get(node)));
    }

    @Override
    public ProcessGroup start(String name, Command command) {
        return supervision.follow(
                name,
                Node.names(nodes()),
                List.of(command),
                delegate.start(name, supervision.limitedDetached(command)));
    }

    @Override
    public ProcessGroup startEach(String name, Map<String, Command> commands) {
        Map<String, Command> limited =
                ImmutableMap.copyOf(Maps.transformValues(commands, supervision::limitedDetached));
        return supervision.follow(name, commands.keySet(), commands.values(), delegate.startEach(name, limited));
    }

    @Override
    public ProcessGroup startRanks(String name, Ranks ranks) {
        Ranks limited = Ranks.builder()
                .from(ranks)
                .command(supervision.limitedDetached(ranks.command()))
                .build();
        return supervision.follow(
                name, Node.names(nodes()), List.of(ranks.command()), delegate.startRanks(name, limited));
    }

    @Override
    public Endpoint reach(String node, int port) {
        supervision.noteWorkOfRunner();
        return delegate.reach(node, port);
    }

    @Override
    public Orchestrator on(List<String> nodes) {
        return new SupervisedOrchestrator(delegate.on(nodes), supervision);
    }

    @Override
    public Orchestrator host() {
        return new SupervisedOrchestrator(delegate.host(), supervision);
    }
}
