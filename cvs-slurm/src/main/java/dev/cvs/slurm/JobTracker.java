package dev.cvs.slurm;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.cvs.CancelledException;
import dev.cvs.RunClock;
import dev.cvs.cluster.ExecResult;
import dev.cvs.internal.shared.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Follows some jobs. squeue is asked first, since it is never behind; sacct only about what squeue has forgotten. An
 * ending that was seen once is kept, so a finished job is not asked about again.
 */
final class JobTracker {
    private static final int IDS_PER_QUERY = 2000;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(30);

    /** How long the accounting database may take to hear of a job. */
    private static final Duration ACCOUNTING_LAG = Duration.ofSeconds(30);

    /** Long enough for a controller to restart, or its backup to take over. */
    private static final Duration MAX_OUTAGE = Duration.ofMinutes(5);

    private static final int MAX_CANCELS = 5;
    private static final ImmutableSet<JobState> LEAVING =
            ImmutableSet.of(JobState.COMPLETING, JobState.STAGE_OUT, JobState.UNKNOWN);

    private final LoginHost login;
    private final RunClock clock;
    private final List<JobId> ids;
    private final Map<Long, Map<JobId, JobStatus>> records = new HashMap<>();

    private List<JobStatus> latest;
    private Duration pause = FIRST_PAUSE;
    private Instant nextLook;
    private Instant lastAnswer;
    private Instant lastBusy;

    JobTracker(LoginHost login, RunClock clock, Collection<JobId> ids) {
        this.login = login;
        this.clock = clock;
        this.ids = List.copyOf(ids);
        latest = this.ids.stream().map(this::statusOf).toList();
        nextLook = clock.now();
        lastAnswer = nextLook;
        lastBusy = nextLook;
    }

    /** One status for each id, as of the last look. */
    List<JobStatus> latest() {
        return latest;
    }

    /** Asks Slurm now. */
    List<JobStatus> look() {
        List<JobId> open = ids.stream().filter(id -> !accountedFor(id)).toList();
        List<JobStatus> live = query(JobRecords.SQUEUE, open, "Invalid job id");
        records.values()
                .forEach(known ->
                        known.values().removeIf(status -> !status.state().ended()));

        for (JobStatus status : live) {
            recordsOf(status.id()).put(status.id(), status);
        }
        List<JobId> forgotten = open.stream().filter(this::mayLackRecords).toList();
        for (JobStatus status : query(JobRecords.SACCT, forgotten, "accounting storage is disabled")) {
            // A job that the controller has forgotten is over, even if the database has yet to hear of that.
            if (status.state().ended()) {
                recordsOf(status.id()).putIfAbsent(status.id(), status);
            }
        }
        latest = ids.stream().map(this::statusOf).toList();
        return latest;
    }

    /** Asks until Slurm answers or the time is up, and then gives what is known. */
    List<JobStatus> lookWithin(Duration patience) {
        Instant deadline = clock.now().plus(patience);
        while (clock.now().isBefore(deadline)) {
            try {
                return look();
            } catch (SlurmException e) {
                if (e.kind() != SlurmException.Kind.UNAVAILABLE) {
                    throw e;
                }
                backOff(false);
                sleepUntilNextLook(Instant.MAX, patience);
            }
        }
        return ids.stream().map(this::statusOf).toList();
    }

    /** Looks if it is time to, and says whether the jobs are over. It never sleeps, and rides out a short outage. */
    boolean advance() {
        Instant now = clock.now();
        if (now.isBefore(nextLook)) {
            return false;
        }
        List<JobState> before = states();
        try {
            look();
            lastAnswer = now;
        } catch (SlurmException e) {
            if (e.kind() != SlurmException.Kind.UNAVAILABLE || now.isAfter(lastAnswer.plus(MAX_OUTAGE))) {
                throw e;
            }
        }
        backOff(!states().equals(before));
        if (anyQueued() || !lastAnswer.equals(now)) {
            lastBusy = now;
            return false;
        }
        // The database is not behind with an array of which it has part: the rest was cancelled without a trace.
        return ids.stream().noneMatch(id -> recordsOf(id).isEmpty()) || now.isAfter(lastBusy.plus(ACCOUNTING_LAG));
    }

    /** Waits until the jobs are over, telling the listener of each look. */
    List<JobStatus> await(Duration timeout, Consumer<List<JobStatus>> listener) {
        Instant deadline = clock.now().plus(timeout);
        while (!advance()) {
            listener.accept(latest);
            sleepUntilNextLook(deadline, timeout);
        }
        listener.accept(latest);
        return latest;
    }

