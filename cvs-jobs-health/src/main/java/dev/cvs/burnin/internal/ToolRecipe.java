package dev.cvs.burnin.internal;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What one instance of a tool's job runs, and what it makes of the output. {@link ToolJob} does the running. */
public interface ToolRecipe {
    /** A command with the transcript that is to take its output. */
    record Task(Command command, ProcessOutput transcript) {}

    /**
     * Work that runs side by side, by node. The workers start once every server listens or has ended, and the servers are
     * stopped once every worker has ended.
     */
    record Stage(String name, Map<String, Task> servers, Map<String, Task> workers) {}

    /** Checks the preconditions on a node. */
    Command survey();

    /**
     * Takes the answers of the nodes that met the preconditions.
     *
     * @return why the job cannot run at all
     */
    List<Finding> begin(JobContext context, List<ExecResult> surveys);

    /** The next stage, now that the earlier ones have ended. */
    Optional<Stage> next();

    /** What the stages showed, also if some never ran. */
    Outcome outcome();

    /** For a dry run: the command lines of a node. */
    String plan();
}
