package dev.cvs.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.cvs.CvsException;
import dev.cvs.RunClock;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.internal.shared.Durations;
import dev.cvs.suite.JobSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The engine's view of what one job has started: it keeps the deadlines and sees every poll. */
final class JobSupervisor {
    /** What a command may take once the job is over and only gathers results or tidies up. */
    private static final Duration WIND_DOWN_TIMEOUT = Duration.ofMinutes(2);
    /** A node ends a process by itself this long after the deadline, in case the runner is gone by then. */
    private static final Duration BACKSTOP = Duration.ofSeconds(1);

    private static final int BACKLOG_BYTES = 32 << 10;
    private static final int MAX_DRAINING_POLLS = 50;

    /** Thrown at a job that starts work after its deadline. */
    static final class DeadlinePassed extends CvsException {
        private static final long serialVersionUID = 1L;

        DeadlinePassed(String message) {
            super(message);
        }
    }

    private final RunClock clock;
    private final JobSpec spec;
    private final JobLogs logs;
    private final Cancellation cancellation;
    private final List<ProcessStatus> printed = new ArrayList<>();
    private final Instant started;
    private final Map<List<Object>, Followed> groups = new LinkedHashMap<>();
    private final ObservationClock observation;
    private volatile Instant lastActivity;
    private volatile Instant lastOutput;

    /** The group that runs on its own, if one does: it has needed nothing of the runner since it began. */
    private volatile @Nullable Followed alone;

    private volatile boolean stalled;
    private volatile @Nullable String expiry;
    private volatile boolean windingDown;
    private final AtomicBoolean hurry = new AtomicBoolean();

    JobSupervisor(RunClock clock, JobSpec spec, JobLogs logs, Cancellation cancellation) {
        this.cancellation = cancellation;
        this.clock = clock;
        this.spec = spec;
        this.logs = logs;
        started = clock.now();
        lastActivity = started;
        lastOutput = started;
        observation = new ObservationClock(started, spec.timeout());
    }

    Duration elapsed() {
        return Duration.between(started, clock.now());
    }

    Instant lastActivity() {
        return lastActivity;
    }

    void noteActivity() {
        lastActivity = clock.now();
    }

    /** Progress that comes long after any output is work that the nodes' records of silence know nothing of. */
    void noteProgress() {
        noteActivity();
        if (spec.idleTimeout()
                .filter(limit -> lastOutput.plus(limit.dividedBy(2)).isBefore(lastActivity))
                .isPresent()) {
            noteWorkOfRunner();
        }
    }

    void noteWorkOfRunner() {
        alone = null;
        observation.waitedForCommand();
    }

    /** A command that exited, but whose answer came after its timeout, was held up on the way. */
    List<ExecResult> answered(List<ExecResult> results, Function<String, Command> commands) {
        noteWorkOfRunner();
        results.stream()
                .filter(result -> result.state() == State.EXITED)
                .filter(result -> result.duration()
                                .compareTo(
                                        commands.apply(result.node()).timeout().orElseThrow())
                        > 0)
                .findAny()
                .ifPresent(late -> observation.lose(late.duration()));
        return results;
    }

    /** See {@link dev.cvs.job.JobContext#heardUntil}. */
    Instant heardUntil() {
        return observation.heardUntil();
    }

    /** Whether a missed deadline may be the runner's doing. A process that runs on its own is timed by its node alone. */
    boolean heldUp() {
        return alone == null && observation.heldUp();
    }

    /** A stall that the nodes have recorded, in words. */
    Optional<String> stall() {
        return spec.idleTimeout().filter(limit -> stalled).map(JobSupervisor::idleFor);
    }

    /** Whether the next poll is worth making soon, because a process is new or has more output waiting. */
    boolean takeHurry() {
        return hurry.getAndSet(false);
    }

    /** The statuses with new lines since the last call. */
    synchronized List<ProcessStatus> takePrinted() {
        List<ProcessStatus> taken = List.copyOf(printed);
        printed.clear();
        return taken;
    }

    /** Ends a round of polling, and says which deadline is known to have passed. */
    Optional<String> missedDeadline() {
        Instant heard = observation.heardUntil();
        observation.nextRound(clock.now());
        if (!heard.isBefore(started.plus(spec.timeout()))) {
            return Optional.of(overTime());
        }
        return spec.idleTimeout()
                .filter(limit -> stalled || !heard.isBefore(lastActivity.plus(limit)))
                .map(JobSupervisor::idleFor);
    }

    /** Ends all processes; those that were still running then read as timed out. */
    void expire(String why) {
        expiry = why;
        followed().forEach(group -> group.delegate.stop());
    }

    void windDown() {
        windingDown = true;
    }

    /** The command with a timeout that keeps it within the job's. */
    Command limited(Command command) {
        refuseIfCancelled();
        Duration own = command.timeout().orElse(windingDown ? WIND_DOWN_TIMEOUT : Command.DEFAULT_TIMEOUT);
        return command.withTimeout(windingDown ? own : Collections.min(List.of(own, left().plus(BACKSTOP))));
    }

