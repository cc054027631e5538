package dev.cvs.health.internal.collective;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.health.TorchCollectiveConfig;
import dev.cvs.health.TorchDevice;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.jobs.internal.GpuCount;
import dev.cvs.jobs.internal.NcclTransport;
import dev.cvs.jobs.internal.failure.BlameRule;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;

/** Runs our PyTorch benchmark: one process on each node, which forks that node's ranks. */
public final class CollectiveJob implements TrainingJob {
    private static final String PROGRAM = "collective.py";
    private static final Duration IMPORT_TIMEOUT = Duration.ofMinutes(5);

    private final JobContext context;
    private final TorchCollectiveConfig config;
    private final boolean apart;
    private final Map<String, CollectiveLog> logs = new LinkedHashMap<>();
    private final Outcome.Builder outcome = Outcome.builder();
    private final Map<String, ProcessStatus> ownEndings = new LinkedHashMap<>();
    private final Set<String> versions = new TreeSet<>();
    private final NcclTransport transport = new NcclTransport();
    private List<ExecResult> surveys = List.of();
    private ProcessGroup processes = ProcessGroup.of();
    private boolean stopped;

    public CollectiveJob(JobContext context, TorchCollectiveConfig config) {
        this.context = context;
        this.config = config;
        apart = config.topology() == TorchCollectiveConfig.Topology.INTRANODE;
    }

    public static List<String> arguments(TorchCollectiveConfig config) {
        return List.of(
                "--device=" + Ascii.toLowerCase(config.device().name()),
                "--operation=" + Ascii.toLowerCase(config.operation().name()),
                "--size=" + config.size().bytes(),
                "--runs=" + config.iterations(),
                "--warmup-size=" + config.warmupSize().orElse(config.size()).bytes(),
                "--warmup-runs=" + config.warmupIterations());
    }

    @Override
    public List<Finding> prepare() {
        Command survey = Command.of((crossesNodesOnGpus() ? NcclTransport.FUNCTIONS + "survey_rdma\n" : "")
                + ProbeScripts.python(config.python(), PROGRAM, List.of("--survey")));
        List<Finding> obstacles = new ArrayList<>();
        surveys = context.orchestrator().exec(survey.withTimeout(IMPORT_TIMEOUT));
        for (ExecResult result : surveys) {
            result.obstacle().or(() -> enlist(result)).ifPresent(obstacles::add);
        }
        outcome.addAllFindings(shortOfGpus());
        if (!apart && obstacles.isEmpty() && world() < 2) {
            obstacles.add(Finding.error("too-few-ranks", "a collective needs two ranks, and there is only one"));
        }
        if (apart && !logs.isEmpty()) {
            // The other nodes do not depend on these.
            outcome.addAllFindings(obstacles);
            return List.of();
        }
        return obstacles;
    }

    /** With a rank for each GPU that PyTorch sees, a node that has lost one would pass with the rest. */
    private List<Finding> shortOfGpus() {
        return config.ranksPerNode().isPresent()
                ? List.of()
                : GpuCount.of(Maps.transformValues(logs, log -> log.ranks), OptionalInt.empty(), "ranks_per_node")
                        .findings();
    }

    private Optional<Finding> enlist(ExecResult survey) {
        KeyValues answer = new KeyValues(LineSplitter.split(survey.node(), survey.stdout()));
        int gpus = answer.number("gpus").orElse(0.0).intValue();
        boolean onGpus = config.device() == TorchDevice.GPU;
        boolean all = onGpus && config.topology() != TorchCollectiveConfig.Topology.INTERNODE;
        int ranks = config.ranksPerNode().orElse(all ? gpus : 1);
        if (onGpus && gpus < Math.max(1, ranks)) {
            String lack = gpus == 0 ? "no GPU" : "only " + gpus + " GPUs for " + ranks + " ranks";
            return Optional.of(Finding.error("no-gpu", "PyTorch sees " + lack).on(survey.node()));
        }
        if (apart && ranks < 2) {
            return Optional.of(Finding.error("too-few-ranks", "a collective within a node needs two ranks there")
                    .on(survey.node()));
        }
        answer.text("torch").ifPresent(versions::add);
        logs.put(survey.node(), new CollectiveLog(survey.node(), ranks));
        return Optional.empty();
    }

