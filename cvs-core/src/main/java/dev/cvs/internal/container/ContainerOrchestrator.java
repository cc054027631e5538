package dev.cvs.internal.container;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Completion;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.RandomTokens;
import dev.cvs.internal.cluster.Mpirun;
import dev.cvs.internal.cluster.NodeSelection;
import dev.cvs.internal.cluster.TransportOrchestrator;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Runs everything in a container on each node of another orchestrator. An instance is a view, as that one's are. */
public final class ContainerOrchestrator implements Orchestrator {

    private final ContainerSet containers;
    private final Map<String, String> clusterEnv;
    /** The same nodes and job, bare. */
    private final Orchestrator hosts;

    private final ContainerJob job;
    private final Runnable onClose;

    private ContainerOrchestrator(
            ContainerSet containers,
            Map<String, String> clusterEnv,
            Orchestrator hosts,
            ContainerJob job,
            Runnable onClose) {
        this.containers = containers;
        this.clusterEnv = clusterEnv;
        this.hosts = hosts;
        this.job = job;
        this.onClose = onClose;
    }

    /** See {@link Orchestrator#inContainer}. Closing it removes the containers that it made, and then does the last step. */
    public static Orchestrator over(
            Orchestrator hosts, Container container, Map<String, String> clusterEnv, Runnable lastStep) {
        return over(hosts, new ContainerSet(hosts, container, RandomTokens.next()), clusterEnv, lastStep);
    }

    private static ContainerOrchestrator over(
            Orchestrator hosts, ContainerSet containers, Map<String, String> clusterEnv, Runnable lastStep) {
        ContainerJob own = new ContainerJob(
                containers, hosts, "cvs-" + RandomTokens.next(), List.of(clusterEnv, containers.container.env()));
        AtomicBoolean open = new AtomicBoolean(true);
        return new ContainerOrchestrator(containers, clusterEnv, hosts, own, () -> {
            // A second caller, such as a shutdown hook, waits for the first.
            synchronized (own) {
                if (open.getAndSet(false)) {
                    dismantle(own, containers, lastStep);
                }
            }
        });
    }

