package dev.cvs.jobs.internal;

import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The number of GPUs that a job takes on each node, from what {@link NodeDiscovery#GPUS} found.
 *
 * @param perNode of no use if there are findings
 * @param findings one for each node that does not have that number
 */
public record GpuCount(int perNode, List<Finding> findings) {
    private static final String CODE = "gpu-count";

    /**
     * Holds the nodes to the number that the user gave, or else to the best of them.
     *
     * @param key the configuration key that gives the number
     */
    public static GpuCount of(Map<String, Integer> counts, OptionalInt given, String key) {
        int most = counts.values().stream().mapToInt(Integer::intValue).max().orElse(0);
        int wanted = given.orElse(most);
        // If no node of several has the given number, it is the number that is wrong.
        boolean credible = given.isPresent() ? counts.size() == 1 || counts.containsValue(wanted) : isUsual(most);
        String but = given.isPresent() ? ", but " + key + " is " + wanted : ", but other nodes have " + wanted;
        List<Finding> findings = new ArrayList<>();
        counts.forEach((node, count) -> {
            if (count == 0) {
                String none = "no GPU was found by nvidia-smi, amd-smi, rocm-smi or /dev/kfd";
                findings.add(Finding.error(CODE, none + (wanted > 0 ? but : "")).on(node));
            } else if (count != wanted) {
                // Unless the user says otherwise, a node with half as many may be of another model.
                boolean lost = credible && count < wanted && (given.isPresent() || !isUsual(count));
                String message = "it has " + count + " GPUs" + but;
                findings.add((lost ? Finding.fail(CODE, message) : Finding.error(CODE, message))
                        .withValue(count, wanted)
                        .on(node));
            } else if (!credible) {
                findings.add(Finding.error(
                                CODE,
                                "it has " + count + " GPUs, so it may have lost some; if that is right, set " + key)
                        .on(node));
            }
        });
        return new GpuCount(wanted, List.copyOf(findings));
    }

    /** Nearly all servers are built with a power of two, which is all that can show a loss that every node shares. */
    private static boolean isUsual(int count) {
        return Integer.bitCount(count) == 1;
    }
}
