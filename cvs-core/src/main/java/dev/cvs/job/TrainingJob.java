package dev.cvs.job;

import dev.cvs.cluster.State;
import dev.cvs.result.Finding;
import java.util.List;

/**
 * The lifecycle of every job type, training or not. The engine calls the stages in order, on one thread.
 *
 * <p>The engine keeps the deadlines, saves the logs, applies the thresholds, and ends every process that the job
 * started, however the job ends. An exception from any stage makes the job {@code ERROR}.
 */
public interface TrainingJob extends AutoCloseable {
    /**
     * Checks preconditions on every node and stages files. Fail here, by name, rather than ten minutes into a run.
     *
     * @return what is wrong; anything but a warning ends the job
     */
    List<Finding> prepare();

    /** Starts the work and returns at once. */
    void launch();

    /**
     * Takes in new output, advances any inner stages and says whether the job is over. It never sleeps. When a deadline
     * passes, the engine ends the job's processes, and the next polls see them as {@link State#TIMED_OUT}.
     */
    Progress poll();

    /** Turns what was seen into measurements and findings. It is called after a failed or timed-out run too. */
    Outcome verify();

    /** Frees whatever the job holds on the runner. It is always called. */
    @Override
    default void close() {}
}
