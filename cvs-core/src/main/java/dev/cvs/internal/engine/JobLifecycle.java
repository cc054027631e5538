package dev.cvs.internal.engine;

import dev.cvs.CancelledException;
import dev.cvs.RunClock;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.Simulation;
import dev.cvs.internal.shared.Workload;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Drives one instance of a job through its stages, and cleans up whichever way it ends. */
final class JobLifecycle {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
    private static final Duration MAX_PAUSE = Duration.ofMillis(400);

    /** Every poll costs the nodes a little, so a job that has been silent for so many is asked half as often. */
    private static final int POLLS_UNTIL_QUIET = 25;

    private static final int MAX_POLLS_AFTER_DEADLINE = 200;

    private final RunSetup setup;
    private final JobExecution execution;
    private final StageRunner stages;
    private final Orchestrator view;
    private final RunClock clock;
    private final JobSupervisor supervisor;

    /** The job's time starts now. */
    private JobLifecycle(
            RunSetup setup, JobExecution execution, StageRunner stages, Orchestrator view, RunClock clock) {
        this.clock = clock;
        this.setup = setup;
        this.execution = execution;
        this.stages = stages;
        this.view = view;
        supervisor = new JobSupervisor(clock, execution.spec(), execution.logs(), setup.cancellation());
    }

    /** If the thread is interrupted, the job is ended and cleaned up, and the interrupt flag is set again. */
    static Outcome run(RunSetup setup, JobExecution execution) {
        StageRunner stages = new StageRunner(execution.spec());
        execution.run(
                setup.clock(), stages, (view, clock) -> new JobLifecycle(setup, execution, stages, view, clock).run());
        return execution.logs().keep(stages.outcome.build());
    }

    private void run() {
        Orchestrator supervised = new SupervisedOrchestrator(view, supervisor);
        try {
            stages.watch(setup, supervised, () -> create(supervised).ifPresent(this::drive));
        } finally {
            cleanUp();
            setup.events().jobPrinted(execution.spec(), supervisor.takePrinted());
        }
    }

    private Optional<TrainingJob> create(Orchestrator supervised) {
        JobContext context = JobContext.builder()
                .orchestrator(supervised)
                .id(execution.id())
                .env(execution.spec().env())
                .thresholds(execution.spec().thresholds())
                .clock(clock)
                .heardUntil(supervisor::heardUntil)
                .build();
        Workload<?> workload =
                Workload.of(execution.spec().factory(), execution.spec().config());
        return stages.get("creating the job", () -> standIn(context).orElseGet(() -> workload.create(context)));
    }

    private Optional<TrainingJob> standIn(JobContext context) {
        return setup.orchestrator() instanceof Simulation simulation
                ? simulation.standIn(execution.spec(), context)
                : Optional.empty();
    }

    private void drive(TrainingJob job) {
        try {
            Optional<List<Finding>> obstacles = stages.get("prepare", () -> List.copyOf(job.prepare()));
            obstacles.ifPresent(stages.outcome::addAllFindings);
            boolean ready = obstacles
                    .filter(found -> found.stream().noneMatch(Finding::blocks))
                    .isPresent();
            boolean verified = false;
            if (ready
                    && stages.attempt("launch", setup.cancellation()::check)
                    && stages.attempt("launch", job::launch)) {
                stages.attempt("poll", () -> follow(job));
                supervisor.windDown();
                if (!stages.wasInterrupted()) {
                    stages.attempt("verify", () -> stages.outcome.from(job.verify()));
                    verified = !stages.wasInterrupted();
                }
            }
            if (ready && stages.wasInterrupted() && !verified) {
                salvage(job);
            }
        } finally {
            supervisor.windDown();
            stages.attempt("close", job::close);
        }
    }

    /** The job is asked before its processes are ended, which it would take for crashes. */
    private void salvage(TrainingJob job) {
        supervisor.windDown();
        new StageRunner(execution.spec())
                .get("verify", job::verify)
                .ifPresent(seen -> stages.outcome.from(UnreportedFailures.settled(seen, supervisor.endings())));
    }

    private void follow(TrainingJob job) {
        Duration pause = FIRST_PAUSE;
        String status = "";
        supervisor.noteActivity();
        Instant activity = supervisor.lastActivity();
        int silentPolls = 0;
        for (Progress progress = poll(job); !progress.over(); progress = poll(job)) {
            if (!progress.status().equals(status)) {
                status = progress.status();
                supervisor.noteProgress();
            }
            setup.events().jobPolled(execution.spec(), progress, supervisor.elapsed());
            setup.cancellation().check();
            Optional<String> missed = supervisor.missedDeadline();
            if (missed.isPresent()) {
                expire(job, missed.get());
                return;
            }
            pause = supervisor.takeHurry() ? FIRST_PAUSE : Collections.min(List.of(pause.multipliedBy(2), MAX_PAUSE));
            silentPolls = supervisor.lastActivity().equals(activity) ? silentPolls + 1 : 0;
            activity = supervisor.lastActivity();
            sleep(silentPolls < POLLS_UNTIL_QUIET ? pause : pause.multipliedBy(2));
        }
        supervisor.stall().ifPresent(stages::missDeadline);
    }

    private Progress poll(TrainingJob job) {
        Progress progress = job.poll();
        setup.events().jobPrinted(execution.spec(), supervisor.takePrinted());
        setup.cancellation().check();
        return progress;
    }

    /** The job hears of it through its processes, and gets the last of their output. */
    private void expire(TrainingJob job, String why) {
        stages.missDeadline(why);
        supervisor.expire(why);
        for (int polls = 0;
                polls < MAX_POLLS_AFTER_DEADLINE && !job.poll().over() && supervisor.anyRunning();
                polls++) {
            sleep(FIRST_PAUSE);
        }
    }

    private void cleanUp() {
        stages.noteInterrupt();
        supervisor.windDown();
        stages.attempt("stopping processes", supervisor::stopAll);
        stages.outcome.addAllFindings(
                UnreportedFailures.of(stages.outcome.build(), supervisor.endings(), stages.missedDeadline()));
        if (supervisor.heldUp()) {
            stages.outcome.findings(
                    UnreportedFailures.excusingLateness(stages.outcome.build().findings()));
        }
        stages.cleanUp(view);
    }

    private void sleep(Duration pause) {
        try {
            clock.sleep(pause);
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        }
    }
}
