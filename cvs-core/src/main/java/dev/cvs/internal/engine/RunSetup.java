package dev.cvs.internal.engine;

import dev.cvs.Plugins;
import dev.cvs.RunClock;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.cluster.NodeSelection;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.immutables.value.Value;
import org.slf4j.LoggerFactory;

/** Everything that a {@link SuiteRunner} was configured with. */
@Value.Immutable
public interface RunSetup {
    RunListener NO_LISTENER = new RunListener() {};

    Orchestrator orchestrator();

    Plugins plugins();

    RunClock clock();

    RunListener listener();

    Optional<Path> folder();

    Map<String, String> facts();

    @Value.Default
    default boolean defaultWatchers() {
        return true;
    }

    default Builder toBuilder() {
        return new Builder().from(this);
    }

    /** The nodes that the job asks for. */
    default List<Node> nodesOf(JobSpec job) {
        return job.nodes().isEmpty()
                ? orchestrator().nodes()
                : NodeSelection.select(orchestrator().nodes(), job.nodes());
    }

    /** Passes the event to the listener, whose failure changes nothing. */
    default void tell(Consumer<RunListener> event) {
        try {
            event.accept(listener());
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(RunSetup.class).warn("A run listener failed", e);
        }
    }

    /** Builds a {@link RunSetup}. */
    final class Builder extends ImmutableRunSetup.Builder {}
}
