package dev.cvs.training.internal.run;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import dev.cvs.RunClock;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.internal.shared.Durations;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.result.Finding;
import dev.cvs.training.internal.plan.FrameworkRecipe;
import dev.cvs.training.internal.read.LiveJudge;
import dev.cvs.training.internal.read.ProcessEndings;
import dev.cvs.training.internal.read.RunLogs;
import dev.cvs.training.internal.read.SetUpMistakes;
import dev.cvs.training.internal.read.StepProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a framework on all nodes: it follows their logs, and ends the run once it is lost. */
final class LiveRun {
    /** After a node's own failure: time for its launcher to name the rank, and for other nodes to fail the same way. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    /** After a mere echo: time for the node that caused it to show itself. */
    private static final Duration LONG_GRACE = Duration.ofSeconds(10);

    final RunLogs logs;

    private final FrameworkRecipe recipe;
    private final int ranksPerNode;
    private final ProcessGroup processes;
    private final JobContext context;
    private final RunClock clock;
    private final Supplier<Instant> heardUntil;
    private final ProcessEndings endings;
    private final StepProgress progress;
    private Optional<String> missedDeadline = Optional.empty();
    private @Nullable Instant lostAt;
    private List<Finding> laggards = List.of();
    private boolean stopped;
    private boolean expired;

    LiveRun(FrameworkRecipe recipe, int ranksPerNode, RunLogs logs, ProcessGroup processes, JobContext context) {
        heardUntil = context.heardUntil();
        this.ranksPerNode = ranksPerNode;
        this.recipe = recipe;
        this.logs = logs;
        this.processes = processes;
        this.context = context;
        clock = context.clock();
        endings = new ProcessEndings(logs.names());
        progress = new StepProgress(logs, clock.now());
    }

    /** Takes in new output, and says whether every process has ended. */
    boolean poll() {
        List<ProcessStatus> statuses = processes.poll();
        Instant now = clock.now();
        statuses.stream()
                .filter(status -> status.state() == State.TIMED_OUT)
                .findFirst()
                .ifPresent(this::noteExpiry);
        for (ProcessStatus status : statuses) {
            logs.accept(status.node(), status.lines(), now);
            if (endings.add(status, now) && !ProcessEndings.saysNothingOfTraining(status)) {
                logs.ended(status, now);
            }
        }
        progress.update(now);
        if (!stopped && (endings.all() || isTimeToStop(now))) {
            if (recipe.usesPyTorch() && hangs()) {
                laggards = HangInquiry.ask(context, recipe, ranksPerNode);
            }
            abandon();
        }
        return endings.all();
    }

    String status() {
        return progress.status();
    }

    double fraction() {
        return progress.fraction();
    }

    void stop() {
        disregardDeaths();
        processes.stop();
    }

    /** Ends the run unless it is over. */
    void abandon() {
        if (!endings.all()) {
            stop();
        }
    }

    Outcome judge(List<String> keys) {
        // A poll that was under way when the engine ended the processes may have brought their answer to that.
        Map<String, FailureEvidence> signs =
                Maps.filterValues(signs(), sign -> !expired || sign.cause() != FailureCause.TERMINATED);
        return new LiveJudge(
                        logs, endings, progress, recipe.everyNodeLogs(), new SetUpMistakes(keys, progress.hasStepped()))
                .judge(signs, missedDeadline, laggards);
    }

    /** Whether ranks wait, and no node shows a failure of its own. */
    private boolean hangs() {
        Collection<FailureEvidence> signs = signs().values();
        return missedDeadline.isPresent()
                || (signs.stream().anyMatch(sign -> sign.cause() == FailureCause.COLLECTIVE_TIMEOUT)
                        && signs.stream().noneMatch(sign -> sign.cause().isOwn()));
    }

    /** The engine has ended the processes, so what they say now is about that. */
    private void noteExpiry(ProcessStatus late) {
        if (!stopped) {
            expired = true;
            missedDeadline = Optional.of(late.problem().orElse("the job passed its deadline"));
        }
        disregardDeaths();
    }

    private boolean isTimeToStop(Instant now) {
        Collection<FailureEvidence> signs = signs().values();
        boolean unusable = !endings.errors().isEmpty();
        if (!unusable && signs.isEmpty() && logs.alarms().isEmpty()) {
            missedDeadline = overdue(heardUntil.get());
            return missedDeadline.isPresent();
        }
        lostAt = requireNonNullElse(lostAt, now);
        boolean onlyEchoes =
                !unusable && signs.stream().allMatch(sign -> sign.cause().isEcho());
        Duration grace = onlyEchoes ? LONG_GRACE : GRACE;
        return signs.isEmpty() || !now.isBefore(lostAt.plus(grace));
    }

    private Optional<String> overdue(Instant now) {
        boolean stepped = progress.hasStepped();
        Duration limit =
                stepped ? recipe.config().stepTimeout() : recipe.config().startupTimeout();
        if (now.isBefore(progress.lastStepAt().plus(limit))) {
            return Optional.empty();
        }
        String within = " within " + Durations.format(limit);
        return Optional.of(
                stepped
                        ? "no further step and no exit" + within + " (step_timeout)"
                        : "no first step" + within + " (startup_timeout)");
    }

    private void disregardDeaths() {
        stopped = true;
        logs.disregardDeaths();
    }

    private Map<String, FailureEvidence> signs() {
        return logs.signs(ranksPerNode);
    }
}
