package dev.cvs.internal.engine;

import dev.cvs.RunClock;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.journal.Journal;
import dev.cvs.internal.journal.ReplayException;
import dev.cvs.job.Watcher;
import dev.cvs.suite.JobSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * One run of a job: all of it, or one group of a search.
 *
 * @param index the job's place in the suite, from 0
 * @param id its name on the nodes
 * @param place the bare hosts or containers, with the nodes that it runs on
 */
record JobExecution(JobSpec spec, int index, String id, Orchestrator place, JobLogs logs, StateFolder state) {
    /** One group of it. Watchers look at the whole. */
    JobExecution group(int round, int number, List<String> nodes) {
        return new JobExecution(
                new JobSpec.Builder().from(spec).watch(List.of(Watcher.NONE)).build(),
                index,
                id + "-r" + round + "g" + number,
                place.on(nodes),
                logs.within("round-" + round + "/group-" + number),
                state);
    }

    /**
     * Opens the job's own view, which may start containers, and does the work with that and a clock. Where an earlier runner
     * had begun, both give their past answers first. The work must clean up. If the thread is interrupted, the flag is set
     * again at the end.
     *
     * @throws ReplayException if the past cannot be repeated
     */
    void run(RunClock clock, StageRunner stages, BiConsumer<Orchestrator, RunClock> work) {
        state.open(new RunState.Open(index, id, Node.names(place.nodes())));
        Optional<Journal> journal = state.journal(id);
        try {
            stages.get("reaching the nodes", () -> place.forJob(id, spec.env()))
                    .ifPresent(view -> work.accept(
                            journal.map(past -> past.around(view, logs)).orElse(view),
                            journal.map(past -> past.around(clock)).orElse(clock)));
            if (stages.leftNothing()) {
                state.cleanedUp(id);
            }
        } finally {
            journal.ifPresent(Journal::close);
            if (stages.wasInterrupted()) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
