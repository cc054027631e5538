package dev.cvs.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import dev.cvs.cluster.State;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Simulation;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A cluster that runs nothing. Commands get the replies that a test has scripted, in virtual time; one that has no reply
 * fails the test with an {@link AssertionError} that shows it. A whole job can be scripted instead, as a {@link FakeJob}.
 *
 * <pre>{@code
 * FakeOrchestrator cluster = FakeOrchestrator.of("n[1-4]")
 *         .reply("./bench", FakeReply.printing("took 1.5 s\n"))
 *         .replyOn("n3", "./bench", FakeReply.ok().hang());
 * RunResult result = cluster.runner().run(suite);
 * }</pre>
 */
public final class FakeOrchestrator implements Orchestrator, Simulation {
    final FakeCluster cluster;
    private final List<Node> nodes;
    private final FakeScope scope;
    private final boolean isView;

    private FakeOrchestrator(FakeCluster cluster, List<Node> nodes, FakeScope scope) {
        this(cluster, nodes, scope, true);
    }

    private FakeOrchestrator(FakeCluster cluster, List<Node> nodes, FakeScope scope, boolean isView) {
        this.isView = isView;
        this.cluster = cluster;
        this.nodes = List.copyOf(nodes);
        this.scope = scope;
    }

    /** A fake with the nodes of a host list. */
    public static FakeOrchestrator of(String hostList) {
        return of(Node.list(hostList));
    }

    /** A fake with these nodes. */
    public static FakeOrchestrator of(List<Node> nodes) {
        checkArgument(!nodes.isEmpty(), "a cluster needs at least one node");
        return new FakeOrchestrator(
                new FakeCluster(), nodes, new FakeScope("", Node.names(nodes), Map.of(), Optional.empty()), false);
    }

    /** Answers every command whose script contains the text. A later rule comes before an earlier one. */
    @CanIgnoreReturnValue
    public FakeOrchestrator reply(String scriptPart, FakeReply reply) {
        return reply(command -> command.script().contains(scriptPart), command -> reply);
    }

    /** Answers the commands that meet the condition with a reply made for each. */
    @CanIgnoreReturnValue
    public FakeOrchestrator reply(Predicate<FakeCommand> condition, Function<FakeCommand, FakeReply> reply) {
        cluster.addRule(condition, reply);
        return this;
    }

    /** Like {@link #reply(String, FakeReply)}, on the nodes of a host list only. */
    @CanIgnoreReturnValue
    public FakeOrchestrator replyOn(String hostList, String scriptPart, FakeReply reply) {
        List<String> names = Node.names(select(HostList.expand(hostList)));
        return reply(
                command -> names.contains(command.node()) && command.script().contains(scriptPart), command -> reply);
    }

    /** Has the jobs of this name, or else of this type, find what the fake job says. They run no command. */
    @CanIgnoreReturnValue
    public FakeOrchestrator job(String nameOrType, FakeJob job) {
        select(job.nodes());
        cluster.jobs.put(nameOrType, job);
        return this;
    }

    /**
     * Answers all that a training job asks before its launch, as nodes with so many GPUs would, and has the training itself give
     * this reply on every node of this view. With it, a test of your own framework needs only that framework's lines.
     */
    @CanIgnoreReturnValue
    public FakeOrchestrator training(int gpusPerNode, FakeReply run) {
        // There is an answer for each number of files that a framework may look for.
        String survey = IntStream.range(0, 4)
                .mapToObj(files -> "cvs-training " + "0 ".repeat(files) + gpusPerNode + "\n")
                .collect(joining());
        String own = HostList.fold(Node.names(nodes));
        return reply("node_home=", FakeReply.ok())
                .reply("/proc/net/tcp", FakeReply.ok())
                .reply("bash cache_dir.sh", FakeReply.ok())
                .replyOn(own, "bash check.sh", FakeReply.printing(survey))
                .replyOn(own, "exec bash \"$CVS_WORK_DIR\"/main.sh", run);
    }

    /** For the engine: what runs in the place of a job that {@link #job} has scripted. */
    @Override
    public Optional<TrainingJob> standIn(JobSpec job, JobContext context) {
        return Optional.ofNullable(cluster.jobs.getOrDefault(job.name(), cluster.jobs.get(job.type())))
                .map(script -> new StandInJob(script, job, context, cluster::isCutOff));
    }

    /** Makes the nodes of a host list unreachable, from this long after now. */
    @CanIgnoreReturnValue
    public FakeOrchestrator cutOff(String hostList, Duration after) {
        select(HostList.expand(hostList))
                .forEach(node ->
                        cluster.cutOffAt.put(node.name(), cluster.clock.now().plus(after)));
        return this;
    }

    /** The clock by which the replies unfold. */
    @Override
    public VirtualClock clock() {
        return cluster.clock;
    }

    /** Short for {@link SuiteRunner#on}, which keeps the fake's time and runs only the watchers that a job lists. */
    public SuiteRunner runner() {
        return SuiteRunner.on(this);
    }

    /** Every command that was run or started, in order. An MPI program counts once, on the head. */
    public List<FakeCommand> commands() {
        return List.copyOf(cluster.commands);
    }

    /** The commands of the detached processes that have not ended, on the nodes that are not cut off. */
    public List<FakeCommand> running() {
        return cluster.running().stream()
                .map(process -> process.command)
                .filter(command -> !cluster.isCutOff(command.node()))
                .toList();
    }