    private static void dismantle(ContainerJob own, ContainerSet containers, Runnable lastStep) {
        boolean interrupted = Thread.interrupted();
        try {
            own.cleanUp();
            containers
                    .remove()
                    .forEach(failure -> LoggerFactory.getLogger(ContainerOrchestrator.class)
                            .warn(
                                    "A container labelled dev.cvs.run={} may remain on {}: {}",
                                    containers.run,
                                    failure.node(),
                                    failure.explain()));
        } finally {
            lastStep.run();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** What its containers are labelled with. */
    public String token() {
        return containers.run;
    }

    /** A like orchestrator that uses the containers of that token, which an earlier runner made, and removes them. */
    public ContainerOrchestrator takingOver(String token) {
        ContainerSet earlier = new ContainerSet(hosts, containers.container, token);
        earlier.expectEverywhere();
        return over(hosts, earlier, clusterEnv, () -> {});
    }

    /** Removes them now instead of on closing, and returns the failures. */
    public List<ExecResult> removeContainers() {
        return containers.remove();
    }

    @Override
    public List<Node> nodes() {
        return hosts.nodes();
    }

    @Override
    public List<ExecResult> exec(Command command) {
        return execEach(Maps.toMap(Node.names(nodes()), node -> command));
    }

    @Override
    public List<ExecResult> execEach(Map<String, Command> commands) {
        return onEach(
                commands.keySet(),
                up -> job.outside.execEach(
                        wrap(up, commands, (containerExec, command) -> containerExec.wrap(command, job.env))));
    }

    @Override
    public ProcessGroup start(String name, Command command) {
        return startEach(name, Maps.toMap(Node.names(nodes()), node -> command));
    }

    @Override
    public ProcessGroup startEach(String name, Map<String, Command> commands) {
        List<String> names = Node.names(NodeSelection.among(nodes(), commands.keySet()));
        ProcessGroup started = job.outside.startEach(
                name,
                wrap(
                        withContainer(names),
                        commands,
                        (containerExec, command) -> containerExec.wrapDetached(command, job.env)));
        return new ProcessGroup() {
            @Override
            public List<ProcessStatus> poll() {
                return inOrder(names, started.poll(), Mpirun::notStarted);
            }

            @Override
            public void stop() {
                started.stop();
            }
        };
    }

    @Override
    public ProcessGroup startRanks(String name, Ranks ranks) {
        return nodes().stream()
                .flatMap(node -> Stream.ofNullable(job.access().failures().get(node.name())))
                .findFirst()
                .map(failure -> ProcessGroup.of(Mpirun.notStarted(failure)))
                .or(() -> startRanksByScheduler(name, ranks))
                .orElseGet(() -> job.peerLogins.start(this, containers.container, name, ranks, job.env));
    }

    /** As a site's own jobs do, each rank enters the image from a task of the scheduler's. That needs no sshd in the image. */
    private Optional<ProcessGroup> startRanksByScheduler(String name, Ranks ranks) {
        Map<String, ContainerExec> ways = job.access().containerExecs();
        List<String> names = Node.names(nodes());
        if (!(job.outside.on(names) instanceof TransportOrchestrator outside)
                || !names.stream()
                        .allMatch(node ->
                                requireNonNull(ways.get(node)).client().engine().runsAsChild())) {
            return Optional.empty();
        }
        String mpi = ranks.mpiDir()
                .map(dir -> Shell.path(Ranks.mpiHome(dir)))
                .map(home -> "export PATH=" + home + "/bin:$PATH LD_LIBRARY_PATH=" + home
                        + "/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\n")
                .orElse("");
        Command command = Command.builder()
                .from(ranks.command())
                .script(mpi + ranks.command().script())
                .build();
        return outside.startRanksByBackEnd(
                name, ranks, node -> requireNonNull(ways.get(node)).wrapRank(command, job.env));
    }

    @Override
    public Endpoint reach(String node, int port) {
        return hosts.reach(node, port);
    }

    @Override
    public List<ExecResult> upload(Path source, String destination) {
        return onEach(Node.names(nodes()), up -> new ContainerFiles(job, up).upload(source, destination));
    }

    @Override
    public List<ExecResult> download(String source, Path folder) {
        return onEach(Node.names(nodes()), up -> new ContainerFiles(job, up).download(source, folder));
    }

    @Override
    public Orchestrator on(List<String> names) {
        return new ContainerOrchestrator(containers, clusterEnv, hosts.on(names), job, () -> {});
    }

    @Override
    public Orchestrator host() {
        return hosts.on(Node.names(nodes()));
    }

    @Override
    public Orchestrator inContainer(Container container) {
        return hosts.inContainer(container);
    }

    /** The containers are brought up here, so that pulling an image does not use up the job's time. */
    @Override
    public Orchestrator forJob(String jobId, Map<String, String> env) {
        ContainerJob own = new ContainerJob(
                containers, hosts, jobId, List.of(clusterEnv, containers.container.env(), ImmutableMap.copyOf(env)));
        own.access();
        return new ContainerOrchestrator(containers, clusterEnv, hosts.forJob(jobId, env), own, () -> {});
    }

    @Override
    public List<ExecResult> cleanUp() {
        Map<String, ExecResult> worst = new LinkedHashMap<>();
        Stream.concat(job.cleanUp().stream(), hosts.cleanUp().stream())
                .forEach(result ->
                        worst.merge(result.node(), result, (first, second) -> first.succeeded() ? second : first));
        return List.copyOf(worst.values());
    }

    @Override
    public void close() {
        onClose.run();
    }

    private Map<String, Command> wrap(
            List<String> up, Map<String, Command> commands, BiFunction<ContainerExec, Command, Command> way) {
        return Maps.toMap(
                up,
                node -> way.apply(
                        requireNonNull(job.access().containerExecs().get(node)), requireNonNull(commands.get(node))));
    }

    /** Runs the operation on the nodes that have a container; each of the others answers with why it has none. */
    private List<ExecResult> onEach(Collection<String> targets, Function<List<String>, List<ExecResult>> operation) {
        List<String> names = Node.names(NodeSelection.among(nodes(), Set.copyOf(targets)));
        List<String> up = withContainer(names);
        return inOrder(names, up.isEmpty() ? List.of() : operation.apply(up), failure -> failure);
    }

    private List<String> withContainer(List<String> names) {
        return names.stream().filter(job.access().containerExecs()::containsKey).toList();
    }

    private <T extends Completion> List<T> inOrder(
            List<String> names, List<T> answers, Function<ExecResult, T> fromFailure) {
        Map<String, T> byNode = Maps.uniqueIndex(answers, Completion::node);
        return names.stream()
                .map(node -> Optional.ofNullable(byNode.get(node))
                        .orElseGet(() -> fromFailure.apply(
                                requireNonNull(job.access().failures().get(node)))))
                .toList();
    }
}
