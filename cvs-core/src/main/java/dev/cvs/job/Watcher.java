package dev.cvs.job;

import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** A before-and-after look at the hosts around any job that lists it under {@code watch}. Found by {@link ServiceLoader}. */
public interface Watcher {
    /** Under {@code watch}, it keeps away the watchers that are not listed. */
    String NONE = "none";

    /** A first look, waiting to be compared. */
    interface Snapshot {
        /** Looks again and reports what changed. It is called after a failed job too. */
        List<Finding> compare();
    }

    /** What {@code watch} calls it. */
    String name();

    /** One line for {@code cvs list}. */
    String description();

    /** Takes the first look, on the job's bare hosts, before the job is prepared. */
    Snapshot snapshot(Orchestrator hosts);

    /**
     * Takes the first look around a job that {@linkplain TrainingJobFactory#loadsHardware loads the hardware} and has not
     * asked for this watcher. What cannot be read must not count against a node then. By default it does not look.
     */
    default Optional<Snapshot> snapshotUnasked(Orchestrator hosts) {
        return Optional.empty();
    }
}
