package dev.cvs.inference;

import dev.cvs.Help;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The keys that vLLM and SGLang share. */
public interface EngineConfig extends InferenceConfig {
    /** The GPUs across which each layer is split, or 0 for as many as a node has. */
    @Help("The GPUs across which each layer is split, or 0 for as many as a node has.")
    @Value.Default
    default int tensorParallel() {
        return 8;
    }

    /** The stages into which the layers are divided. */
    @Help("The stages into which the layers are divided.")
    @Value.Default
    default int pipelineParallel() {
        return 1;
    }

    /** The copies of the model within one server. */
    @Help("The copies of the model within one server.")
    @Value.Default
    default int dataParallel() {
        return 1;
    }

    /** The GPUs of each node, from which {@link #nodesPerServer} follows. With 0, they are counted. */
    @Help("The GPUs of each node, from which nodes_per_server follows. With 0, they are counted.")
    @Value.Default
    default int gpusPerNode() {
        return 0;
    }

    /** The longest sequence that the server takes. */
    @Help("The longest sequence. Default: what each cell needs (vllm), or the model's own (sglang).")
    OptionalInt maxModelLen();

    /** Whether the server may reuse the work of earlier prompts. If so, each cell gets a seed of its own. */
    @Help("Let the server reuse the work of earlier prompts.")
    @Value.Default
    default boolean prefixCaching() {
        return false;
    }

    /** Whether the server, the client and lm-eval may run the model's own code. */
    @Help("Let the server, the client and lm-eval run the model's own code.")
    @Value.Default
    default boolean trustRemoteCode() {
        return false;
    }

    /** Whether a model that a node does not have may be fetched, which then counts as start-up time. */
    @Help("Let the server fetch a model that its node does not have.")
    @Value.Default
    default boolean allowDownload() {
        return false;
    }

    /** Further arguments of the server. An item that starts with a dash is split into words as a shell would. */
    @Help("Further arguments of the server.")
    List<String> serverArgs();

    /** Further arguments of the benchmark client, split like {@link #serverArgs}. */
    @Help("Further arguments of the benchmark client.")
    List<String> clientArgs();

    /** The client's data set. The sweep's lengths apply to those whose name starts with {@code random}. */
    @Help("The client's data set.")
    @Value.Default
    default String dataset() {
        return "random";
    }

    /** The node on which the client runs. The job must then have only one server. */
    @Help("The node on which the client runs. Default: the one that serves.")
    Optional<String> clientNode();

    /** Where the nodes of a server meet, which must be on its first node. The job must then have only one server. */
    @Help("Where a server's nodes meet. Default: its first node's peer address.")
    Optional<String> masterAddress();

    /** The port at which the nodes of a server meet. */
    @Help("The port at which a server's nodes meet. Default: a free one.")
    OptionalInt masterPort();

    /** The number of parameters that take part in each token, for {@code mfu}. */
    @Help("The model's active parameters, such as 70e9, for mfu.")
    OptionalDouble modelParameters();

    /** One GPU's peak in TFLOP/s, for {@code mfu}. */
    @Help("One GPU's peak TFLOP/s, for mfu.")
    OptionalDouble peakTflops();
}
