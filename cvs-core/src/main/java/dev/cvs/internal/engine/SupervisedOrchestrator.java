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
import dev.cvs.internal.cluster.OrchestratorDecorator;
import java.util.List;
import java.util.Map;

/** The orchestrator that a job is given: its commands keep to the job's deadline, and its processes are followed. */
record SupervisedOrchestrator(Orchestrator delegate, JobSupervisor supervisor) implements OrchestratorDecorator {

    @Override
    public List<ExecResult> exec(Command command) {
        Command limited = supervisor.limited(command);
        return supervisor.answered(delegate.exec(limited), node -> limited);
    }

    @Override
    public List<ExecResult> execEach(Map<String, Command> commands) {
        Map<String, Command> limited = ImmutableMap.copyOf(Maps.transformValues(commands, supervisor::limited));
        return supervisor.answered(delegate.execEach(limited), node -> requireNonNull(limited.get(node)));
    }

    @Override
    public ProcessGroup start(String name, Command command) {
        return supervisor.follow(
                name, Node.names(nodes()), List.of(command), delegate.start(name, supervisor.limitedDetached(command)));
    }

    @Override
    public ProcessGroup startEach(String name, Map<String, Command> commands) {
        Map<String, Command> limited = ImmutableMap.copyOf(Maps.transformValues(commands, supervisor::limitedDetached));
        return supervisor.follow(name, commands.keySet(), commands.values(), delegate.startEach(name, limited));
    }

    @Override
    public ProcessGroup startRanks(String name, Ranks ranks) {
        Ranks limited = Ranks.builder()
                .from(ranks)
                .command(supervisor.limitedDetached(ranks.command()))
                .build();
        return supervisor.follow(
                name, Node.names(nodes()), List.of(ranks.command()), delegate.startRanks(name, limited));
    }

    @Override
    public Endpoint reach(String node, int port) {
        supervisor.noteWorkOfRunner();
        return delegate.reach(node, port);
    }

    @Override
    public Orchestrator on(List<String> nodes) {
        return new SupervisedOrchestrator(delegate.on(nodes), supervisor);
    }

    @Override
    public Orchestrator host() {
        return new SupervisedOrchestrator(delegate.host(), supervisor);
    }
}
