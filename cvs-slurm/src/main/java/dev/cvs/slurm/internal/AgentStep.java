package dev.cvs.slurm.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Ascii;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Maps;
import com.google.common.primitives.Bytes;
import com.google.common.util.concurrent.MoreExecutors;
import dev.cvs.backend.Invocation;
import dev.cvs.internal.shared.Durations;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * One job step with an agent on each of its nodes, and the requests that are under way in it.
 *
 * <p>srun gives its input to all nodes, and stops taking more once one of them is too far behind. So when a node goes
 * silent, the step is retired: it finishes what the others have begun, and new requests go to a new step.
 */
@SuppressWarnings("FutureReturnValueIgnored") // These futures only run tasks that complete others.
final class AgentStep {
    /** Who encodes a script's standard output; the names are those of the agent's functions. */
    enum Mode {
        /** The agent, as it comes. */
        RELAY,
        /** The script, which prints lines of base64. An empty line arrives as a write of no bytes. */
        FORWARD
    }

    /** The request is held up in a retired step. It has not begun, but may yet. */
    static final class Stalled extends IOException {
        private static final long serialVersionUID = 1L;

        Stalled() {
            super("srun stopped passing requests on, because another node of the step was lost");
        }
    }

    private static final int BEATS_OF_PATIENCE = 5;

    /** A busy controller is slow to create a step, and srun gives up on a dead node by itself. */
    private static final int BEATS_TO_START = 6 * BEATS_OF_PATIENCE;

    private static final int MAX_TEXT_LENGTH = 32 << 10;

    /** What srun says of any failure, or of none. */
    private static final Pattern NO_CAUSE = Pattern.compile(
            "\\s*|.*(Job step aborted|Timed out waiting for job step|Application launch failed|support for cpu binding).*");

    private record Key(long request, String node) {}

    /** Completes when every node has answered, or with the reason why one has not. */
    final CompletableFuture<Void> ready = new CompletableFuture<>();

    private final Srun srun;
    private final List<String> nodes;
    private final Process process;
    private final Executor writer;
    private final Future<?> watch;
    private final AtomicLong requests = new AtomicLong();
    private final Map<Key, Invocation> underWay = new ConcurrentHashMap<>();
    private final Set<Key> unbegun = ConcurrentHashMap.newKeySet();
    private final Map<String, Integer> missedBeats = new ConcurrentHashMap<>();
    private final Set<String> lost = ConcurrentHashMap.newKeySet();
    private final Queue<String> complaints = EvictingQueue.create(3);
    private volatile boolean retired;
    private int beatsStarting;
    private int beatsRetired;

    AgentStep(Srun srun, List<String> nodes, boolean lingers) throws IOException {
        this.srun = srun;
        this.nodes = nodes;
        long beat = Math.max(100, srun.patience.toMillis() / BEATS_OF_PATIENCE);
        process = srun.startAgents(nodes, Duration.ofMillis(beat), lingers);
        writer = MoreExecutors.newSequentialExecutor(srun.threads);
        // Beats are counted, not timed, so that a pause of the runner's is not taken for the nodes' silence.
        watch = srun.timer.scheduleWithFixedDelay(this::countBeat, beat, beat, TimeUnit.MILLISECONDS);
        srun.threads.execute(this::read);
    }

    boolean retired() {
        return retired;
    }

    /** The nodes that have answered at all. */
    List<String> heard() {
        return nodes.stream().filter(missedBeats::containsKey).toList();
    }

    /** Gives one input to the loader on each of these nodes, and returns at once. */
    void send(Mode mode, Map<String, ? extends Invocation> invocations, byte[] input) {
        long request = requests.incrementAndGet();
        invocations.forEach((node, invocation) -> {
            Key key = new Key(request, node);
            unbegun.add(key);
            underWay.put(key, invocation);
            invocation.exit().whenComplete((code, failure) -> {
                underWay.remove(key);
                unbegun.remove(key);
            });
            if (!process.isAlive()) {
                invocation.exit().completeExceptionally(new IOException(ending()));
            }
        });
        writer.execute(() -> write(mode, request, invocations, input));
    }

