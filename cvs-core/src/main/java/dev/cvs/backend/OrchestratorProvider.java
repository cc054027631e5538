package dev.cvs.backend;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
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
}
