package dev.cvs.inference.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.cvs.inference.VllmConfig;
import java.util.List;
import java.util.OptionalInt;

/** The sizes of vLLM's servers. */
public final class VllmSizing extends EngineSizing {
    private final VllmConfig config;

    public VllmSizing(VllmConfig config) {
        this.config = config;
    }

    @Override
    public VllmConfig config() {
        return config;
    }

    @Override
    public int gpus() {
        return tensorParallel() * config.pipelineParallel() * config.dataParallel();
    }

    @Override
    public int nodesPerServer() {
        return nodesFor(gpus());
    }

    @Override
    public OptionalInt contextNeeded(SweepPoint cell) {
        return randomLengths() ? OptionalInt.of(longest(cell)) : OptionalInt.empty();
    }

    public int longest(SweepPoint cell) {
        double tokens = (cell.load().inputLen() + cell.load().outputLen())
                * (1 + config.rangeRatio().orElse(0));
        return Ints.saturatedCast((long) Math.ceil(tokens) + config.prefixLen());
    }

    @Override
    public List<Double> percentiles() {
        return InferenceRules.orUsual(config.percentiles());
    }

    public boolean ray() {
        return config.executor() == VllmConfig.Executor.RAY;
    }

    @Override
    public void check() {
        super.check();
        checkSpread(gpus(), nodesPerServer());
        checkArgument(
                config.dataParallel() % nodesPerServer() == 0 || nodesPerServer() % config.dataParallel() == 0,
                "data_parallel makes %s copies, which do not divide among %s nodes",
                config.dataParallel(),
                nodesPerServer());
        if (!ray() && nodesPerServer() == 1) {
            refuseMaster();
        }
    }
}
