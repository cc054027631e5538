package dev.cvs.inference.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import dev.cvs.inference.ServerGroup;
import dev.cvs.inference.SglangConfig;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.ToIntFunction;

/** The sizes of SGLang's servers, plain or disaggregated. */
public final class SglangSizing extends EngineSizing {
    public static final String DP_ATTENTION = "--enable-dp-attention";
    private final SglangConfig config;

    public SglangSizing(SglangConfig config) {
        this.config = config;
    }

    @Override
    public SglangConfig config() {
        return config;
    }

    @Override
    public int gpus() {
        return total(this::gpusOf);
    }

    @Override
    public int nodesPerServer() {
        return total(this::nodesOf);
    }

    @Override
    public OptionalInt contextNeeded(SweepPoint cell) {
        return randomLengths()
                ? OptionalInt.of(cell.load().inputLen() + cell.load().outputLen() + CONTEXT_MARGIN)
                : OptionalInt.empty();
    }

    /** The client decides which it reports. */
    @Override
    public List<Double> percentiles() {
        return InferenceMetrics.USUAL_PERCENTILES;
    }

    @Override
    public void check() {
        super.check();
        Arguments.of("router_args", config.routerArgs()).refuse(ImmutableMap.of("--port", "port", "--host", "the job"));
        if (nodesPerServer() == 1) {
            refuseMaster();
        }
        groups().values().forEach(group -> checkServerArgs(argumentsOf(group)));
        for (ServerGroup group : servers()) {
            checkSpread(gpusOf(group), nodesOf(group));
            checkDataParallel(group);
        }
    }

    private void checkDataParallel(ServerGroup group) {
        int copies = config.dataParallel();
        if (argumentsOf(group).has(DP_ATTENTION)) {
            checkArgument(
                    group.tensorParallel().orElse(tensorParallel()) % copies == 0,
                    "data_parallel must divide tensor_parallel with %s",
                    DP_ATTENTION);
        } else {
            checkArgument(
                    copies == 1 || nodesOf(group) == 1,
                    "data_parallel cannot span nodes in SGLang, unless server_args has %s; without it, each node"
                            + " serves alone",
                    DP_ATTENTION);
        }
    }

    public Map<String, ServerGroup> groups() {
        return config.prefill().isEmpty()
                ? Map.of()
                : ImmutableMap.of(
                        "prefill",
                        config.prefill().get(),
                        "decode",
                        config.decode().orElseThrow());
    }

    /** A plain deployment is one server with nothing of its own. */
    private Collection<ServerGroup> servers() {
        return groups().isEmpty() ? List.of(ServerGroup.builder().build()) : groups().values();
    }

    public int total(ToIntFunction<ServerGroup> each) {
        return servers().stream()
                .mapToInt(group -> group.servers() * each.applyAsInt(group))
                .sum();
    }

    /** With data-parallel attention, the copies share the tensor-parallel GPUs. */
    public int gpusOf(ServerGroup group) {
        return group.tensorParallel().orElse(tensorParallel())
                * group.pipelineParallel().orElse(config.pipelineParallel())
                * (argumentsOf(group).has(DP_ATTENTION) ? 1 : config.dataParallel());
    }

    public int nodesOf(ServerGroup group) {
        return group.nodesPerServer().orElse(nodesFor(gpusOf(group)));
    }

    public Arguments argumentsOf(ServerGroup group) {
        return serverArgs().then(Arguments.of("server_args", group.serverArgs()));
    }
}