    /** The same for a command that is about to be detached. */
    Command limitedDetached(Command command) {
        refuseIfCancelled();
        Duration elapsed = elapsed();
        if (expiry != null || elapsed.compareTo(spec.timeout()) >= 0) {
            alone = null;
            observation.nextRound(started.plus(elapsed));
            throw new DeadlinePassed(requireNonNullElse(expiry, overTime()));
        }
        Duration backstop = left().plus(BACKSTOP);
        return Command.builder()
                .from(command)
                .timeout(Collections.min(List.of(command.timeout().orElse(backstop), backstop)))
                .notableSilence(spec.idleTimeout())
                .build();
    }

    /** Takes a group under supervision, so that its output is saved and its end is known. */
    synchronized ProcessGroup follow(
            String name, Collection<String> nodes, Collection<Command> asked, ProcessGroup group) {
        boolean onJobsTime =
                asked.stream().allMatch(command -> command.timeout().isEmpty());
        noteActivity();
        hurry.set(true);
        lastOutput = lastActivity;
        Followed followed = new Followed(name, group, onJobsTime);
        alone = anyRunning() || observation.heldUp() ? null : followed;
        groups.put(List.of(name, Set.copyOf(nodes)), followed);
        return followed;
    }

    boolean anyRunning() {
        return followed().stream().anyMatch(Followed::running);
    }

    /** The last status of every process. */
    List<ProcessStatus> endings() {
        return followed().stream().flatMap(group -> group.last.stream()).toList();
    }

    /** Ends what is still running, and saves the last of its output. */
    void stopAll() {
        for (Followed group : followed()) {
            if (group.running()) {
                group.stop();
            }
            for (int polls = 0; polls < MAX_DRAINING_POLLS && group.running(); polls++) {
                group.poll();
            }
        }
    }

    private synchronized List<Followed> followed() {
        return List.copyOf(groups.values());
    }

    private synchronized void notePrinted(ProcessStatus status) {
        if (!status.lines().isEmpty()) {
            printed.add(status);
        }
    }

    private void refuseIfCancelled() {
        if (!windingDown) {
            cancellation.check();
        }
    }

    private Duration left() {
        return Collections.max(List.of(Duration.ZERO, spec.timeout().minus(elapsed())));
    }

    private static String idleFor(Duration limit) {
        return "no output or progress for " + Durations.format(limit) + " (idle_timeout)";
    }

    private String overTime() {
        return "not finished after " + Durations.format(spec.timeout()) + " (timeout)";
    }

    private final class Followed implements ProcessGroup {
        private final String name;
        private final ProcessGroup delegate;

        /** Whether its only deadline is the job's. */
        private final boolean onJobsTime;

        private final Map<String, Long> delivered = new HashMap<>();

        private List<ProcessStatus> last = List.of();
        private boolean stoppedByJob;

        Followed(String name, ProcessGroup delegate, boolean onJobsTime) {
            this.onJobsTime = onJobsTime;
            this.name = name;
            this.delegate = delegate;
        }

        @Override
        public List<ProcessStatus> poll() {
            long before = total();
            last = delegate.poll().stream().map(this::noted).toList();
            if (total() > before) {
                noteActivity();
                lastOutput = lastActivity;
            }
            if (equals(alone) && expiry == null && !stoppedByJob) {
                stalled |= spec.idleTimeout()
                        .filter(limit -> StallDetector.among(last, limit))
                        .isPresent();
            }
            return last;
        }

        @Override
        public void stop() {
            stoppedByJob |= expiry == null;
            delegate.stop();
        }

        boolean running() {
            return last.isEmpty() || !last.stream().allMatch(ProcessStatus::ended);
        }

        private long total() {
            return delivered.values().stream().mapToLong(Long::longValue).sum();
        }

        private ProcessStatus noted(ProcessStatus status) {
            byte[] output = status.output();
            long end = delivered.merge(status.node(), (long) output.length, Long::sum);
            logs.write(ProcessGroup.logName(status.node(), name), end - output.length, output);
            notePrinted(status);
            observation.lagging(status.lag());
            if (output.length >= BACKLOG_BYTES) {
                hurry.set(true);
            }
            boolean expired = expiry != null && !stoppedByJob && status.state() == State.STOPPED;
            Duration left = status.state() == State.TIMED_OUT ? left() : spec.timeout();
            boolean backstopped = left.isZero();
            if (status.state() == State.TIMED_OUT && onJobsTime) {
                // The node's clock has run on while there was no runner.
                observation.lose(left);
            }
            return expired || backstopped
                    ? ProcessStatus.builder()
                            .from(status)
                            .state(State.TIMED_OUT)
                            .problem(requireNonNullElse(expiry, overTime()))
                            .build()
                    : status;
        }
    }
}
