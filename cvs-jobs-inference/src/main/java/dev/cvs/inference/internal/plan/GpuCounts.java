package dev.cvs.inference.internal.plan;

import dev.cvs.result.Finding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the nodes with too few GPUs for their part of a server, for which Ray would wait for ever. */
public final class GpuCounts {
    private static final String CODE = "gpu-count";

    private GpuCounts() {}

    /** By node. Where no node shows a GPU, the engine may run on something else, and will say if it cannot. */
    public static Map<String, Finding> shortages(EngineRecipe recipe, List<Site> sites) {
        int most = sites.stream()
                .flatMap(site -> site.names().stream().map(site::factsOf))
                .mapToInt(NodeFacts::gpus)
                .max()
                .orElse(0);
        Map<String, Finding> shortages = new LinkedHashMap<>();
        for (Site site : sites) {
            recipe.gpusNeeded(site).forEach((node, needed) -> {
                int count = site.factsOf(node).gpus();
                if (most > 0 && count < needed) {
                    shortages.put(node, shortage(count, needed, most).on(node));
                }
            });
        }
        return shortages;
    }

    private static Finding shortage(int count, int needed, int most) {
        String message = "it shows " + count + " of the " + needed + " GPUs that its part of the server needs";
        if (most < needed) {
            return Finding.error(CODE, message + "; check tensor_parallel and gpus_per_node");
        }
        // None at all may be a tool that does not answer.
        return count == 0 ? Finding.error(CODE, message) : Finding.fail(CODE, message + ", and other nodes have them");
    }
}
