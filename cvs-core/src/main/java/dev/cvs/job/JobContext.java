package dev.cvs.job;

import dev.cvs.RunClock;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.cluster.CheckedOrchestrator;
import dev.cvs.result.Threshold;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.immutables.value.Value;

/** What one instance of a job is given. Instances may run side by side, also on the same nodes. */
@Value.Immutable
public interface JobContext {
    /** The job's nodes. Commands start in the job's work folder, with the job's variables. */
    Orchestrator orchestrator();

    /** Unique to this instance and fit for file and container names. Processes see it as {@code CVS_JOB_ID}. */
    @Value.Default
    default String id() {
        return "job";
    }

    /** The variables that the suite and its matrix set. Every command already has them. */
    @Value.Redacted
    Map<String, String> env();

    /** The gates that the engine will apply, so that a job can warn of a value that means nothing without one. */
    List<Threshold> thresholds();

    /** The engine's clock. */
    @Value.Default
    default RunClock clock() {
        return RunClock.system();
    }

    /** Random numbers that are the same when a run is resumed, as all that a job does must be. */
    @Value.Lazy
    default RandomGenerator random() {
        return new Random(id().hashCode());
    }

    /** The names of the job's nodes, in order. The first is the head. */
    default List<String> nodes() {
        return Node.names(orchestrator().nodes());
    }

    /**
     * Different TCP ports that are unused on all the job's nodes now. They are chosen at random and not reserved, so use
     * them soon. It runs one command, which reads {@code /proc/net/tcp}.
     */
    default List<Integer> freePorts(int count) {
        return FreePorts.on(orchestrator(), count, random().nextLong());
    }

    /** For tests: a context around a mock or a fake. A call that a mock does not answer is refused by its name. */
    static JobContext of(Orchestrator orchestrator) {
        return builder().orchestrator(CheckedOrchestrator.over(orchestrator)).build();
    }

    /**
     * The time on the {@link #clock} up to which all output has been delivered, for the processes that were polled in this
     * {@link TrainingJob#poll}. Hold deadlines of your own to it, and a paused runner or a slow link fails nobody.
     */
    @Value.Default
    @Value.Auxiliary
    default Supplier<Instant> heardUntil() {
        RunClock clock = clock();
        return clock::now;
    }

    /** Starts an empty context. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link JobContext}. */
    final class Builder extends ImmutableJobContext.Builder {}
}
