package dev.cvs.inference.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.math.IntMath;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.inference.EngineConfig;
import dev.cvs.inference.Evaluation;
import dev.cvs.inference.internal.read.AnswerText;
import dev.cvs.inference.internal.read.InferenceMetrics;
import dev.cvs.result.Metric;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A recipe for an engine that brings its own benchmark client, which runs on the cluster. */
public abstract sealed class EngineRecipe extends ServerRecipe permits SglangRecipe, VllmRecipe {
    static final String RESULT_FILE = "result.json";

    /** Room for the special tokens that a tokenizer adds, and for the few that SGLang keeps back. */
    static final int CONTEXT_MARGIN = 8;

    /** What a node is taken to have until its GPUs have been counted, as in a dry run. */
    private static final int USUAL_GPUS = 8;

    /** The details of a large cell are tens of megabytes, most of them the gaps between tokens. */
    private static final String PRINT_SHORTENED =
            "import json, sys; r = json.load(open(sys.argv[1])); r.pop(\"itls\", 0);"
                    + " r[\"generated_texts\"] = [(t or \"\")[:" + AnswerText.MAX_CHARS
                    + "] for t in r[\"generated_texts\"]];"
                    + " print(json.dumps(r))";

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

    @Override
    public abstract EngineConfig config();

    /** The client's command, without what both engines' clients share. It writes {@link #RESULT_FILE} in the folder. */
    abstract Arguments client(ServerPlacement placement, SweepPoint cell, String folder);

    /** The checks that a node has the engine. */
    abstract List<String> programChecks(ServerPlacement placement, Node node);

    /** The Python that has the engine. */
    abstract String python();

    /** The variable that tells the engine its node's address. */
    abstract String addressVariable();

    /** The same, once it is known how many GPUs a node has. It throws as {@link #check} does. */
    abstract EngineRecipe forNodesOf(int gpus);

    /** The script that runs a cell and prints its result. */
    public final String clientScript(ServerPlacement placement, SweepPoint cell) {
        // With prefix caching, the same prompts again would flatter a later cell.
        int seed = config().seed() + (config().prefixCaching() ? cell.number() - 1 : 0);
        Arguments command = client(placement, cell, cell.name())
                .set("--base-url", url(placement))
                .set("--model", config().model())
                .set("--dataset-name", config().dataset())
                .set("--num-prompts", cell.requests())
                .set("--random-input-len", cell.load().inputLen())
                .set("--random-output-len", cell.load().outputLen())
                .set("--max-concurrency", cell.concurrency())
                .set("--request-rate", cell.labels().getOrDefault(InferenceMetrics.REQUEST_RATE, "inf"))
                .set("--seed", seed)
                .set("--disable-tqdm");
        if (!servedName().equals(config().model())) {
            command.set("--served-model-name", servedName());
        }
        if (!tokenizer().equals(config().model())) {
            command.set("--tokenizer", tokenizer());
        }
        String file = cell.name() + "/" + RESULT_FILE;
        return JobShell.client(
                cell.name(),
                command.then(clientArgs()),
                Arguments.program(python(), "-c", PRINT_SHORTENED, file) + " 2>/dev/null || cat " + file);
    }

    @Override
    public final boolean dummyWeights() {
        return serverArgs().valueOf("--load-format").orElse("").equals("dummy");
    }

    /**
     * A script with the addresses that a server needs to span nodes. Left to themselves, Gloo takes the address of the node's own name, which is often
     * the loopback, and the engines take the one that leads to the internet. The user's variables win.
     */
    final String networked(ServerPlacement placement, String node, Object command) {
        NodeFacts facts = placement.factsOf(node);
        StringBuilder script = new StringBuilder();
        BiConsumer<String, String> unlessSet = (name, value) ->
                script.append("[ -n \"${%1$s:-}\" ] || export %1$s=%2$s\n".formatted(name, Shell.quote(value)));
        facts.networkInterface().ifPresent(name -> {
            unlessSet.accept("GLOO_SOCKET_IFNAME", name);
            // Without the sign, NCCL takes the name for a prefix.
            unlessSet.accept("NCCL_SOCKET_IFNAME", "=" + name);
        });
        facts.address().ifPresent(address -> unlessSet.accept(addressVariable(), address));
        return script.append(command).toString();
    }

    @Override
    public String healthPath() {
        return "/health";
    }

