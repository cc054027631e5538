package dev.cvs.internal.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import dev.cvs.CvsException;
import dev.cvs.Numbers;
import dev.cvs.Shell;
import dev.cvs.backend.Invocation;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.RandomTokens;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The orchestrator that every {@link Transport} gets. An instance is a view: some nodes, and perhaps a job. */
public final class TransportOrchestrator implements Orchestrator {
    private static final int SHARED_OUTPUT = 128 << 20;
    private static final int MIN_OUTPUT = 64 << 10;
    private static final int MAX_OUTPUT = 64 << 20;
    private static final int MAX_ARRAY = Integer.MAX_VALUE - 16;
    private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

    private final ClusterSession session;
    private final List<Node> nodes;
    private final JobScope scope;
    /** Outside a job, the scope serves only detached processes; commands run at home and unmarked, as with ssh. */
    private final boolean inJob;

    private final boolean ownsSession;

    private TransportOrchestrator(
            ClusterSession session, List<Node> nodes, JobScope scope, boolean inJob, boolean ownsSession) {
        this.session = session;
        this.nodes = nodes;
        this.scope = scope;
        this.inJob = inJob;
        this.ownsSession = ownsSession;
    }

    /** See {@link Transport#orchestrate}. */
    public static Orchestrator open(
            Cluster cluster, Transport transport, BiFunction<Orchestrator, Container, Orchestrator> containers) {
        JobScope scope =
                new JobScope("cvs-" + RandomTokens.next(), cluster.workDir(), cluster.nodes(), List.of(cluster.env()));
        return new TransportOrchestrator(
                new ClusterSession(cluster, transport, containers), cluster.nodes(), scope, false, true);
    }

    @Override
    public List<Node> nodes() {
        return nodes;
    }

    @Override
    public List<ExecResult> exec(Command command) {
        return exec(nodes, node -> command);
    }

    @Override
    public List<ExecResult> execEach(Map<String, Command> commands) {
        return exec(NodeSelection.among(nodes, commands.keySet()), node -> requireNonNull(commands.get(node.name())));
    }

    @Override
    public ProcessGroup start(String name, Command command) {
        return start(name, nodes, node -> command);
    }

    @Override
    public ProcessGroup startEach(String name, Map<String, Command> commands) {
        return start(
                name, NodeSelection.among(nodes, commands.keySet()), node -> requireNonNull(commands.get(node.name())));
    }

    @Override
    public ProcessGroup startRanks(String name, Ranks ranks) {
        return startRanksByBackEnd(name, ranks, node -> ranks.command())
                .orElseGet(() -> new Mpirun(forRanks(), scope.env, node -> Mpirun.sshTo(node, session.cluster))
                        .start(name, ranks));
    }

    /** If the back end has a launcher of its own, starts the ranks with that, each with the command of its node. */
    public Optional<ProcessGroup> startRanksByBackEnd(String name, Ranks ranks, Function<String, Command> commands) {
        session.secrets.learn(commands.apply(nodes.get(0).name()).env());
        return session.dispatcher
                .transport
                .rankLauncher(nodes, ranks)
                .map(launcher -> RankGroup.start(forRanks(), scope.env, name, ranks, launcher, commands));
    }

    private Orchestrator forRanks() {
        return new TransportOrchestrator(session, nodes, scope, true, false);
    }

    @Override
    public Endpoint reach(String node, int port) {
        try {
            return session.dispatcher.transport.reach(
                    NodeSelection.select(nodes, List.of(node)).get(0), port);
        } catch (IOException e) {
            throw new CvsException("cannot reach port " + port + " of " + node + ": " + TextFiles.reason(e), e);
        }
    }

    @Override
    public List<ExecResult> upload(Path source, String destination) {
        return transfer(files -> files.upload(source, destination));
    }

    @Override
    public List<ExecResult> download(String source, Path folder) {
        return transfer(files -> files.download(source, folder));
    }

    @Override
    public Orchestrator on(List<String> names) {
        return new TransportOrchestrator(session, NodeSelection.select(nodes, names), scope, inJob, false);
    }

    @Override
    public Orchestrator host() {
        return this;
    }

    @Override
    public Orchestrator inContainer(Container container) {
        return session.containers.apply(this, container);
    }

    @Override
    public Orchestrator forJob(String jobId, Map<String, String> env) {
        JobScope job = new JobScope(
                jobId, session.cluster.workDir(), nodes, List.of(session.cluster.env(), ImmutableMap.copyOf(env)));
        return new TransportOrchestrator(session, nodes, job, true, false);
    }

