package dev.cvs.internal.engine;

import dev.cvs.CancelledException;
import dev.cvs.RunClock;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Drives one instance of a job through its stages, and cleans up whichever way it ends. */
final class JobRun {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(400);
    private static final int MOST_POLLS_AFTER_DEADLINE = 200;

    private final RunSetup setup;
    private final Instance instance;
    private final Attempts attempts;
    private final Orchestrator view;
    private final RunClock clock;
    private final Supervision supervision;

    /** The job's time starts now. */
    private JobRun(RunSetup setup, Instance instance, Attempts attempts, Orchestrator view, RunClock clock) {
        this.clock = clock;
        this.setup = setup;
        this.instance = instance;
        this.attempts = attempts;
        this.view = view;
        supervision = new Supervision(clock, instance.spec(), instance.logs());
    }

    /** If the thread is interrupted, the job is ended and cleaned up, and the interrupt flag is set again. */
    static Outcome run(RunSetup setup, Instance instance) {
        Attempts attempts = new Attempts(instance.spec());
        instance.run(
                setup.clock(), attempts, (view, clock) -> new JobRun(setup, instance, attempts, view, clock).run());
        return instance.logs().keep(attempts.outcome.build());
    }

    private void run() {
        Orchestrator supervised = new SupervisedOrchestrator(view, supervision);
        try {
            attempts.watch(setup.plugins(), supervised, () -> create(supervised).ifPresent(this::drive));
        } finally {
            cleanUp();
        }
    }

    private Optional<TrainingJob> create(Orchestrator supervised) {
        JobContext context = JobContext.builder()
                .orchestrator(supervised)
                .id(instance.id())
                .env(instance.spec().env())
                .thresholds(instance.spec().thresholds())
                .clock(clock)
                .heardUntil(supervision::heardUntil)
                .build();
        return attempts.get("creating the job", () -> instance.spec().workload().create(context));
    }

    private void drive(TrainingJob job) {
        try {
            Optional<List<Finding>> obstacles = attempts.get("prepare", () -> List.copyOf(job.prepare()));
            obstacles.ifPresent(attempts.outcome::addAllFindings);
            boolean ready = obstacles
                    .filter(found -> found.stream().noneMatch(Finding::blocks))
                    .isPresent();
            boolean verified = false;
            if (ready && attempts.attempt("launch", job::launch)) {
                attempts.attempt("poll", () -> follow(job));
                supervision.windDown();
                if (!attempts.wasInterrupted()) {
                    attempts.attempt("verify", () -> attempts.outcome.from(job.verify()));
                    verified = !attempts.wasInterrupted();
                }
            }
            if (ready && attempts.wasInterrupted() && !verified) {
                salvage(job);
            }
        } finally {
            supervision.windDown();
            attempts.attempt("close", job::close);
        }
    }

    /** The job is asked before its processes are ended, which it would take for crashes. */
    private void salvage(TrainingJob job) {
        supervision.windDown();
        new Attempts(instance.spec())
                .get("verify", job::verify)
                .ifPresent(seen -> attempts.outcome.from(LooseEnds.settled(seen, supervision.endings())));
    }

    private void follow(TrainingJob job) {
        Duration pause = FIRST_PAUSE;
        String status = "";
        supervision.noteActivity();
        for (Progress progress = job.poll(); !progress.over(); progress = job.poll()) {
            if (!progress.status().equals(status)) {
                status = progress.status();
                supervision.noteProgress();
            }
            String shown = status;
            Duration elapsed = supervision.elapsed();
            setup.tell(listener -> listener.jobPolled(instance.spec(), shown, elapsed));
            Optional<String> missed = supervision.missedDeadline();
            if (missed.isPresent()) {
                expire(job, missed.get());
                return;
            }
            pause = supervision.takeHurry()
                    ? FIRST_PAUSE
                    : Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
            sleep(pause);
        }
        supervision.stall().ifPresent(attempts::missDeadline);
    }

    /** The job hears of it through its processes, and gets the last of their output. */
    private void expire(TrainingJob job, String why) {
        attempts.missDeadline(why);
        supervision.expire(why);
        for (int polls = 0;
                polls < MOST_POLLS_AFTER_DEADLINE && !job.poll().over() && supervision.anyRunning();
                polls++) {
            sleep(FIRST_PAUSE);
        }
    }

    private void cleanUp() {
        attempts.noteInterrupt();
        supervision.windDown();
        attempts.attempt("stopping processes", supervision::stopAll);
        attempts.outcome.addAllFindings(
                LooseEnds.of(attempts.outcome.build(), supervision.endings(), attempts.missedDeadline()));
        if (supervision.heldUp()) {
            attempts.outcome.findings(
                    LooseEnds.excusingLateness(attempts.outcome.build().findings()));
        }
        attempts.cleanUp(view);
    }

    private void sleep(Duration pause) {
        try {
            clock.sleep(pause);
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        }
    }
}
