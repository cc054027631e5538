package dev.cvs.internal.engine;

import dev.cvs.Plugins;
import dev.cvs.RunClock;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.cluster.NodeSelection;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** Everything that a {@link SuiteRunner} was configured with. */
@Value.Immutable
public interface RunSetup {
    Orchestrator orchestrator();

    Plugins plugins();

    RunClock clock();

    List<RunListener> listeners();

    Optional<Path> folder();

    Map<String, String> facts();

    @Value.Default
    default boolean defaultWatchers() {
        return true;
    }

    @Value.Default
    default Retest retest() {
        return Retest.NONE;
    }

    /** Each run has its own; see {@link #forRun}. */
    @Value.Default
    default Cancellation cancellation() {
        return new Cancellation();
    }

    /** So does this. */
    @Value.Default
    default RunEvents events() {
        return RunEvents.unheard();
    }

    default Builder toBuilder() {
        return new Builder().from(this);
    }

    /** The same for one run of the suite. */
    default RunSetup forRun(Suite suite) {
        Cancellation own = new Cancellation();
        return toBuilder()
                .cancellation(own)
                .events(new RunEvents(listeners(), own, suite.jobs().size()))
                .build();
    }

    /** The nodes that the run judges. */
    default List<Node> nodes() {
        return retest().among(orchestrator().nodes());
    }

    /** Those of them that the job asks for. */
    default List<Node> nodesOf(JobSpec job) {
        return retest().among(allNodesOf(job));
    }

    /** The nodes that it asks for of the whole cluster. */
    default List<Node> allNodesOf(JobSpec job) {
        return job.nodes().isEmpty()
                ? orchestrator().nodes()
                : NodeSelection.select(orchestrator().nodes(), job.nodes());
    }

    /** Builds a {@link RunSetup}. */
    final class Builder extends ImmutableRunSetup.Builder {}
}
