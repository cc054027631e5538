package dev.cvs.inference.internal.plan;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.inference.EngineConfig;
import dev.cvs.inference.Evaluation;
import dev.cvs.inference.internal.config.Arguments;
import dev.cvs.inference.internal.config.EngineSizing;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A recipe for an engine that brings its own benchmark client, which runs on the cluster. */
public abstract sealed class EngineRecipe extends ServerRecipe permits SglangRecipe, VllmRecipe {
    static final String RESULT_FILE = "result.json";

    /** The details of a large cell are tens of megabytes, most of them the gaps between tokens. */
    private static final String PRINT_SHORTENED =
            "import json, sys; r = json.load(open(sys.argv[1])); r.pop(\"itls\", 0);"
                    + " r[\"generated_texts\"] = [(t or \"\")[:" + JobShell.MAX_ANSWER_CHARS
                    + "] for t in r[\"generated_texts\"]];"
                    + " print(json.dumps(r))";

    @Override
    public abstract EngineConfig config();

    abstract EngineSizing sizing();

    /** The client's command, without what both engines' clients share. It writes {@link #RESULT_FILE} in the folder. */
    abstract Arguments client(ServerPlacement placement, SweepPoint cell, String folder);

    /** The checks that a node has the engine. */
    abstract List<String> programChecks(ServerPlacement placement, Node node);

    /** The Python that has the engine. */
    abstract String python();

    /** The variable that tells the engine its node's address. */
    abstract String addressVariable();

    /** The same, once it is known how many GPUs a node has. It throws if the sizes do not suit them. */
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
                command.then(sizing().clientArgs()),
                Arguments.program(python(), "-c", PRINT_SHORTENED, file) + " 2>/dev/null || cat " + file);
    }

    @Override
    public final boolean dummyWeights() {
        return sizing().serverArgs().valueOf("--load-format").orElse("").equals("dummy");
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
    public final OptionalInt gpus() {
        return OptionalInt.of(sizing().gpus());
    }

    @Override
    final int nodesPerServer() {
        return sizing().nodesPerServer();
    }

    @Override
    public final OptionalInt contextNeeded(SweepPoint cell) {
        return sizing().contextNeeded(cell);
    }

    @Override
    final List<Double> percentiles() {
        return sizing().percentiles();
    }

    @Override
    public String healthPath() {
        return "/health";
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
                    + sizing().serverArgs()
                            .valueOf("--download-dir")
                            .map(Shell::quote)
                            .orElse(""));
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
                        evaluation.maxLength(),
                        config().maxModelLen().orElse(Integer.MAX_VALUE) - EngineSizing.CONTEXT_MARGIN)));
    }

    @Override
    public final String servedName() {
        return sizing().serverArgs().valueOf("--served-model-name").orElse(config().model());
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
        return sizing().serverArgs()
                .valueOf("--tokenizer")
                .or(() -> sizing().serverArgs().valueOf("--tokenizer-path"))
                .orElse(config().model());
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
