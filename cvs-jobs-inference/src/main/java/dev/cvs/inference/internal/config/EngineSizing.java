package dev.cvs.inference.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.math.IntMath;
import dev.cvs.inference.EngineConfig;
import java.math.RoundingMode;
import java.util.List;
import java.util.OptionalInt;

/** How large an engine's servers are, and which arguments the user gave them. */
public abstract sealed class EngineSizing permits SglangSizing, VllmSizing {
    /** Room for the special tokens that a tokenizer adds, and for the few that SGLang keeps back. */
    public static final int CONTEXT_MARGIN = 8;

    /** What a node is taken to have until its GPUs have been counted, as in a dry run. */
    private static final int USUAL_GPUS = 8;

    private static final ImmutableMap<String, String> OWN_SERVER_FLAGS = ImmutableMap.<String, String>builder()
            .put("--port", "port")
            .put("--host", "the job")
            .put("--nnodes", "nodes_per_server")
            .put("--node-rank", "the job")
            .putAll(Maps.toMap(
                    List.of("--tensor-parallel-size", "--tp-size", "--tp", "-tp"), flag -> "tensor_parallel"))
            .putAll(Maps.toMap(
                    List.of("--pipeline-parallel-size", "--pp-size", "--pp", "-pp"), flag -> "pipeline_parallel"))
            .putAll(Maps.toMap(List.of("--data-parallel-size", "--dp-size", "--dp", "-dp"), flag -> "data_parallel"))
            .putAll(Maps.toMap(List.of("--max-model-len", "--context-length"), flag -> "max_model_len"))
            .put("--distributed-executor-backend", "executor")
            .put("--enable-prefix-caching", "prefix_caching")
            .put("--hf-token", "hf_token")
            .put("--api-key", "nothing: the job's own calls carry no key")
            .buildOrThrow();

    private static final ImmutableMap<String, String> OWN_CLIENT_FLAGS = ImmutableMap.<String, String>builder()
            .putAll(Maps.toMap(
                    List.of(
                            "--num-prompts",
                            "--max-concurrency",
                            "--request-rate",
                            "--random-input-len",
                            "--random-output-len",
                            "--random-input",
                            "--random-output",
                            "--input-len",
                            "--output-len"),
                    flag -> "sweep"))
            .putAll(Maps.toMap(
                    List.of("--result-dir", "--result-filename", "--output-file", "--base-url", "--host", "--port"),
                    flag -> "the job"))
            .put("--random-range-ratio", "range_ratio")
            .put("--dataset-name", "dataset")
            .buildOrThrow();

    public abstract EngineConfig config();

    /** The GPUs of one server, each counted once. */
    public abstract int gpus();

    public abstract int nodesPerServer();

    /** The context that the cell's longest request needs, if that is known. */
    public abstract OptionalInt contextNeeded(SweepPoint cell);

    public abstract List<Double> percentiles();

    /** Refuses sizes and arguments that contradict each other. */
    public void check() {
        InferenceRules.checkLatencyLimits(config(), percentiles());
        checkServerArgs(serverArgs());
        clientArgs().refuse(OWN_CLIENT_FLAGS);
        if (config().prefixCaching()) {
            serverArgs()
                    .refuse(Maps.toMap(
                            List.of("--no-enable-prefix-caching", "--disable-radix-cache"), flag -> "prefix_caching"));
        }
        checkArgument(
                config().rangeRatio().isEmpty() || config().dataset().startsWith("random"),
                "range_ratio applies only to a random dataset, not to %s",
                config().dataset());
        for (SweepPoint cell : SweepPoint.all(config())) {
            int needed = contextNeeded(cell).orElse(0);
            checkArgument(
                    needed <= config().maxModelLen().orElse(Integer.MAX_VALUE),
                    "max_model_len is too small for the cell %s, which needs %s",
                    cell.labels(),
                    needed);
        }
    }

    public static void checkServerArgs(Arguments arguments) {
        arguments.refuse(OWN_SERVER_FLAGS);
    }

    /** For a server whose processes meet nowhere. */
    public void refuseMaster() {
        checkArgument(
                config().masterAddress().isEmpty() && config().masterPort().isEmpty(),
                "master_address and master_port do not apply to a server of one node");
    }

    public Arguments serverArgs() {
        return Arguments.of("server_args", config().serverArgs());
    }

    public Arguments clientArgs() {
        return Arguments.of("client_args", config().clientArgs());
    }

    public boolean randomLengths() {
        return config().dataset().matches("random(-ids)?");
    }

    public int tensorParallel() {
        return config().tensorParallel() == 0 ? gpusPerNode() : config().tensorParallel();
    }

    private int gpusPerNode() {
        return config().gpusPerNode() == 0 ? USUAL_GPUS : config().gpusPerNode();
    }

    /** Refuses a server that cannot take the same GPUs on each of its nodes. Ray would wait for them for ever. */
    public void checkSpread(int gpus, int nodes) {
        String sizes = "tensor_parallel, pipeline_parallel and data_parallel make " + gpus + " GPUs";
        checkArgument(gpus % nodes == 0, "%s, which do not divide among %s nodes", sizes, nodes);
        checkArgument(
                config().gpusPerNode() == 0 || gpus / nodes <= config().gpusPerNode(),
                "%s, but nodes_per_server and gpus_per_node give only %s",
                sizes,
                nodes * config().gpusPerNode());
    }

    /** The nodes that hold so many GPUs, unless the configuration says. */
    public int nodesFor(int gpus) {
        return config().nodesPerServer().orElse(IntMath.divide(gpus, gpusPerNode(), RoundingMode.CEILING));
    }
}
