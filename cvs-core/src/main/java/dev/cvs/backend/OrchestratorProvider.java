package dev.cvs.backend;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import java.util.Optional;
import java.util.ServiceLoader;

/** A back end. Found by {@link ServiceLoader}. */
public interface OrchestratorProvider {
    /** The value of {@code orchestrator} in a cluster file that selects it. */
    String name();

    /** One line for {@code cvs list}. */
    String description();

    /**
     * Opens the cluster without connecting to any node. Most back ends return {@link Transport#orchestrate}.
     *
     * @throws ConfigException if a setting cannot work, such as a key file that is missing
     */
    Orchestrator open(Cluster cluster);

    /**
     * The nodes that this process has been given, such as a scheduler's allocation. They are the cluster where there is
     * no cluster file, and the nodes of a file for this back end that lists none.
     */
    default Optional<Cluster> currentCluster() {
        return Optional.empty();
    }

    /** What to tell someone whose file lists no nodes when {@link #currentCluster} is empty, if more than that it must. */
    default Optional<String> whyNoCurrentCluster() {
        return Optional.empty();
    }
}
