package dev.cvs.slurm;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.RunClock;
import dev.cvs.Shell;
import dev.cvs.cluster.Orchestrator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A Slurm cluster, driven through its commands on a login node. It is immutable and safe for use by many threads.
 *
 * <pre>{@code
 * try (Orchestrator login = Orchestrator.open(Cluster.local())) {
 *     Slurm slurm = Slurm.on(login);
 *     JobId id = slurm.submit(BatchJob.builder("hello", "srun hostname").build());
 *     JobStatus end = slurm.await(List.of(id), Duration.ofHours(1)).get(0);
 * }
 * }</pre>
 *
 * <p>Every method may throw a {@link SlurmException}.
 */
public final class Slurm {
    /** How the reason of every drain of ours begins. */
    public static final String DRAIN_MARK = "cvs: ";

    private static final int IDS_PER_CANCEL = 1000;
    private static final Duration CANCEL_PATIENCE = Duration.ofSeconds(90);

    final LoginHost login;
    final RunClock clock;

    private Slurm(LoginHost login, RunClock clock) {
        this.login = login;
        this.clock = clock;
    }

    /** Runs Slurm's commands on the orchestrator's first host: this machine, or a login node over SSH. */
    public static Slurm on(Orchestrator orchestrator) {
        return new Slurm(new LoginHost(orchestrator), RunClock.system());
    }

    /** Waits by this clock. */
    public Slurm withClock(RunClock clock) {
        return new Slurm(login, clock);
    }

    /** Queues the job. */
    public JobId submit(BatchJob job) {
        return submitOnce(job, "");
    }

    /** The receipt, unless it is empty, is a file that gets the job's number; if it has one already, that is the job. */
    JobId submitOnce(BatchJob job, String receipt) {
        String what = "cannot submit " + job.name();
        // Slurm 22.05 takes a dependency on a job that it has forgotten as met, and later releases refuse it.
        List<JobStatus> earlier = status(job.afterOk());
        for (JobStatus status : earlier) {
            if (status.state() == JobState.UNKNOWN) {
                throw new SlurmException(
                        SlurmException.Kind.REFUSED,
                        what,
                        "it depends on " + status.id() + ", which is " + status.describe());
            }
        }
        boolean doomed = earlier.stream().anyMatch(status -> status.state().ended() && !status.succeeded());
        // A doomed job is queued only to have a number, and cannot pass even if its cancel is lost.
        BatchJob queued = new BatchJob.Builder()
                .from(job)
                .afterOk(earlier.stream()
                        .filter(status -> !status.state().ended())
                        .map(JobStatus::id)
                        .toList())
                .script(doomed ? "echo 'a job that this one depends on has failed' >&2; exit 1" : job.script())
                .build();
        String script = LoginHost.CANCEL
                + LoginHost.script(
                        "submit.sh",
                        Shell.path(job.workDir().orElse(".")),
                        Shell.path(job.logDir()),
                        SbatchDirectives.logPattern(job),
                        doomed ? "cancel" : "release",
                        Shell.quote(receipt),
                        Shell.join(SbatchDirectives.options(queued)));
        String number = Streams.findLast(
                        login.run(what, script, queued.toScript()).lines())
                .filter(line -> line.matches("[1-9]\\d{0,9}"))
                .orElseThrow(() -> new SlurmException(
                        SlurmException.Kind.UNAVAILABLE, what, "the answer does not end with a job's number"));
        return new JobId(
                Long.parseLong(number), job.array().map(JobArray::indices).orElse(List.of()));
    }

    /**
     * Queues a job for each suite, and the report job. If Slurm refuses one, none is left in the queue.
     *
     * @throws ConfigException if a file cannot be read, or the folder is not empty
     */
    public PipelineRun submit(Pipeline pipeline) {
        return PipelineRun.submit(this, pipeline);
    }

    /**
     * Queues the tasks, in as many arrays as the cluster's limits call for. If Slurm refuses one, none is left in the queue.
     *
     * @throws ConfigException if there are no tasks, the image is missing, or another farm is using the results folder
     */
    public FarmRun submit(TaskFarm farm) {
        return FarmRun.submit(this, FarmPlan.survey(this, farm), "api");
    }

    /**
     * The pipeline that was submitted into this folder.
     *
     * @throws ConfigException if none was
     */
    public PipelineRun pipeline(String folder) {
        return PipelineRun.open(this, folder);
    }

    /** One status for each id, in order. It takes one squeue, and one sacct if squeue has forgotten some. */
    public List<JobStatus> status(Collection<JobId> ids) {
        return track(ids).look();
    }

    /**
     * Waits until the jobs are over and returns their statuses, in order. It asks less and less often, down to twice a
     * minute, and rides out five minutes without an answer. A job of which Slurm has no record ends as {@link
     * JobState#UNKNOWN}. A timeout or an interrupt leaves the jobs as they are.
     */
    public List<JobStatus> await(Collection<JobId> ids, Duration timeout) {
        return track(ids).await(timeout, statuses -> {});
    }

    /**
     * Cancels the jobs, in order, and waits until they have left the queue. Those that are over are left as they are. A cancel
     * that does not take effect is sent again, and in the end it throws.
     */
    public void cancel(Collection<JobId> ids) {
        track(ids).awaitDeparture(CANCEL_PATIENCE, () -> {
            for (List<JobId> batch : Iterables.partition(ids, IDS_PER_CANCEL)) {
                login.run(
                        "cannot cancel jobs", "scancel --quiet " + Shell.join(Lists.transform(batch, JobId::toString)));
            }
        });
    }

    /**
     * Drains each node with its reason, after {@link #DRAIN_MARK}. Running jobs go on. A node that someone else has
     * drained, or that is down, keeps its reason. Slurm allows this only to its operators.
     */
    public List<NodeChange> drain(Map<String, String> reasons) {
        return new Drains(login).drain(reasons);
    }

    /** What {@link #drain(Map)} would do now. It changes nothing. */
    public List<NodeChange> previewDrain(Map<String, String> reasons) {
        return new Drains(login).preview(reasons);
    }

    /** Lists the nodes that are out of service, with one call to the controller. */
    public DrainCensus drains() {
        return new Drains(login).census();
    }

    /** Puts back into service those of the nodes whose reason begins with {@link #DRAIN_MARK}. */
    public List<NodeChange> resume(Collection<String> nodes) {
        return new Drains(login).resume(nodes);
    }

    /** Runs a step that submits jobs and adds their ids to the list. If it fails, they are cancelled. */
    List<JobId> submitAllOrNone(Consumer<List<JobId>> step) {
        List<JobId> submitted = new ArrayList<>();
        try {
            step.accept(submitted);
            return List.copyOf(submitted);
        } catch (RuntimeException e) {
            undo(e, () -> cancel(Lists.reverse(submitted)));
            throw e;
        }
    }

    /** Tidies up after a failure, which may have been an interrupt, without hiding it. */
    static void undo(RuntimeException failure, Runnable tidying) {
        boolean interrupted = Thread.interrupted();
        try {
            tidying.run();
        } catch (CvsException e) {
            failure.addSuppressed(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    JobTracker track(Collection<JobId> ids) {
        return new JobTracker(login, clock, ids);
    }
}
