package dev.cvs.suite;

import com.google.common.collect.ImmutableList;
import dev.cvs.result.JobResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * How far a run has come.
 *
 * @param jobCount the jobs of the suite, counting each cell of a matrix
 * @param finished the results so far, in order
 * @param job the job that is running, if one is
 * @param status that job's own words, such as {@code step 40/100}
 * @param jobFraction the part of that job that is done, from 0 to 1, if it can tell
 * @param jobElapsed how long that job has run
 */
public record RunProgress(
        int jobCount,
        List<JobResult> finished,
        Optional<JobSpec> job,
        String status,
        OptionalDouble jobFraction,
        Duration jobElapsed) {
    public RunProgress {
        finished = ImmutableList.copyOf(finished);
    }

    /** The part of the run that is done, from 0 to 1. Every job has the same weight. */
    public double fraction() {
        return (finished.size() + jobFraction.orElse(0)) / jobCount;
    }
}
