package dev.cvs.slurm;

import static java.util.Objects.requireNonNull;

import dev.cvs.ConfigException;
import dev.cvs.Shell;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.State;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Submits a farm and follows it. The job's own nodes only submit, so nothing is said about them. */
final class SlurmTasksJob implements TrainingJob {
    private final JobContext context;
    private final TaskFarm farm;
    private final Slurm slurm;
    private @Nullable FarmPlan plan;
    private @Nullable FarmRun run;
    private ProcessGroup guard = ProcessGroup.of();
    private boolean over;

    SlurmTasksJob(JobContext context, TaskFarm farm) {
        this.context = context;
        this.farm = farm;
        slurm = Slurm.on(context.orchestrator()).withClock(context.clock());
    }

    @Override
    public List<Finding> prepare() {
        try {
            plan = FarmPlan.survey(slurm, farm);
            return List.of();
        } catch (ConfigException | SlurmException e) {
            return List.of(Finding.error("not-run", String.valueOf(e.getMessage())));
        }
    }

    @Override
    public void launch() {
        FarmPlan found = requireNonNull(plan);
        // It is not followed, so that a login node may be out of reach for as long as Slurm's controller may.
        guard = slurm.login.start(
                "guard",
                LoginHost.CANCEL + LoginHost.script("farm-guard.sh", Shell.quote(found.receipts(context.id()))));
        run = FarmRun.submit(slurm, found, context.id());
    }

    @Override
    public Progress poll() {
        FarmRun tasks = requireNonNull(run);
        over = tasks.advance();
        List<JobStatus> elements = tasks.elements();
        long ended = elements.stream().filter(task -> task.state().ended()).count();
        long running = elements.stream()
                .filter(task -> task.state() == JobState.RUNNING)
                .count();
        String waiting = elements.stream()
                .filter(task -> running == 0 && task.state() == JobState.PENDING)
                .findFirst()
                .map(task -> "; " + task.describe())
                .orElse("");
        return over
                ? Progress.finished()
                : Progress.running(
                        ended + " of " + elements.size() + " tasks finished, " + running + " running" + waiting);
    }

    @Override
    public Outcome verify() {
        boolean overdue = !over || guard.poll().stream().anyMatch(status -> status.state() == State.TIMED_OUT);
        return TaskJudge.outcome(requireNonNull(run).results(), overdue)
                .skipped(context.nodes())
                .build();
    }

    /** The guard would cancel the tasks too, but would not wait for them to leave the queue. */
    @Override
    public void close() {
        if (run != null && !over) {
            run.cancel();
        }
    }
}
