package dev.cvs.inference.internal.plan;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.Numbers;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.inference.Goodput;
import dev.cvs.inference.VllmConfig;
import dev.cvs.inference.internal.config.Arguments;
import dev.cvs.inference.internal.config.EngineSizing;
import dev.cvs.inference.internal.config.EvaluationTask;
import dev.cvs.inference.internal.config.InferenceRules;
import dev.cvs.inference.internal.config.ServerTask;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.inference.internal.config.VllmSizing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** vLLM on one node, or on several with its own executor or Ray. */
public final class VllmRecipe extends EngineRecipe {
    private static final String RAY_BANNER = "Ray runtime started";

    private final VllmConfig config;
    private final VllmSizing sizing;

    public VllmRecipe(VllmConfig config) {
        this.config = config;
        sizing = new VllmSizing(config);
    }

    @Override
    public VllmConfig config() {
        return config;
    }

    @Override
    VllmSizing sizing() {
        return sizing;
    }

    @Override
    public ServerLayout layout(ServerPlacement placement, ServerTask task) {
        List<List<ServerRole>> waves = new ArrayList<>();
        Map<String, String> ranks = new LinkedHashMap<>();
        if (sizing.ray()) {
            waves.addAll(rayCluster(placement));
            String packing = config.dataParallel() > 1 && config.dataParallel() < nodesPerServer()
                    ? "VLLM_RAY_DP_PACK_STRATEGY=span "
                    : "";
            String head = placement.head().name();
            String variables = "RAY_ADDRESS=" + Shell.quote(master(placement).hostAndPort()) + " " + packing;
            ranks.put(head, inRay(placement, head, variables + server(placement, task, 0)));
        } else {
            placement
                    .names()
                    .forEach(node ->
                            ranks.put(node, networked(placement, node, server(placement, task, ranks.size()))));
        }
        waves.add(
                List.of(ServerRole.serving("server", ranks, List.of(HttpCall.await(front(placement), healthPath())))));
        boolean meets = sizing.ray() || placement.nodes().size() > 1;
        return new ServerLayout(
                waves,
                meets ? List.of(front(placement), master(placement)) : List.of(front(placement)),
                front(placement));
    }

    /** With {@code --block}, each daemon has a process that is watched and stopped like any other. */
    private List<List<ServerRole>> rayCluster(ServerPlacement placement) {
        Address master = master(placement);
        List<String> names = placement.names();
        return Stream.of(
                        rayRole(
                                placement,
                                "ray-head",
                                names.subList(0, 1),
                                "--head",
                                "--port=" + master.port(),
                                "--include-dashboard=false",
                                "--disable-usage-stats"),
                        rayRole(
                                placement,
                                "ray-worker",
                                names.subList(1, names.size()),
                                "--address=" + master.hostAndPort()))
                .filter(role -> !role.scripts().isEmpty())
                .map(List::of)
                .toList();
    }

    /** vLLM finds its nodes in Ray by their addresses, so both must be told the same one. */
    private ServerRole rayRole(ServerPlacement placement, String name, List<String> nodes, String... arguments) {
        String command = "ray start --block " + Shell.join(List.of(arguments))
                + " ${VLLM_HOST_IP:+\"--node-ip-address=$VLLM_HOST_IP\"}";
        return new ServerRole(
                name, Maps.toMap(nodes, node -> inRay(placement, node, command)), List.of(), Optional.of(RAY_BANNER));
    }

    /** From 2.61, Ray does not start unless all its nodes have one token. The user's own wins. */
    private String inRay(ServerPlacement placement, String node, String command) {
        return placement
                        .factsOf(placement.head().name())
                        .rayToken()
                        .map(token -> "[ -n \"${RAY_AUTH_TOKEN:-}${RAY_AUTH_TOKEN_PATH:-}\" ] || export RAY_AUTH_TOKEN="
                                + Shell.quote(token) + "\n")
                        .orElse("")
                + networked(placement, node, command);
    }

