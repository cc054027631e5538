package dev.cvs.internal.engine;

import com.google.common.collect.ImmutableList;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.job.Progress;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.RunProgress;
import dev.cvs.suite.Suite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Tells the listeners of one run what happens, on the run's thread. A listener's failure changes nothing. */
public final class RunEvents {
    private final List<RunListener> listeners;
    private final Cancellation cancellation;
    private final int jobCount;
    private ImmutableList<JobResult> finished = ImmutableList.of();
    private volatile RunProgress latest;

    RunEvents(List<RunListener> listeners, Cancellation cancellation, int jobCount) {
        this.listeners = new ArrayList<>(listeners);
        this.cancellation = cancellation;
        this.jobCount = jobCount;
        latest = new RunProgress(jobCount, finished, Optional.empty(), "", OptionalDouble.empty(), Duration.ZERO);
    }

    /** For work that has no listeners. */
    static RunEvents unheard() {
        return new RunEvents(List.of(), new Cancellation(), 1);
    }

    void add(RunListener listener) {
        listeners.add(listener);
    }

    /** Any thread may ask. */
    public RunProgress latest() {
        return latest;
    }

    /** A resumed run has results already. */
    void runStarted(Suite suite, List<JobResult> kept) {
        finished = ImmutableList.copyOf(kept);
        tell(listener -> listener.runStarted(suite));
        progressed(Optional.empty(), Progress.running(""), Duration.ZERO);
    }

    void jobStarted(JobSpec job, List<String> nodes) {
        tell(listener -> listener.jobStarted(job, nodes));
        progressed(Optional.of(job), Progress.running("preparing"), Duration.ZERO);
    }

    void jobPolled(JobSpec job, Progress progress, Duration elapsed) {
        tell(listener -> listener.jobPolled(job, progress.status(), elapsed));
        progressed(Optional.of(job), progress, elapsed);
    }

    void jobPrinted(JobSpec job, List<ProcessStatus> statuses) {
        statuses.forEach(status -> tell(listener -> listener.jobPrinted(job, status.node(), status.lines())));
    }

    void jobFinished(JobResult result) {
        finished =
                ImmutableList.<JobResult>builder().addAll(finished).add(result).build();
        tell(listener -> listener.jobFinished(result));
        progressed(Optional.empty(), Progress.running(""), Duration.ZERO);
    }

    void runFinished(RunResult result) {
        tell(listener -> listener.runFinished(result));
    }

    private void progressed(Optional<JobSpec> job, Progress progress, Duration elapsed) {
        latest = new RunProgress(jobCount, finished, job, progress.status(), progress.fraction(), elapsed);
        tell(listener -> listener.progressed(latest));
    }

    private void tell(Consumer<RunListener> event) {
        listeners.removeIf(listener -> !cancellation.allow(() -> tell(listener, event)));
    }

    private void tell(RunListener listener, Consumer<RunListener> event) {
        try {
            event.accept(listener);
        } catch (RuntimeException e) {
            if (Cancellation.explains(e)) {
                cancellation.request();
            } else {
                LoggerFactory.getLogger(RunEvents.class).warn("A run listener failed", e);
            }
        }
    }
}
