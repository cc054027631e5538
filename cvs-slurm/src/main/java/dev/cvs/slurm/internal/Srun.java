package dev.cvs.slurm.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.cvs.CvsException;
import dev.cvs.backend.Invocation;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.HostList;
import dev.cvs.slurm.internal.shared.Allocation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What all steps of one orchestrator share: the allocation, the threads, and the processes to end at the close. */
final class Srun implements AutoCloseable {
    private static final String AGENT = Bundled.script(Srun.class, "agent.sh");
    private static final Duration PARTING = Duration.ofSeconds(2);

    /** srun takes many variables for options, and those of the batch script or of an outer step would be wrong. */
    private static final Pattern MISLEADING = Pattern.compile(
            "(SLURM|SRUN|SINFO|SCONTROL|PMIX?)_(?!CONF$|CONF_SERVER$|CLUSTER_NAME$|JWT$|MPI_TYPE$|MCA_).*");

    final Allocation allocation;
    final JobShares shares;

    /** How long a node may stay silent. */
    final Duration patience;

    /** Nodes that were lost or could not be reached. Each gets steps of its own, which it cannot spoil for others. */
    final Set<String> suspects = ConcurrentHashMap.newKeySet();

    final ExecutorService threads = Executors.newCachedThreadPool(daemons());
    final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(daemons());

    private final Map<String, String> env;
    private final Set<Process> processes = new HashSet<>();
    private boolean closed;

    Srun(Allocation allocation, Map<String, String> env, Duration patience) {
        this.allocation = allocation;
        this.env = Maps.filterKeys(env, name -> !MISLEADING.matcher(name).matches());
        this.patience = patience;
        List<String> details =
                ask("scontrol", "--details", "--oneliner", "show", "job", Long.toString(allocation.jobId()));
        shares = new JobShares(allocation, details);
        if (!shares.known()
                && Stream.of("SLURM_GPUS", "SLURM_GPUS_PER_TASK", "SLURM_GPUS_PER_SOCKET")
                        .anyMatch(env::containsKey)) {
            close();
            throw new CvsException("scontrol does not say which GPUs job " + allocation.jobId() + " has: "
                    + String.join("; ", details));
        }
    }

    /** What one of Slurm's clients prints, or else why it could not be run. */
    List<String> ask(String... command) {
        try {
            Process client = start(Lists.asList("timeout", "30", command));
            client.getOutputStream().close();
            return new String(client.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .toList();
        } catch (IOException e) {
            return List.of(e.toString());
        }
    }

    /** Starts a step with an agent on each node. With {@code lingers}, it lasts as long as what is started through it. */
    Process startAgents(List<String> nodes, Duration beat, boolean lingers) throws IOException {
        List<String> command = new ArrayList<>(List.of("srun"));
        command.addAll(shares.stepOptions(lingers ? "cvs-work" : "cvs", nodes));
        command.addAll(List.of(
                "--nodelist=" + HostList.fold(nodes),
                "--nodes=" + nodes.size(),
                "--ntasks=" + nodes.size(),
                "--ntasks-per-node=1",
                "--mpi=none",
                "--input=all",
                "--no-kill",
                "--kill-on-bad-exit=0",
                "--wait=0",
                "--quiet"));
        String token = lingers ? UUID.randomUUID().toString() : "";
        String seconds = Double.toString(beat.toMillis() / 1000.0);
        command.addAll(List.of("bash", "--norc", "-c", AGENT, "cvs-agent", Invocation.LOADER, seconds, token));
        command.add(HostList.fold(allocation.nodes()));
        return start(command);
    }

    /** A session of its own keeps the terminal's Ctrl-C from it, and lets it outlive a runner that is killed. */
    synchronized Process start(List<String> command) throws IOException {
        if (closed) {
            throw new IOException("the orchestrator is closed");
        }
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of("setsid"), command.stream()).toList())
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(env);
        Process process = builder.start();
        processes.removeIf(earlier -> !earlier.isAlive());
        processes.add(process);
        return process;
    }

    /** On SIGTERM, srun has Slurm kill its step. The program may be a site's wrapper around the real one. */
    static void terminate(Process process) {
        family(process).forEach(ProcessHandle::destroy);
    }

    /** Steps whose input has ended finish by themselves, unless a node of theirs is gone. */
    @Override
    public void close() {
        List<Process> started;
        synchronized (this) {
            closed = true;
            started = List.copyOf(processes);
        }
        List<Process> left = survivors(started);
        List<ProcessHandle> family = left.stream().flatMap(Srun::family).toList();
        left.forEach(Srun::terminate);
        survivors(left);
        family.forEach(ProcessHandle::destroyForcibly);
        timer.shutdownNow();
        threads.shutdownNow();
    }

    private static Stream<ProcessHandle> family(Process process) {
        return Stream.concat(process.descendants(), Stream.of(process.toHandle()));
    }

    private static List<Process> survivors(List<Process> processes) {
        Stopwatch waited = Stopwatch.createStarted();
        processes.forEach(process -> TransportWaits.forExit(process, PARTING.minus(waited.elapsed())));
        return processes.stream().filter(Process::isAlive).toList();
    }

    private static ThreadFactory daemons() {
        return new ThreadFactoryBuilder()
                .setNameFormat("cvs-slurm-%d")
                .setDaemon(true)
                .build();
    }
}