    /** Cancels until that shows, and waits until none of the jobs is in the queue, whether or not Slurm has a record of them. */
    void awaitDeparture(Duration timeout, Runnable cancel) {
        Instant deadline = clock.now().plus(timeout);
        cancel.run();
        int cancels = 1;
        for (look(); anyQueued(); look()) {
            boolean unmoved = queued().anyMatch(record -> !LEAVING.contains(record.state()));
            if (unmoved && cancels++ == MAX_CANCELS) {
                throw stillQueued("the cancel did not take effect");
            }
            backOff(false);
            sleepUntilNextLook(deadline, timeout);
            if (unmoved) {
                cancel.run();
            }
        }
    }

    private boolean anyQueued() {
        return queued().findAny().isPresent();
    }

    private Stream<JobStatus> queued() {
        return ids.stream()
                .flatMap(id -> partIds(id).stream()
                        .flatMap(part -> Stream.ofNullable(recordsOf(id).get(part))))
                .filter(record -> !record.state().ended());
    }

    private SlurmException stillQueued(String what) {
        return new SlurmException(
                SlurmException.Kind.STILL_QUEUED,
                what,
                latest.stream()
                        .filter(status -> !status.state().ended())
                        .limit(10)
                        .map(status -> status.id() + " is " + status.describe())
                        .collect(joining(", ")));
    }

    /** The pause grows more slowly while things happen, but a busy array must not keep it short. */
    private void backOff(boolean news) {
        pause = Comparators.min(pause.multipliedBy(news ? 105 : 125).dividedBy(100), MAX_PAUSE);
        nextLook = clock.now().plus(pause);
    }

    private void sleepUntilNextLook(Instant deadline, Duration timeout) {
        if (!clock.now().isBefore(deadline)) {
            throw stillQueued("not over after " + Durations.format(timeout));
        }
        nextLook = Comparators.min(nextLook, deadline);
        try {
            clock.sleep(Comparators.max(Duration.between(clock.now(), nextLook), Duration.ZERO)
                    .plusMillis(1));
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        }
    }

    private List<JobStatus> query(String command, List<JobId> jobs, String meansNone) {
        List<JobStatus> found = new ArrayList<>();
        for (List<Long> batch :
                Lists.partition(jobs.stream().map(JobId::number).distinct().toList(), IDS_PER_QUERY)) {
            ExecResult answer = login.attempt(command + Joiner.on(',').join(batch), "");
            if (answer.succeeded() || !answer.stderr().contains(meansNone)) {
                found.addAll(JobRecords.read(
                        LoginHost.checked("cannot ask about jobs", answer).stdout()));
            }
        }
        return found;
    }

    private boolean accountedFor(JobId id) {
        return parts(id).stream().allMatch(part -> part.state().ended());
    }

    /** An id without elements that turns out to be an array does not say how many there should be. */
    private boolean mayLackRecords(JobId id) {
        return partIds(id).stream().anyMatch(part -> !recordsOf(id).containsKey(part))
                || (id.elements().isEmpty() && !recordsOf(id).containsKey(id));
    }

    private List<JobState> states() {
        return latest.stream().map(JobStatus::state).toList();
    }

    private Map<JobId, JobStatus> recordsOf(JobId id) {
        return records.computeIfAbsent(id.number(), number -> new HashMap<>());
    }

    private List<JobId> partIds(JobId id) {
        if (!id.elements().isEmpty()) {
            return id.elements().stream().map(id::element).toList();
        }
        return recordsOf(id).isEmpty()
                ? List.of(id)
                : recordsOf(id).keySet().stream()
                        .sorted(Comparator.comparing(part -> Iterables.getFirst(part.elements(), -1)))
                        .toList();
    }

    private List<JobStatus> parts(JobId id) {
        return partIds(id).stream()
                .map(part -> Optional.ofNullable(recordsOf(id).get(part)).orElseGet(() -> unknown(part)))
                .toList();
    }

    private JobStatus statusOf(JobId id) {
        List<JobStatus> parts = parts(id);
        if (parts.get(0).id().equals(id)) {
            return parts.get(0);
        }
        return JobStatus.builder()
                .from(Collections.min(parts, Comparator.comparingInt(JobTracker::precedence)))
                .id(id)
                .name(Collections.max(Lists.transform(parts, JobStatus::name)))
                .elapsed(Collections.max(Lists.transform(parts, JobStatus::elapsed)))
                .nodes(parts.stream()
                        .flatMap(part -> part.nodes().stream())
                        .distinct()
                        .toList())
                .elements(parts)
                .build();
    }

    /** The element that speaks for its array is the first with the lowest value. */
    private static int precedence(JobStatus element) {
        if (element.state() == JobState.RUNNING) {
            return 0;
        }
        if (element.state() == JobState.UNKNOWN) {
            return 3;
        }
        return !element.state().ended() ? 1 : element.succeeded() ? 4 : 2;
    }

    static JobStatus unknown(JobId id) {
        return JobStatus.builder()
                .id(id)
                .state(JobState.UNKNOWN)
                .reason(
                        id.elements().isEmpty()
                                ? "Slurm has no record of it"
                                : "Slurm has no record of it; it keeps none of an element that is cancelled while it waits")
                .build();
    }
}
