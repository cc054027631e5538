package dev.cvs.rccl.internal.run;

import com.google.common.primitives.Ints;
import dev.cvs.cluster.ExecResult;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** The GPUs that were counted on each node, and the ranks that follow from them. */
record GpuCounts(RcclConfig config, Map<String, Integer> byNode) {
    private static final String CODE = "gpu-count";

    static GpuCounts read(RcclConfig config, List<ExecResult> surveys) {
        Map<String, Integer> byNode = new LinkedHashMap<>();
        surveys.forEach(survey -> byNode.put(
                survey.node(),
                Preflight.answers(survey, "gpus").map(Ints::tryParse).findAny().orElse(0)));
        return new GpuCounts(config, byNode);
    }

    int ranksPerNode() {
        return config.ranksPerNode() > 0 ? config.ranksPerNode() : most() / gpusPerRank();
    }

    /** Why the benchmark cannot be launched. A count may be wrong, so the user's own number is tried whatever it says. */
    List<Finding> obstacles() {
        if (config.ranksPerNode() == 0) {
            if (most() == 0) {
                return List.of(Finding.error(
                        "no-gpu", "no GPU was found with nvidia-smi, amd-smi or rocm-smi; if there are some, set ranks_per_node"));
            }
            List<Finding> lacking = shortNodes(count -> Verdict.ERROR, "; if that is meant, set ranks_per_node");
            if (!lacking.isEmpty()) {
                return lacking;
            }
            if (most() % gpusPerRank() != 0) {
                return List.of(Finding.error(
                        CODE,
                        "threads_per_rank and gpus_per_thread give a rank " + gpusPerRank()
                                + " GPUs, which does not divide a node's " + most()));
            }
        }
        return byNode.size() * ranksPerNode() * gpusPerRank() > 1
                ? List.of()
                : List.of(Finding.error(
                        "too-few-ranks", "a collective needs two GPUs; add a node, or raise ranks_per_node"));
    }

    /** The nodes that have fewer GPUs than another. One that has too few for its ranks explains a failed run. */
    List<Finding> afterRun(boolean failed) {
        return shortNodes(
                count -> failed && count < ranksPerNode() * gpusPerRank() ? Verdict.ERROR : Verdict.PASS,
                "; ranks_per_node is " + ranksPerNode());
    }

    /** A GPU can get lost but not appear, so the highest count holds even if most nodes have fewer. */
    private List<Finding> shortNodes(IntFunction<Verdict> verdict, String advice) {
        int most = most();
        return byNode.entrySet().stream()
                .filter(node -> node.getValue() < most)
                .map(node -> Finding.of(
                                verdict.apply(node.getValue()),
                                CODE,
                                "it has " + node.getValue() + " GPUs, but another node has " + most + advice)
                        .on(node.getKey()))
                .toList();
    }

    private int most() {
        return byNode.isEmpty() ? 0 : Collections.max(byNode.values());
    }

    private int gpusPerRank() {
        return config.threadsPerRank() * config.gpusPerThread();
    }
}
