package dev.cvs.internal.engine;

import dev.cvs.CancelledException;
import dev.cvs.CvsException;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.Watcher;
import dev.cvs.result.Finding;
import dev.cvs.suite.JobSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drives one job through its stages, and cleans up whichever way it ends. */
final class JobRun {
    static final Finding INTERRUPTION = Finding.error("interrupted", "the run was interrupted");

    private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(400);
    private static final int MOST_POLLS_AFTER_DEADLINE = 200;

    private final RunSetup setup;
    private final JobSpec spec;
    private final String id;

    private final JobLogs logs;
    private final Orchestrator view;
    private final Supervision supervision;
    private final Outcome.Builder outcome = Outcome.builder();
    private Optional<String> missedDeadline = Optional.empty();
    private boolean interrupted;

    /** The view is the job's own. Its time starts now. */
    JobRun(RunSetup setup, JobSpec spec, String id, Orchestrator view, JobLogs logs) {
        this.setup = setup;
        this.spec = spec;
        this.id = id;
        this.view = view;
        this.logs = logs;
        supervision = new Supervision(setup.clock(), spec, logs);
    }

    /** On return the interrupt flag is clear; see {@link #wasInterrupted}. */
    Outcome run() {
        try {
            watched(new SupervisedOrchestrator(view, supervision));
        } finally {
            cleanUp();
        }
        return logs.located(outcome.build());
    }

    boolean wasInterrupted() {
        return interrupted;
    }

    private void watched(Orchestrator orchestrator) {
        Map<String, Watcher.Snapshot> snapshots = new LinkedHashMap<>();
        for (String name : spec.watch()) {
            attempt(
                    "watcher " + name,
                    () -> snapshots.put(name, setup.plugins().watcher(name).snapshot(orchestrator.host())));
        }
        if (!interrupted) {
            attempt("creating the job", () -> {
                JobContext context = JobContext.builder()
                        .orchestrator(orchestrator)
                        .id(id)
                        .env(spec.env())
                        .clock(setup.clock())
                        .build();
                TrainingJob job = spec.workload().create(context);
                try {
                    stages(job);
                } finally {
                    supervision.windDown();
                    attempt("close", job::close);
                }
            });
        }
        if (!interrupted) {
            snapshots.forEach(
                    (name, snapshot) -> attempt("watcher " + name, () -> outcome.addAllFindings(snapshot.compare())));
        }
    }

    private void stages(TrainingJob job) {
        List<Finding> obstacles = new ArrayList<>();
        boolean prepared = attempt("prepare", () -> obstacles.addAll(job.prepare()));
        outcome.addAllFindings(obstacles);
        if (prepared && obstacles.stream().noneMatch(Finding::blocks) && attempt("launch", job::launch)) {
            attempt("poll", () -> follow(job));
            supervision.windDown();
            if (!interrupted) {
                attempt("verify", () -> outcome.from(job.verify()));
            }
        }
    }

    private void follow(TrainingJob job) {
        Duration pause = FIRST_PAUSE;
        String status = "";
        supervision.noteActivity();
        for (Progress progress = job.poll(); !progress.over(); progress = job.poll()) {
            if (!progress.status().equals(status)) {
                status = progress.status();
                supervision.noteActivity();
            }
            String shown = status;
            setup.tell(listener -> listener.jobPolled(spec, shown, supervision.elapsed()));
            missedDeadline = supervision.missedDeadline();
            if (missedDeadline.isPresent()) {
                supervision.expire(missedDeadline.get());
                // The job hears of it through its processes, and gets the last of their output.
                for (int polls = 0;
                        polls < MOST_POLLS_AFTER_DEADLINE && !job.poll().over() && supervision.anyRunning();
                        polls++) {
                    sleep(FIRST_PAUSE);
                }
                return;
            }
            pause = supervision.takeHurry()
                    ? FIRST_PAUSE
                    : Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
            sleep(pause);
        }
    }

    private void cleanUp() {
        interrupted |= Thread.interrupted();
        supervision.windDown();

        attempt("stopping processes", supervision::stopAll);
        outcome.addAllFindings(LooseEnds.of(outcome.build(), supervision.endings(), missedDeadline));
        Runnable removal = () -> outcome.addAllFindings(LooseEnds.afterCleanUp(outcome.build(), view.cleanUp()));
        // Ctrl-C may come in the middle of this, too.
        if (!attempt("cleaning up", removal) && interrupted) {
            attempt("cleaning up", removal);
        }
    }

    private void sleep(Duration pause) {
        try {
            setup.clock().sleep(pause);
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        }
    }

    /** Runs code that is not the engine's, turns whatever it throws into a finding, and says whether it got through. */
    private boolean attempt(String stage, Runnable step) {
        try {
            step.run();
            return true;
        } catch (Supervision.DeadlinePassed e) {
            missedDeadline = missedDeadline.or(() -> Optional.ofNullable(e.getMessage()));
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            if (Thread.interrupted() || e instanceof CancelledException) {
                interrupted = true;
                outcome.addFindings(INTERRUPTION);
            } else {
                LOG.debug("{} of job {} failed", stage, spec.title(), e);
                String origin =
                        e.getStackTrace().length == 0 || e instanceof CvsException ? "" : " at " + e.getStackTrace()[0];
                outcome.addFindings(Finding.error(
                        "exception", stage + " failed: " + (e instanceof CvsException ? e.getMessage() : e) + origin));
            }
        }
        return false;
    }
}