    @Override
    public List<ExecResult> cleanUp() {
        return session.cleanUp(scope);
    }

    @Override
    public void close() {
        if (ownsSession) {
            session.close();
        }
    }

    private List<ExecResult> exec(List<Node> targets, Function<Node, Command> commands) {
        int shared = (int) Math.min(SHARED_OUTPUT, Runtime.getRuntime().maxMemory() / 8);
        int share = Ints.constrainToRange(shared / Math.max(1, targets.size()), MIN_OUTPUT, MAX_OUTPUT);
        scope.env.forEach(session.secrets::learn);
        return send(targets, node -> {
                    Command command = commands.apply(node);
                    session.secrets.learn(command.env());
                    int limit = command.outputLimit()
                            .map(size -> (int) Math.min(size.bytes(), MAX_ARRAY))
                            .orElse(share);
                    return request(node, command, NodeScripts.withVariables(scope.env, command), inJob)
                            .keeping(limit);
                })
                .stream()
                .map(reply -> inJob ? withoutSecrets(reply.result()) : reply.result())
                .toList();
    }

    /** What a job's command prints may end up in a finding or the journal. */
    private ExecResult withoutSecrets(ExecResult result) {
        return ExecResult.builder()
                .from(result)
                .stdout(session.secrets.hide(result.stdout()))
                .stderr(session.secrets.hide(result.stderr()))
                .build();
    }

    private List<ScriptReply> send(List<Node> targets, Function<Node, ScriptRequest> requests) {
        return inJob ? session.sendAll(scope, targets, requests) : session.dispatcher.sendAll(targets, requests);
    }

    private ScriptRequest request(Node node, Command command, String script, boolean enter) {
        String marker = scope.nextCommandMarker(node);
        String setUp = (enter ? session.handshakes.before(node, command, scope.env) + scope.enter(node) : "")
                + "export " + marker + "; ";
        Duration timeout = command.timeout().orElse(Command.DEFAULT_TIMEOUT);
        boolean probe = command.probe() && command.stdin().isEmpty();
        if (probe || !enter) {
            return new ScriptRequest(setUp, script, command.stdin(), probe, timeout, MIN_OUTPUT, Optional.of(marker));
        }
        // /proc shows the environment that a program began with, so only a fresh bash and its subshells carry the
        // markers.
        String fresh = "exec \"$BASH\" --norc -c " + Shell.quote(Invocation.LOADER);
        return new ScriptRequest(
                setUp,
                fresh,
                NodeScripts.loaderInput(script, command.stdin()),
                false,
                timeout,
                MIN_OUTPUT,
                Optional.of(marker));
    }

    private ProcessGroup start(String name, List<Node> targets, Function<Node, Command> commands) {
        JobScope.checkName("process name", name);
        scope.env.forEach(session.secrets::learn);
        targets.forEach(node -> session.secrets.learn(commands.apply(node).env()));
        List<ScriptReply> replies = session.detachAll(scope, targets, node -> {
            Command command = commands.apply(node);
            String seconds = command.timeout()
                    .map(timeout -> Numbers.format(timeout.toMillis() / 1000.0))
                    .orElse("''");
            String hundredths = command.notableSilence()
                    .map(silence -> Long.toString(Math.max(1, silence.toMillis() / 10)))
                    .orElse("''");
            String script = Bundled.withArguments(
                    NodeScripts.START,
                    name,
                    seconds,
                    hundredths,
                    NodeScripts.GRACE_SECONDS,
                    Shell.quote(Invocation.LOADER));
            String input = NodeScripts.loaderInput(NodeScripts.withVariables(scope.env, command), command.stdin());
            Command start = Command.builder()
                    .script(script)
                    .stdin(input)
                    .timeout(START_TIMEOUT)
                    .secretFiles(command.secretFiles())
                    .build();
            return request(node, start, script, true);
        });
        return new DetachedGroup(session, scope, name, targets, replies);
    }

    private List<ExecResult> transfer(Function<FileTransfer, List<ExecResult>> operation) {
        return inJob
                ? session.dispatcher.outages.outlast(nodes, some -> operation.apply(files(some)), ExecResult::state)
                : operation.apply(files(nodes));
    }

    private FileTransfer files(List<Node> some) {
        return new FileTransfer(
                session.dispatcher,
                some,
                (targets, scripts) -> send(
                        targets,
                        node -> ScriptRequest.housekeeping(scripts.apply(node), Command.DEFAULT_TIMEOUT)
                                .keeping(MAX_OUTPUT)
                                .after(inJob ? scope.enter(node) : "")));
    }
}
