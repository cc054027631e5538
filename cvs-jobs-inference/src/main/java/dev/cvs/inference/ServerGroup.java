package dev.cvs.inference;

import dev.cvs.Help;
import dev.cvs.inference.internal.config.InferenceRules;
import dev.cvs.internal.shared.ConfigChecks;
import java.util.List;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The prefill or the decode servers of a disaggregated SGLang deployment. What is not set here is the job's. */
@Value.Immutable
public interface ServerGroup {
    /** The number of servers, each on nodes of its own. */
    @Help("The number of servers, each on nodes of its own.")
    @Value.Default
    default int servers() {
        return 1;
    }

    /** The nodes that each server spans. */
    @Help("The nodes that each server spans. Default: the job's nodes_per_server.")
    OptionalInt nodesPerServer();

    /** The GPUs across which each layer is split. */
    @Help("Default: the job's tensor_parallel.")
    OptionalInt tensorParallel();

    /** The stages into which the layers are divided. */
    @Help("Default: the job's pipeline_parallel.")
    OptionalInt pipelineParallel();

    /** The port at which the router reaches each server. */
    @Help("The port at which the router reaches each server. Default: a free one.")
    OptionalInt port();

    /** The port at which the nodes of each server meet. */
    @Help("The port at which each server's nodes meet. Default: a free one.")
    OptionalInt masterPort();

    /** Arguments after the job's own. */
    @Help("Arguments after the job's server_args.")
    List<String> serverArgs();

    /** Refuses what could not run on any cluster. */
    @Value.Check
    default void check() {
        InferenceRules.size("servers", OptionalInt.of(servers()));
        InferenceRules.size("nodes_per_server", nodesPerServer());
        InferenceRules.size("tensor_parallel", tensorParallel());
        InferenceRules.size("pipeline_parallel", pipelineParallel());
        ConfigChecks.port("port", port());
        ConfigChecks.port("master_port", masterPort());
    }

    /** Starts a group of one server like the job's. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link ServerGroup}. */
    final class Builder extends ImmutableServerGroup.Builder {}
}
