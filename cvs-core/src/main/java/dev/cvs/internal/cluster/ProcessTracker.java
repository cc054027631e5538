package dev.cvs.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.LongMath;
import com.google.common.primitives.Bytes;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Silence;
import dev.cvs.cluster.State;
import dev.cvs.internal.SecretMask;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.log.LogLine;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the runner knows of one detached process: how far its log has been read, and whether it is over. */
final class ProcessTracker {
    private static final Pattern EXIT = Pattern.compile("exited (\\d{1,3})(?: (.+))?");
    private static final Pattern SILENCE = Pattern.compile("(\\d{1,12})-(\\d{1,12})?");
    private static final String CUT = "cut ";

    /** A glance trusts the times of files, so the log is read at one poll in so many anyway. */
    private static final int GLANCES = 16;

    final Node node;

    private final int chunk;
    private final Duration reconnectTimeout;
    private final SecretMask secrets;
    private final List<LogLine> lines = new ArrayList<>();
    private final LineSplitter splitter;
    private @Nullable CompletableFuture<ScriptReply> pending;
    private long offset;
    private long lastHeard = System.nanoTime();
    private long askedAt = lastHeard;
    private long knownUntil = lastHeard;
    private final Cksum checksum = new Cksum();
    private List<Silence> silences = List.of();
    private int emptyPolls;
    private boolean failing;
    private boolean stopSent;
    private boolean cutShort;
    private boolean survivedStop;
    private State state = State.RUNNING;
    private OptionalInt exitCode = OptionalInt.empty();
    private Optional<String> problem = Optional.empty();

    ProcessTracker(Node node, String process, int chunk, Duration reconnectTimeout, SecretMask secrets) {
        this.secrets = secrets;
        this.node = node;
        this.chunk = chunk;
        this.reconnectTimeout = reconnectTimeout;
        splitter = new LineSplitter(ProcessGroup.logName(node.name(), process), lines::add);
    }

    void started(ExecResult start) {
        if (!start.succeeded()) {
            end(start.state(), start.problem());
        }
    }

    boolean wantsNews() {
        return state == State.RUNNING && pending == null;
    }

    boolean mayGlance() {
        return !failing && !stopSent && emptyPolls % GLANCES != 0;
    }

    long offset() {
        return offset;
    }

    void asked(CompletableFuture<ScriptReply> reply) {
        pending = reply;
        askedAt = System.nanoTime();
        // The time in which nobody asked is not the node's silence.
        if (!failing) {
            lastHeard = askedAt;
        }
    }

    /** A process that has exited may have left children behind, so it is worth stopping too. */
    boolean stoppable() {
        return !stopSent && state != State.UNREACHABLE;
    }

    void stopped(ExecResult stop) {
        stopSent = true;
        // An answer that is still on its way describes the time before the stop.
        pending = null;
        cutShort = stop.stdout().contains("stopped");
        survivedStop = !stop.succeeded();
        if (state == State.RUNNING && stop.state() == State.UNREACHABLE) {
            end(State.UNREACHABLE, stop.problem());
        }
    }

    ProcessStatus status(long pollBegan) {
        byte[] output = new byte[0];
        if (pending != null && pending.isDone()) {
            output = take(pending.join());
            pending = null;
        }
        ProcessStatus status = ProcessStatus.builder()
                .node(node.name())
                .state(state)
                .exitCode(exitCode)
                .problem(problem)
                .output(output)
                .lines(lines)
                .lag(state == State.RUNNING ? lagAt(pollBegan) : Duration.ZERO)
                .silences(silences)
                .build();
        lines.clear();
        return status;
    }

    /** In whole seconds, so that a journal need not note it at every poll. */
    private Duration lagAt(long time) {
        return Duration.ofSeconds(LongMath.divide(Math.max(0, time - knownUntil), 1_000_000_000, RoundingMode.CEILING));
    }

    private byte[] take(ScriptReply reply) {
        byte[] answer = reply.stdout().bytes();
        int headerEnd = Bytes.indexOf(answer, (byte) '\n');
        failing = reply.exitCode().orElse(-1) != 0 || headerEnd < 0;
        if (failing) {
            if (System.nanoTime() - lastHeard > reconnectTimeout.toNanos()) {
                ExecResult failure = reply.asHousekeeping("reading its log");
                end(failure.state() == State.UNREACHABLE ? State.UNREACHABLE : State.BROKEN, failure.problem());
            }
            return new byte[0];
        }
        String line = new String(answer, 0, headerEnd, UTF_8);
        String header = line.substring(0, Math.max(0, line.lastIndexOf('|')));
        byte[] piece = Arrays.copyOfRange(answer, headerEnd + 1, answer.length);
        emptyPolls = piece.length == 0 ? emptyPolls + 1 : 0;
        // A full chunk means that more of the log is waiting.
        boolean backlog = piece.length >= chunk;
        byte[] output = secrets.hide(piece, backlog || (header.equals("running") && !cutShort));
        if (backlog && output.length == 0) {
            output = secrets.hide(piece, false);
        }
        offset += output.length;
        checksum.update(piece, output.length);
        splitter.accept(output, 0, output.length);
        if (!backlog) {
            knownUntil = askedAt;
            silences = SILENCE.matcher(line.substring(header.length()))
                    .results()
                    .map(ProcessTracker::silence)
                    .toList();
            settle(header);
        }
        return output;
    }

    private void settle(String header) {
        Matcher exit = EXIT.matcher(header);
        if (header.startsWith(CUT)) {
            notWhole(header.substring(CUT.length()));
        } else if (header.equals("timed-out")) {
            end(State.TIMED_OUT, Optional.empty());
        } else if (exit.matches() && exit.group(2) != null && !exit.group(2).equals(checksum.finish())) {
            notWhole("the " + offset + " bytes that were read are not what it wrote");
        } else if (cutShort) {
            end(State.STOPPED, survivedStop ? Optional.of("it did not end, even on SIGKILL") : Optional.empty());
        } else if (exit.matches()) {
            exitCode = OptionalInt.of(Integer.parseInt(exit.group(1)));
            end(State.EXITED, Optional.empty());
        } else if (!header.equals("running")) {
            end(
                    State.BROKEN,
                    Optional.of("it vanished without an exit status; did the node restart, or its disk fill up?"));
        }
    }

    private void notWhole(String why) {
        end(State.BROKEN, Optional.of("its log on the node is not whole: " + why));
    }

    private static Silence silence(MatchResult times) {
        Function<String, Duration> time = hundredths -> Duration.ofMillis(10 * Long.parseLong(hundredths));
        return new Silence(
                time.apply(times.group(1)), Optional.ofNullable(times.group(2)).map(time));
    }

    private void end(State state, Optional<String> problem) {
        this.state = state;
        this.problem = problem;
        splitter.finish();
    }
}