    private String server(ServerPlacement placement, ServerTask task, int rank) {
        Arguments command = Arguments.program("vllm", "serve", config.model())
                .set("--host", listenHost(front(placement)))
                .set("--port", front(placement).port())
                .set("--tensor-parallel-size", sizing.tensorParallel())
                .size("--pipeline-parallel-size", config.pipelineParallel())
                .size("--data-parallel-size", config.dataParallel())
                .set("--max-model-len", context(task))
                .flag("--no-enable-prefix-caching", !config.prefixCaching())
                .flag("--trust-remote-code", config.trustRemoteCode());
        if (sizing.ray()) {
            command.set("--distributed-executor-backend", "ray");
            if (config.dataParallel() > 1) {
                // Otherwise all copies must fit on the first node.
                command.set("--data-parallel-backend", "ray")
                        .set("--data-parallel-size-local", Math.max(1, config.dataParallel() / nodesPerServer()));
            }
        } else if (placement.nodes().size() > 1) {
            command.set("--distributed-executor-backend", "mp")
                    .set("--nnodes", placement.nodes().size())
                    .set("--node-rank", rank)
                    .set("--master-addr", master(placement).host())
                    .set("--master-port", master(placement).port())
                    .flag("--headless", rank > 0);
        }
        return command.then(sizing.serverArgs()).toString();
    }

    /** Each task gets the context that it needs, and the smoke test's if that is more. */
    private OptionalInt context(ServerTask task) {
        if (config.maxModelLen().isPresent() || (task instanceof SweepPoint && !sizing.randomLengths())) {
            return config.maxModelLen();
        }
        int needed =
                task instanceof EvaluationTask exam ? exam.evaluation().maxLength() : sizing.longest((SweepPoint) task);
        return OptionalInt.of(Math.max(InferenceRules.SMOKE_CONTEXT, needed + EngineSizing.CONTEXT_MARGIN));
    }

    @Override
    Arguments client(ServerPlacement placement, SweepPoint cell, String folder) {
        Arguments command = Arguments.program("vllm", "bench", "serve")
                .set("--backend", "vllm")
                .set("--random-range-ratio", config.rangeRatio().orElse(0))
                .set("--random-prefix-len", config.prefixLen())
                .set("--burstiness", config.burstiness())
                .set("--num-warmups", config.warmupRequests())
                .set("--percentile-metrics", "ttft,tpot,itl,e2el")
                .set("--metric-percentiles", String.join(",", Lists.transform(percentiles(), Numbers::format)))
                .set("--ignore-eos")
                .flag(
                        "--trust-remote-code",
                        config.trustRemoteCode() || sizing.serverArgs().has("--trust-remote-code"));
        cell.load().goodput().ifPresent(limits -> command.set("--goodput", goodput(limits)));
        return command.set("--save-result")
                .set("--save-detailed")
                .set("--result-dir", folder)
                .set("--result-filename", RESULT_FILE);
    }

    private static Object[] goodput(Goodput limits) {
        return ImmutableMap.of("ttft", limits.ttftMs(), "tpot", limits.tpotMs(), "e2el", limits.e2elMs())
                .entrySet()
                .stream()
                .filter(limit -> limit.getValue().isPresent())
                .map(limit ->
                        limit.getKey() + ":" + Numbers.format(limit.getValue().getAsDouble()))
                .toArray();
    }

    @Override
    public Address front(ServerPlacement placement) {
        return placement.address(placement.head(), placement.port(config.port(), 0));
    }

    @Override
    public OptionalInt leastMeanOutput(SweepPoint cell, long answers) {
        return sizing.randomLengths()
                ? OptionalInt.of(leastMeanOfSpread(cell.load().outputLen(), config.rangeRatio(), answers))
                : OptionalInt.empty();
    }

    @Override
    String python() {
        return "python3";
    }

    @Override
    String addressVariable() {
        return "VLLM_HOST_IP";
    }

    @Override
    EngineRecipe forNodesOf(int gpus) {
        return new VllmRecipe(
                VllmConfig.builder().from(config).gpusPerNode(gpus).build());
    }

    @Override
    List<String> programChecks(ServerPlacement placement, Node node) {
        return placement.nodes().contains(node) && (sizing.ray() || nodesPerServer() > 1)
                ? List.of("need_program vllm", sizing.ray() ? "need_ray" : "need_vllm_across_nodes")
                : List.of("need_program vllm");
    }

    @Override
    int portsNeeded() {
        return 2;
    }
}
