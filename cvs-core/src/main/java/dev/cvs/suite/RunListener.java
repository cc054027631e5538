package dev.cvs.suite;

import dev.cvs.log.LogLine;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import java.time.Duration;
import java.util.List;

/**
 * Hears how a run is going, on the thread that runs it. An exception from a listener is logged and changes nothing. After a
 * cancel, a listener that blocks for more than a second is interrupted and hears no more.
 */
public interface RunListener {
    /** The run begins, or is resumed. */
    default void runStarted(Suite suite) {}

    /** A job is about to be prepared on these nodes. A skipped job does not start. */
    default void jobStarted(JobSpec job, List<String> nodes) {}

    /** The job was polled. The status is the job's own, and often the same as last time. */
    default void jobPolled(JobSpec job, String status, Duration elapsed) {}

    /** A process of the job has printed these lines. Secrets are masked. The groups of a {@link Locate} are not heard. */
    default void jobPrinted(JobSpec job, String node, List<LogLine> lines) {}

    /** The job has been judged and cleaned up, or was skipped. */
    default void jobFinished(JobResult result) {}

    /** The run has begun, or a job was started, polled or finished. */
    default void progressed(RunProgress progress) {}

    /** The run has ended and is saved, also if it was cancelled. */
    default void runFinished(RunResult result) {}
}
