package dev.cvs.suite;

import dev.cvs.result.JobResult;
import java.time.Duration;
import java.util.List;

/** Hears how a run is going, on the thread that runs it. An exception from a listener is logged and changes nothing. */
public interface RunListener {
    /** A job is about to be prepared on these nodes. A skipped job does not start. */
    default void jobStarted(JobSpec job, List<String> nodes) {}

    /** The job was polled. The status is the job's own, and often the same as last time. */
    default void jobPolled(JobSpec job, String status, Duration elapsed) {}

    /** The job has been judged and cleaned up, or was skipped. */
    default void jobFinished(JobResult result) {}
}
