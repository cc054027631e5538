package dev.cvs.rccl.internal.run;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.cvs.cluster.ExecResult;
import dev.cvs.jobs.internal.GpuCount;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.result.Finding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** The number of ranks on each node, as given or as it follows from the GPUs that were counted. */
record RankCount(RcclConfig config, Map<String, Integer> gpusByNode) {
    private static final String KEY = "ranks_per_node";

    static RankCount read(RcclConfig config, List<ExecResult> surveys) {
        Map<String, Integer> gpus = new LinkedHashMap<>();
        surveys.forEach(survey -> gpus.put(
                survey.node(),
                Preflight.answers(survey, "gpus").map(Ints::tryParse).findAny().orElse(0)));
        return new RankCount(config, gpus);
    }

    int perNode() {
        return config.ranksPerNode() > 0 ? config.ranksPerNode() : counted().perNode() / gpusPerRank();
    }

    /** Why the benchmark cannot be launched. An image may lack the tools that count, so the user's number is always tried. */
    List<Finding> obstacles() {
        if (config.ranksPerNode() == 0) {
            GpuCount gpus = counted();
            if (gpus.perNode() == 0) {
                return List.of(
                        Finding.error("gpu-count", "no GPU was found on any node; if there are some, set " + KEY));
            }
            if (!gpus.findings().isEmpty()) {
                return gpus.findings();
            }
            if (gpus.perNode() % gpusPerRank() != 0) {
                return List.of(Finding.error(
                        "gpu-count",
                        "threads_per_rank and gpus_per_thread give a rank " + gpusPerRank()
                                + " GPUs, which does not divide a node's " + gpus.perNode()));
            }
        }
        return gpusByNode.size() * perNode() * gpusPerRank() > 1
                ? List.of()
                : List.of(Finding.error("too-few-ranks", "a collective needs two GPUs; add a node, or raise " + KEY));
    }

    /** The nodes that explain a failed run: they have too few GPUs for their ranks, and others have enough. */
    List<Finding> shortNodes() {
        int needed = perNode() * gpusPerRank();
        Map<String, Integer> usable = Maps.transformValues(gpusByNode, count -> Math.min(count, needed));
        String key = gpusPerRank() == 1 ? KEY : KEY + " times the GPUs of a rank";
        return usable.containsValue(needed)
                ? GpuCount.of(usable, OptionalInt.of(needed), key).findings()
                : List.of();
    }

    private GpuCount counted() {
        return GpuCount.of(gpusByNode, OptionalInt.empty(), KEY);
    }

    private int gpusPerRank() {
        return config.threadsPerRank() * config.gpusPerThread();
    }
}
