package dev.cvs.inference.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.cvs.Numbers;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.inference.Goodput;
import dev.cvs.inference.VllmConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** vLLM on one node, or on several with its own executor or Ray. */
public final class VllmRecipe extends EngineRecipe {
    /** Room for the special tokens that a tokenizer adds. */
    private static final int MARGIN = 8;

    private static final String RAY_BANNER = "Ray runtime started";

    private final VllmConfig config;

    public VllmRecipe(VllmConfig config) {
        this.config = config;
    }

    @Override
    public VllmConfig config() {
        return config;
    }

    @Override
    public Layout layout(Site site, Task task) {
        List<List<Role>> waves = new ArrayList<>();
        Map<String, String> ranks = new LinkedHashMap<>();
        if (ray()) {
            waves.addAll(rayCluster(site));
            ranks.put(
                    site.head().name(),
                    "RAY_ADDRESS=" + Shell.quote(master(site).hostAndPort()) + " " + server(site, task, 0));
        } else {
            site.names().forEach(node -> ranks.put(node, server(site, task, ranks.size())));
        }
        waves.add(List.of(Role.serving("server", ranks, List.of(HttpCall.await(front(site), healthPath())))));
        boolean meets = ray() || site.nodes().size() > 1;
        return new Layout(
                waves, meets ? List.of(front(site), master(site)) : List.of(front(site)), List.of(front(site)));
    }

    /** With {@code --block}, each daemon has a process that is watched and stopped like any other. */
    private List<List<Role>> rayCluster(Site site) {
        String head = Arguments.program(
                        "ray",
                        "start",
                        "--block",
                        "--head",
                        "--port=" + master(site).port())
                .set("--disable-usage-stats")
                .toString();
        String worker = Arguments.program(
                        "ray", "start", "--block", "--address=" + master(site).hostAndPort())
                .toString();
        List<String> workers = site.names().subList(1, site.nodes().size());
        return Stream.of(
                        new Role("ray-head", Map.of(site.head().name(), head), List.of(), Optional.of(RAY_BANNER)),
                        new Role("ray-worker", Maps.toMap(workers, node -> worker), List.of(), Optional.of(RAY_BANNER)))
                .filter(role -> !role.scripts().isEmpty())
                .map(List::of)
                .toList();
    }

    private String server(Site site, Task task, int rank) {
        Arguments command = Arguments.program("vllm", "serve", config.model())
                .set("--host", listenHost(front(site)))
                .set("--port", front(site).port())
                .set("--tensor-parallel-size", config.tensorParallel())
                .size("--pipeline-parallel-size", config.pipelineParallel())
                .size("--data-parallel-size", config.dataParallel())
                .set("--max-model-len", context(task))
                .flag("--no-enable-prefix-caching", !config.prefixCaching())
                .flag("--trust-remote-code", config.trustRemoteCode());
        if (ray()) {
            command.set("--distributed-executor-backend", "ray");
            if (config.dataParallel() > 1) {
                command.set("--data-parallel-backend", "ray");
            }
        } else if (site.nodes().size() > 1) {
            command.set("--distributed-executor-backend", "mp")
                    .set("--nnodes", site.nodes().size())
                    .set("--node-rank", rank)
                    .set("--master-addr", master(site).host())
                    .set("--master-port", master(site).port())
                    .flag("--headless", rank > 0);
        }
        return command.then(serverArgs()).toString();
    }

    /** Each task gets the context that it needs, and the smoke test's if that is more. */
    private OptionalInt context(Task task) {
        if (config.maxModelLen().isPresent() || (task instanceof Cell && !randomLengths())) {
            return config.maxModelLen();
        }
        int needed = task instanceof EvaluationTask exam ? exam.evaluation().maxLength() : longest((Cell) task);
        return OptionalInt.of(Math.max(SmokeTests.CONTEXT, needed + MARGIN));
    }

    private int longest(Cell cell) {
        double tokens = (cell.load().inputLen() + cell.load().outputLen())
                * (1 + config.rangeRatio().orElse(0));
        return Ints.saturatedCast((long) Math.ceil(tokens) + config.prefixLen());
    }

    @Override
    Arguments client(Site site, Cell cell, String folder) {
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
                        config.trustRemoteCode() || serverArgs().has("--trust-remote-code"));
        cell.load().goodput().ifPresent(limits -> command.set("--goodput", goodput(limits)));
        return command.set("--save-result").set("--result-dir", folder).set("--result-filename", RESULT_FILE);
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
    public Address front(Site site) {
        return site.address(site.head(), site.port(config.port(), 0));
    }

    @Override
    public OptionalInt gpus() {
        return OptionalInt.of(config.tensorParallel() * config.pipelineParallel() * config.dataParallel());
    }

    @Override
    public OptionalInt leastMeanOutput(Cell cell, long answers) {
        return randomLengths()
                ? OptionalInt.of(leastMeanOfSpread(cell.load().outputLen(), config.rangeRatio(), answers))
                : OptionalInt.empty();
    }

    @Override
    public void check() {
        super.check();
        checkContext(this::longest);
        checkArgument(
                gpus().orElseThrow() % nodesPerServer() == 0,
                "tensor_parallel, pipeline_parallel and data_parallel make %s GPUs, which do not divide among %s nodes",
                gpus().orElseThrow(),
                nodesPerServer());
    }

    @Override
    List<String> programChecks(Site site, Node node) {
        return ray() && site.nodes().contains(node)
                ? List.of("need_program vllm", "need_program ray")
                : List.of("need_program vllm");
    }

    @Override
    int nodesPerServer() {
        return nodesFor(gpus().orElseThrow());
    }

    @Override
    int portsNeeded() {
        return 2;
    }

    @Override
    List<Double> percentiles() {
        return orUsual(config.percentiles());
    }

    private boolean ray() {
        return config.executor() == VllmConfig.Executor.RAY;
    }
}