    @Override
    public void check() {
        super.check();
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

    static void checkServerArgs(Arguments arguments) {
        arguments.refuse(OWN_SERVER_FLAGS);
    }

    @Override
    final List<String> checks(ServerPlacement placement, Node node) {
        List<String> checks = new ArrayList<>(programChecks(placement, node));
        String model = Shell.quote(config().model());
        boolean weights = !dummyWeights();
        if (!placement.nodes().contains(node)) {
            return checks;
        }
        if (placement.nodes().size() > 1) {
            String peer = node.equals(placement.head())
                    ? placement.nodes().get(1).peerAddress()
                    : master(placement).host();
            checks.add(Shell.join(List.of("find_route", python(), peer)));
        }
        if (config().model().startsWith("/")) {
            checks.add("need_model_at " + model + " " + weights);
        } else if (!config().allowDownload()) {
            checks.add("need_cached_model " + model + " " + weights + " "
                    + serverArgs().valueOf("--download-dir").map(Shell::quote).orElse(""));
        }
        return checks;
    }

    @Override
    List<Metric> ownMetrics() {
        return Stream.concat(
                        InferenceMetrics.PEAKS.stream(),
                        Stream.of(InferenceMetrics.MFU)
                                .filter(unused -> config().peakTflops().isPresent()))
                .toList();
    }

    @Override
    final Map<String, String> evaluationArguments(Evaluation evaluation) {
        // Only with tokens does lm-eval keep to max_length, and know where in the answer's logprobs the prompt ends. It
        // must then add the first token itself, as the server does for text.
        String tokens = evaluation.chat() ? "False" : "True";
        return ImmutableMap.of(
                "tokenized_requests",
                tokens,
                "add_bos_token",
                tokens,
                "tokenizer",
                tokenizer(),
                "trust_remote_code",
                config().trustRemoteCode() ? "True" : "False",
                "max_length",
                Integer.toString(Math.min(
                        evaluation.maxLength(), config().maxModelLen().orElse(Integer.MAX_VALUE) - CONTEXT_MARGIN)));
    }

    @Override
    final String servedName() {
        return serverArgs().valueOf("--served-model-name").orElse(config().model());
    }

    @Override
    final Optional<String> clientNode() {
        return config().clientNode();
    }

    @Override
    final boolean pinned() {
        return super.pinned() || config().masterAddress().isPresent();
    }

    private String tokenizer() {
        return serverArgs()
                .valueOf("--tokenizer")
                .or(() -> serverArgs().valueOf("--tokenizer-path"))
                .orElse(config().model());
    }

    /** For a server whose processes meet nowhere. */
    final void refuseMaster() {
        checkArgument(
                config().masterAddress().isEmpty() && config().masterPort().isEmpty(),
                "master_address and master_port do not apply to a server of one node");
    }

    final Arguments serverArgs() {
        return Arguments.of("server_args", config().serverArgs());
    }

    final Arguments clientArgs() {
        return Arguments.of("client_args", config().clientArgs());
    }

    final boolean randomLengths() {
        return config().dataset().matches("random(-ids)?");
    }

    final int tensorParallel() {
        return config().tensorParallel() == 0 ? gpusPerNode() : config().tensorParallel();
    }

    private int gpusPerNode() {
        return config().gpusPerNode() == 0 ? USUAL_GPUS : config().gpusPerNode();
    }

    /** Refuses a server that cannot take the same GPUs on each of its nodes. Ray would wait for them for ever. */
    final void checkSpread(int gpus, int nodes) {
        String sizes = "tensor_parallel, pipeline_parallel and data_parallel make " + gpus + " GPUs";
        checkArgument(gpus % nodes == 0, "%s, which do not divide among %s nodes", sizes, nodes);
        checkArgument(
                config().gpusPerNode() == 0 || gpus / nodes <= config().gpusPerNode(),
                "%s, but nodes_per_server and gpus_per_node give only %s",
                sizes,
                nodes * config().gpusPerNode());
    }

    /** The nodes that hold so many GPUs, unless the configuration says. */
    final int nodesFor(int gpus) {
        return config().nodesPerServer().orElse(IntMath.divide(gpus, gpusPerNode(), RoundingMode.CEILING));
    }

    /** Where the nodes of a server meet. */
    final Address master(ServerPlacement placement) {
        return new Address(
                placement.head().name(),
                config().masterAddress().orElse(placement.head().peerAddress()),
                placement.port(config().masterPort(), 1));
    }

    /** The server takes no key, so it is open to other nodes only where it has to be. */
    static String listenHost(Address address) {
        return address.host().equals("127.0.0.1")
                ? address.host()
                : address.host().contains(":") ? "::" : "0.0.0.0";
    }
}