    /** The text of a file that was uploaded to the node or written by a reply. */
    public Optional<String> file(String node, String path) {
        return cluster.files.read(node, scope.resolve(path)).map(content -> new String(content, UTF_8));
    }

    @Override
    public List<Node> nodes() {
        return nodes;
    }

    @Override
    public List<ExecResult> exec(Command command) {
        return execEach(Maps.toMap(Node.names(nodes), node -> command));
    }

    @Override
    public List<ExecResult> execEach(Map<String, Command> commands) {
        List<ExecResult> results = onEach(FakeStep.Kind.EXEC, commands.keySet(), node -> {
            Command command = requireNonNull(commands.get(node));
            return cluster.replyTo(scope.asked(node, command), scope).resultOf(node, command);
        });
        results.stream()
                .map(ExecResult::duration)
                .max(Comparator.naturalOrder())
                .ifPresent(cluster.clock::advance);
        return results;
    }

    @Override
    public ProcessGroup start(String name, Command command) {
        return startEach(name, Maps.toMap(Node.names(nodes), node -> command));
    }

    @Override
    public ProcessGroup startEach(String name, Map<String, Command> commands) {
        checkArgument(
                name.matches("\\w[\\w.-]*"), "process name '%s' may hold only letters, digits, '_', '.' and '-'", name);
        if (cluster.closed) {
            return ProcessGroup.of(inOrder(commands.keySet()).stream()
                    .map(node -> ProcessStatus.builder()
                            .node(node)
                            .state(State.BROKEN)
                            .problem(FakeCluster.CLOSED)
                            .build())
                    .toArray(ProcessStatus[]::new));
        }
        FakeStep start = cluster.begin(FakeStep.Kind.START, inOrder(commands.keySet()));
        return new FakeGroup(
                cluster,
                start,
                Maps.toMap(
                        Sets.filter(start.nodes(), node -> !cluster.isCutOff(node)),
                        node -> cluster.start(scope, node, name, requireNonNull(commands.get(node)))));
    }

    @Override
    public ProcessGroup startRanks(String name, Ranks ranks) {
        String reporter = Node.names(nodes).stream()
                .filter(cluster::isCutOff)
                .findFirst()
                .orElse(nodes.get(0).name());
        return startEach(name, Map.of(reporter, ranks.command()));
    }

    /** Every port is on the runner's loopback, where a test can put a server of its own. */
    @Override
    public Endpoint reach(String node, int port) {
        select(List.of(node));
        return new Endpoint("127.0.0.1", port, false);
    }

    @Override
    public List<ExecResult> upload(Path source, String destination) {
        return transfer(node -> cluster.files.upload(node, source, scope.resolve(destination)));
    }

    @Override
    public List<ExecResult> download(String source, Path folder) {
        return transfer(node -> cluster.files.download(node, scope.resolve(source), folder));
    }

    @Override
    public FakeOrchestrator on(List<String> names) {
        checkArgument(!names.isEmpty(), "a view needs at least one node");
        return new FakeOrchestrator(cluster, select(names), scope);
    }

    @Override
    public FakeOrchestrator host() {
        return new FakeOrchestrator(cluster, nodes, scope.within(Optional.empty()));
    }

    /** Nothing is started; each {@link FakeCommand} says in which container it would have run. */
    @Override
    public FakeOrchestrator inContainer(Container container) {
        return new FakeOrchestrator(cluster, nodes, scope.within(Optional.of(container)));
    }

    @Override
    public FakeOrchestrator forJob(String jobId, Map<String, String> env) {
        return new FakeOrchestrator(
                cluster, nodes, new FakeScope(jobId, Node.names(nodes), ImmutableMap.copyOf(env), scope.container()));
    }

    @Override
    public List<ExecResult> cleanUp() {
        List<String> reachable =
                scope.nodes().stream().filter(node -> !cluster.isCutOff(node)).toList();
        for (String node : reachable) {
            cluster.endJob(scope.jobId(), node);
            cluster.files.removeFolder(node, scope.workFolder());
        }
        return reachable.stream().map(node -> ExecResult.ok(node, "")).toList();
    }

    /** Later commands are refused, as on a real cluster. No process is ended, so that a test can ask what was left {@link #running}. */
    @Override
    public void close() {
        if (!isView) {
            cluster.closed = true;
        }
    }

    private List<ExecResult> transfer(Function<String, ExecResult> copy) {
        return onEach(
                FakeStep.Kind.TRANSFER,
                Node.names(nodes),
                node -> cluster.diskFull ? ExecResult.broken(node, "no space left on device") : copy.apply(node));
    }

    private List<ExecResult> onEach(
            FakeStep.Kind kind, Collection<String> names, Function<String, ExecResult> operation) {
        if (cluster.closed) {
            return inOrder(names).stream()
                    .map(node -> ExecResult.broken(node, FakeCluster.CLOSED))
                    .toList();
        }
        return cluster.begin(kind, inOrder(names)).nodes().stream()
                .map(node -> cluster.isCutOff(node)
                        ? ExecResult.unreachable(node, FakeCluster.CUT_OFF)
                        : operation.apply(node))
                .toList();
    }

    private List<String> inOrder(Collection<String> names) {
        return Node.names(
                nodes.stream().filter(Set.copyOf(select(names))::contains).toList());
    }

    private List<Node> select(Collection<String> names) {
        Map<String, Node> byName = Maps.uniqueIndex(nodes, Node::name);
        names.forEach(name -> checkArgument(byName.containsKey(name), "unknown node '%s'", name));
        return names.stream().map(name -> requireNonNull(byName.get(name))).toList();
    }
}
