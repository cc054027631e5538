package dev.cvs.inference.internal.plan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.inference.ServerGroup;
import dev.cvs.inference.SglangConfig;
import dev.cvs.inference.internal.config.Arguments;
import dev.cvs.inference.internal.config.ServerTask;
import dev.cvs.inference.internal.config.SglangSizing;
import dev.cvs.inference.internal.config.SweepPoint;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;

/** SGLang on one node or several, or as prefill and decode servers behind its router. */
public final class SglangRecipe extends EngineRecipe {
    /** The free ports of a placement: the front, the meeting place, the router's metrics, and then each worker's own. */
    private static final int SHARED_PORTS = 3;

    private static final int PORTS_PER_WORKER = 3;

    private static final int MAX_WARM_UP_TOKENS = 32;

    /** One prefill or decode server. */
    private record Worker(
            String mode, ServerGroup group, List<Node> nodes, Address http, Address master, Address bootstrap) {}

    private final SglangConfig config;
    private final SglangSizing sizing;

    public SglangRecipe(SglangConfig config) {
        this.config = config;
        sizing = new SglangSizing(config);
    }

    @Override
    public SglangConfig config() {
        return config;
    }

    @Override
    SglangSizing sizing() {
        return sizing;
    }

    @Override
    public ServerLayout layout(ServerPlacement placement, ServerTask task) {
        if (config.prefill().isPresent()) {
            return disaggregated(placement);
        }
        Address front = front(placement);
        Map<String, String> ranks = ranks(
                placement,
                placement.nodes(),
                master(placement),
                ServerGroup.builder().build(),
                command -> command.set("--host", listenHost(front)).set("--port", front.port()));
        return new ServerLayout(
                List.of(List.of(ServerRole.serving("server", ranks, List.of(HttpCall.await(front, healthPath()))))),
                ranks.size() > 1 ? List.of(front, master(placement)) : List.of(front),
                front);
    }

    private ServerLayout disaggregated(ServerPlacement placement) {
        List<Worker> workers = workers(placement);
        List<ServerRole> groups = sizing.groups().keySet().stream()
                .map(mode -> role(placement, mode, workers))
                .toList();
        Address front = front(placement);
        Arguments router =
                Arguments.program(config.python(), "-m", "sglang_router.launch_router", "--pd-disaggregation");
        List<Address> ports = new ArrayList<>(List.of(front));
        List<Address> prefills = new ArrayList<>();
        List<Address> decoders = new ArrayList<>();
        for (Worker worker : workers) {
            ports.addAll(List.of(worker.http(), worker.master()));
            if (worker.mode().equals("prefill")) {
                router.set("--prefill", worker.http().url(), worker.bootstrap().port());
                prefills.add(worker.http());
            } else {
                router.set("--decode", worker.http().url());
                decoders.add(worker.http());
            }
        }
        router.set("--host", listenHost(front))
                .set("--port", front.port())
                .set("--prometheus-host", "127.0.0.1")
                .set("--prometheus-port", placement.freePorts().get(2))
                .then(Arguments.of("router_args", config.routerArgs()));
        // The router is healthy as soon as it listens, and ready once it has found its workers.
        List<HttpCall> readiness = List.of(HttpCall.await(front, healthPath()), HttpCall.await(front, "/readiness"));
        return new ServerLayout(
                List.of(
                        groups,
                        List.of(ServerRole.serving("router", Map.of(front.node(), router.toString()), readiness))),
                ports,
                prefills,
                decoders);
    }

    private ServerRole role(ServerPlacement placement, String mode, List<Worker> workers) {
        Map<String, String> scripts = new LinkedHashMap<>();
        List<HttpCall> readiness = new ArrayList<>();
        for (Worker worker : workers) {
            if (worker.mode().equals(mode)) {
                scripts.putAll(ranks(
                        placement,
                        worker.nodes(),
                        worker.master(),
                        worker.group(),
                        command -> command.set("--host", listenHost(worker.http()))
                                .set("--port", worker.http().port())
                                .set("--disaggregation-mode", mode)
                                .set(
                                        "--disaggregation-bootstrap-port",
                                        worker.bootstrap().port())));
                readiness.add(HttpCall.await(worker.http(), healthPath()));
            }
        }
        return ServerRole.serving(mode, scripts, readiness);
    }

    private List<Worker> workers(ServerPlacement placement) {
        List<Worker> workers = new ArrayList<>();
        Iterator<Node> free = placement.nodes().iterator();
        sizing.groups().forEach((mode, group) -> {
            for (int server = 0; server < group.servers(); server++) {
                List<Node> nodes = ImmutableList.copyOf(Iterators.limit(free, sizing.nodesOf(group)));
                int first = SHARED_PORTS + PORTS_PER_WORKER * workers.size();
                workers.add(new Worker(
                        mode,
                        group,
                        nodes,
                        Address.of(nodes.get(0), placement.port(group.port(), first)),
                        Address.of(nodes.get(0), placement.port(group.masterPort(), first + 1)),
                        Address.of(nodes.get(0), placement.freePorts().get(first + 2))));
            }
        });
        return workers;
    }