    @Override
    public void launch() {
        // Nodes of the local back end share one machine, so each group gets a port of its own.
        List<Integer> ports = context.freePorts(apart ? logs.size() : 1);
        String head = context.orchestrator().nodes().get(0).peerAddress();
        Map<String, Command> commands = new LinkedHashMap<>();
        int first = 0;
        for (CollectiveLog log : logs.values()) {
            List<String> arguments = new ArrayList<>(arguments(config));
            arguments.add("--master=" + (apart ? "127.0.0.1" : head));
            arguments.add("--port=" + ports.get(apart ? commands.size() : 0));
            arguments.add("--world=" + (apart ? log.ranks : world()));
            arguments.add("--first=" + (apart ? 0 : first));
            arguments.add("--ranks=" + log.ranks);
            commands.put(
                    log.node, Command.of(network(log.node) + ProbeScripts.python(config.python(), PROGRAM, arguments)));
            first += log.ranks;
        }
        processes = context.orchestrator().startEach(ProcessGroup.MAIN, commands);
    }

    /** Lines that choose the node's interface, and make the library name its transport. */
    private String network(String node) {
        if (apart || logs.size() < 2) {
            return "";
        }
        List<Node> nodes = context.orchestrator().nodes();
        Node peer = nodes.get(nodes.get(0).name().equals(node) ? 1 : 0);
        return NcclTransport.FUNCTIONS + "use_interface " + Shell.quote(peer.peerAddress()) + "\n"
                + (crossesNodesOnGpus() ? "watch_nccl\n" : "");
    }

    private boolean crossesNodesOnGpus() {
        return !apart && context.nodes().size() > 1 && config.device() == TorchDevice.GPU;
    }

    @Override
    public Progress poll() {
        List<ProcessStatus> statuses = processes.poll();
        Instant now = context.clock().now();
        for (ProcessStatus status : statuses) {
            CollectiveLog log = requireNonNull(logs.get(status.node()));
            status.lines().forEach(line -> log.accept(line, now));
            status.lines().forEach(transport::accept);
            if (status.ended() && !stopped) {
                ownEndings.putIfAbsent(status.node(), status);
            }
        }
        // The others would wait for the lost ranks until the deadline.
        if (!apart && !stopped && ownEndings.values().stream().anyMatch(status -> !status.succeeded())) {
            stopped = true;
            logs.values().forEach(log -> log.signs.stopped());
            processes.stop();
        }
        return Progress.of(statuses);
    }

    @Override
    public Outcome verify() {
        if (apart) {
            logs.values().forEach(log -> judge(List.of(log), Optional.of(log.node)));
        } else {
            judge(
                    List.copyOf(logs.values()),
                    logs.size() == 1 ? logs.keySet().stream().findAny() : Optional.empty());
        }
        transport.network().ifPresent(name -> outcome.putFacts("network", name));
        return outcome.putFacts("torch", String.join(", ", versions)).build();
    }

    /** Among several nodes, the one that reports wrong data or a broken connection may be a victim. */
    private void judge(List<CollectiveLog> group, Optional<String> only) {
        List<FailureEvidence> signs = group.stream()
                .flatMap(log ->
                        log.signs.cause().map(sign -> sign.from(sign.origin().on(log.node, 0))).stream())
                .toList();
        List<Finding> findings = new ArrayList<>();
        BlameRule.of(signs, group.size() == 1).ifPresent(blame -> findings.addAll(blame.findings()));
        for (CollectiveLog log : group) {
            log.wrongData().ifPresent(findings::add);
            Optional.ofNullable(ownEndings.get(log.node)).flatMap(log::failure).ifPresent(findings::add);
        }
        List<Measurement> figures = group.get(0)
                .figures(config, group.stream().mapToInt(log -> log.ranks).sum());
        if (findings.isEmpty() && !group.stream().allMatch(CollectiveLog::complete)) {
            findings.add(Finding.error("incomplete", "not every rank confirmed its data"));
        } else if (findings.isEmpty() && figures.isEmpty()) {
            findings.add(Finding.error("incomplete", "no bandwidth was measured"));
        }
        if (crossesNodesOnGpus()) {
            findings.addAll(transport.judge(surveys, findings.isEmpty()));
        }
        findings.forEach(finding -> outcome.addFindings(only.map(finding::on).orElse(finding)));
        if (findings.stream().noneMatch(Finding::blocks)) {
            group.forEach(log -> outcome.addChecked(log.node));
            figures.forEach(
                    figure -> outcome.addMeasurements(only.map(figure::on).orElse(figure)));
        }
    }

    private int world() {
        return logs.values().stream().mapToInt(log -> log.ranks).sum();
    }
}