    /** Ends the agents' input, upon which they finish. */
    void close() {
        watch.cancel(false);
        writer.execute(() -> {
            try {
                process.getOutputStream().close();
            } catch (IOException ignored) {
                // srun is gone already.
            }
        });
    }

    private void write(Mode mode, long request, Map<String, ? extends Invocation> invocations, byte[] input) {
        Set<String> waiting = Set.copyOf(
                Maps.filterValues(invocations, one -> !one.exit().isDone()).keySet());
        if (waiting.isEmpty()) {
            return;
        }
        String form = input.length <= MAX_TEXT_LENGTH && !Bytes.contains(input, (byte) 0) ? "text" : "bytes";
        String head = Ascii.toLowerCase(mode.name()) + " " + request + " " + input.length + " " + form + " ,"
                + String.join(",", waiting) + ",\n";
        try {
            OutputStream out = process.getOutputStream();
            out.write(head.getBytes(US_ASCII));
            out.write(input);
            out.flush();
        } catch (IOException e) {
            retired = true;
            waiting.forEach(node -> fail(key -> key.equals(new Key(request, node)), new IOException(ending(), e)));
        }
    }

    private void read() {
        try (BufferedReader lines = process.inputReader(ISO_8859_1)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                Optional<AgentMessage> frame = AgentMessage.read(line);
                if (frame.isPresent()) {
                    take(frame.get());
                } else {
                    complain(line);
                }
            }
        } catch (IOException e) {
            complain(String.valueOf(e.getMessage()));
        }
        retired = true;
        watch.cancel(false);
        // Once the process is seen to be dead, send fails a request by itself.
        TransportWaits.forExit(process, Duration.ofNanos(Long.MAX_VALUE));
        IOException ended = new IOException(ending());
        ready.completeExceptionally(ended);
        fail(key -> true, ended);
    }

    private void take(AgentMessage frame) {
        if (missedBeats.put(frame.node(), 0) == null && missedBeats.keySet().containsAll(nodes)) {
            ready.complete(null);
        }
        Key key = new Key(frame.request(), frame.node());
        Invocation invocation = underWay.get(key);
        if (invocation != null) {
            unbegun.remove(key);
            frame.deliverTo(invocation);
        }
    }

    private void countBeat() {
        if (!ready.isDone()) {
            if (++beatsStarting > BEATS_TO_START) {
                ready.completeExceptionally(new IOException("srun started no task within "
                        + Durations.format(srun.patience.multipliedBy(BEATS_TO_START / BEATS_OF_PATIENCE)) + said()));
                Srun.terminate(process);
            }
            return;
        }
        for (String node : nodes) {
            if (missedBeats.merge(node, 1, Integer::sum) > BEATS_OF_PATIENCE && lost.add(node)) {
                srun.suspects.add(node);
                retired = true;
            }
        }
        if (retired) {
            fail(key -> lost.contains(key.node()), new IOException("silent for " + Durations.format(srun.patience)));
            if (++beatsRetired > BEATS_OF_PATIENCE) {
                fail(unbegun::contains, new Stalled());
            }
        }
    }

    private void fail(Predicate<Key> which, IOException why) {
        Maps.filterKeys(underWay, which::test)
                .values()
                .forEach(one -> one.exit().completeExceptionally(why));
    }

    private synchronized void complain(String line) {
        if (!NO_CAUSE.matcher(line).matches()) {
            complaints.add(Ascii.truncate(line.strip(), 300, "..."));
        }
    }

    private synchronized String said() {
        return complaints.isEmpty() ? "" : ": " + String.join("; ", complaints);
    }

    private String ending() {
        return (ready.isDone() && !ready.isCompletedExceptionally()
                        ? "its job step ended"
                        : "no job step could be started")
                + said();
    }
}