    /** Each server counts its ranks from 0, and only that rank serves requests. */
    private Map<String, String> ranks(
            ServerPlacement placement,
            List<Node> nodes,
            Address master,
            ServerGroup group,
            UnaryOperator<Arguments> place) {
        Map<String, String> scripts = new LinkedHashMap<>();
        for (Node node : nodes) {
            // SGLang 1.0 refuses two flags that the files of its users, and of ROCm CVS, have long held.
            boolean renamed = placement
                    .factsOf(node.name())
                    .sglangVersion()
                    .filter(version -> !version.startsWith("0."))
                    .isPresent();
            Arguments given = sizing.argumentsOf(group);
            boolean attention = renamed && given.has(SglangSizing.DP_ATTENTION);
            if (renamed) {
                given.replace(SglangSizing.DP_ATTENTION)
                        .replace("--disable-cuda-graph", "--disable-decode-cuda-graph", "--disable-prefill-cuda-graph");
            }
            Arguments command = place.apply(Arguments.program(config.python(), "-m", "sglang.launch_server")
                            .set("--model-path", config.model()))
                    .set("--tp-size", group.tensorParallel().orElse(sizing.tensorParallel()))
                    .size("--pp-size", group.pipelineParallel().orElse(config.pipelineParallel()))
                    .size(attention ? "--attn-dp-size" : "--dp-size", config.dataParallel())
                    .set("--context-length", config.maxModelLen())
                    .flag("--disable-radix-cache", !config.prefixCaching())
                    .flag("--trust-remote-code", config.trustRemoteCode())
                    .set("--enable-metrics");
            if (nodes.size() > 1) {
                command.set("--nnodes", nodes.size())
                        .set("--node-rank", scripts.size())
                        .set("--dist-init-addr", master.hostAndPort());
            }
            scripts.put(node.name(), networked(placement, node.name(), command.then(given)));
        }
        return scripts;
    }

    @Override
    Arguments client(ServerPlacement placement, SweepPoint cell, String folder) {
        return Arguments.program(
                        config.python(),
                        "-m",
                        placement.factsOf(placement.client().name()).sglangClient())
                .set("--backend", "sglang")
                .set("--random-range-ratio", config.rangeRatio().orElse(1))
                .set("--warmup-requests", config.warmupRequests())
                // Random ids grow in number when they are turned into text and back.
                .flag(
                        "--tokenize-prompt",
                        config.dataset().equals("random-ids")
                                && !sizing.clientArgs().has("--backend"))
                .set("--output-details")
                .set("--output-file", folder + "/" + RESULT_FILE);
    }

    @Override
    public Address front(ServerPlacement placement) {
        Node node = placement.cluster().stream()
                .filter(candidate -> config.routerNode().equals(Optional.of(candidate.name())))
                .findAny()
                .orElse(placement.head());
        return placement.address(node, placement.port(config.port(), 0));
    }

    /** SGLang draws lengths from length * ratio to length. */
    @Override
    public OptionalInt leastMeanOutput(SweepPoint cell, long answers) {
        return sizing.randomLengths() && !sizing.clientArgs().has("--disable-ignore-eos")
                ? OptionalInt.of(leastMean(
                        (int) (cell.load().outputLen() * config.rangeRatio().orElse(1)),
                        cell.load().outputLen(),
                        answers))
                : OptionalInt.empty();
    }

    @Override
    String python() {
        return config.python();
    }

    @Override
    String addressVariable() {
        return "SGLANG_HOST_IP";
    }

    @Override
    EngineRecipe forNodesOf(int gpus) {
        return new SglangRecipe(
                SglangConfig.builder().from(config).gpusPerNode(gpus).build());
    }

    @Override
    public int warmUpTokens(SweepPoint cell) {
        int requests = sizing.clientArgs()
                .valueOf("--warmup-requests")
                .map(Ints::tryParse)
                .orElse(config.warmupRequests().orElse(1));
        return IntMath.saturatedMultiply(requests, Math.min(cell.load().outputLen(), MAX_WARM_UP_TOKENS));
    }

    @Override
    List<String> programChecks(ServerPlacement placement, Node node) {
        String python = Shell.quote(config.python());
        List<String> checks = new ArrayList<>(List.of("need_module " + python + " sglang", "find_sglang " + python));
        if (config.prefill().isPresent() && front(placement).node().equals(node.name())) {
            checks.add("need_module " + python + " sglang_router");
        }
        boolean fetches = config.dataset().matches("random|sharegpt")
                && !sizing.clientArgs().has("--dataset-path")
                && !SweepPoint.all(config).isEmpty();
        if (fetches && !config.allowDownload() && node.equals(placement.client())) {
            checks.add("need_sharegpt");
        }
        return checks;
    }

    @Override
    int portsNeeded() {
        return SHARED_PORTS
                + PORTS_PER_WORKER
                        * sizing.groups().values().stream()
                                .mapToInt(ServerGroup::servers)
                                .sum();
    }

    @Override
    List<String> helpers() {
        return Streams.concat(config.clientNode().stream(), config.routerNode().stream())
                .toList();
    }
}
