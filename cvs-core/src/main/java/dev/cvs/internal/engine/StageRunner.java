package dev.cvs.internal.engine;

import dev.cvs.CvsException;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.journal.ReplayException;
import dev.cvs.internal.shared.Workload;
import dev.cvs.job.Outcome;
import dev.cvs.job.Watcher;
import dev.cvs.result.Finding;
import dev.cvs.suite.JobSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Runs code that is not the engine's, and turns whatever it throws into a finding. */
final class StageRunner {
    static final Finding INTERRUPTION = Finding.error("interrupted", "the run was interrupted");

    /** What has been seen so far. */
    final Outcome.Builder outcome = Outcome.builder();

    private final JobSpec spec;
    private Optional<String> missedDeadline = Optional.empty();
    private boolean interrupted;
    private boolean leftNothing;

    StageRunner(JobSpec spec) {
        this.spec = spec;
    }

    /** Says whether the step got through. */
    boolean attempt(String stage, Runnable step) {
        return get(stage, () -> {
                    step.run();
                    return true;
                })
                .isPresent();
    }

    /** The step's value, if it got through. */
    <T> Optional<T> get(String stage, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (ReplayException e) {
            throw e;
        } catch (JobSupervisor.DeadlinePassed e) {
            missDeadline(String.valueOf(e.getMessage()));
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            if (Thread.interrupted() || Cancellation.explains(e)) {
                interrupted = true;
                outcome.addFindings(INTERRUPTION);
            } else {
                LoggerFactory.getLogger(StageRunner.class).debug("{} of job {} failed", stage, spec.title(), e);
                String origin =
                        e.getStackTrace().length == 0 || e instanceof CvsException ? "" : " at " + e.getStackTrace()[0];
                outcome.addFindings(Finding.error(
                                "exception",
                                stage + " failed: " + (e instanceof CvsException ? e.getMessage() : e) + origin)
                        .labelled(
                                e instanceof CvsException
                                        ? Map.of()
                                        : Map.of("exception", e.getClass().getName())));
            }
        }
        return Optional.empty();
    }

    /** Has the job's watchers look at the hosts before and after the work. */
    void watch(RunSetup setup, Orchestrator view, Runnable work) {
        Map<String, Watcher.Snapshot> snapshots = new LinkedHashMap<>();
        boolean unasked = setup.defaultWatchers()
                && !spec.watch().contains(Watcher.NONE)
                && Workload.of(spec.factory(), spec.config()).loadsHardware();
        for (Watcher watcher : setup.plugins().watchers()) {
            String name = watcher.name();
            if (spec.watch().contains(name)) {
                attempt("watcher " + name, () -> snapshots.put(name, watcher.snapshot(view.host())));
            } else if (unasked && !interrupted) {
                attempt(
                        "watcher " + name,
                        () -> watcher.snapshotUnasked(view.host()).ifPresent(first -> snapshots.put(name, first)));
            }
        }
        if (!interrupted) {
            work.run();
        }
        if (!interrupted) {
            snapshots.forEach(
                    (name, snapshot) -> attempt("watcher " + name, () -> outcome.addAllFindings(snapshot.compare())));
        }
    }

    /** Ends and removes all that the view's job has on the nodes. */
    void cleanUp(Orchestrator view) {
        noteInterrupt();
        Runnable removal = () -> {
            List<Finding> remains = UnreportedFailures.afterCleanUp(outcome.build(), view.cleanUp());
            outcome.addAllFindings(remains);
            leftNothing = remains.isEmpty();
        };
        // Ctrl-C may come in the middle of this, too.
        if (!attempt("cleaning up", removal) && interrupted) {
            attempt("cleaning up", removal);
        }
    }

    /** Clears the thread's interrupt flag, so that cleaning up can wait for the nodes. */
    void noteInterrupt() {
        interrupted |= Thread.interrupted();
    }

    boolean leftNothing() {
        return leftNothing;
    }

    boolean wasInterrupted() {
        return interrupted;
    }

    void missDeadline(String why) {
        missedDeadline = missedDeadline.or(() -> Optional.of(why));
    }

    Optional<String> missedDeadline() {
        return missedDeadline;
    }
}
