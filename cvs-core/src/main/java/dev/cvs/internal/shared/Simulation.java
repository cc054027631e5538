package dev.cvs.internal.shared;

import dev.cvs.RunClock;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.suite.JobSpec;
import java.util.Optional;

/** An orchestrator that drives no real nodes, such as the test kit's fake. A runner keeps its time and uses its stand-ins. */
public interface Simulation {
    RunClock clock();

    /** What to run in the place of the job, if anything. */
    Optional<TrainingJob> standIn(JobSpec job, JobContext context);
}
