package dev.cvs.inference.internal.plan;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.jobs.internal.GpuCount;
import dev.cvs.jobs.internal.LaunchChecks;
import dev.cvs.jobs.internal.NodeDiscovery;
import dev.cvs.result.Finding;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * The GPUs of the nodes that serve, which decide how many nodes a server spans. Where no node shows any, the engine may run
 * on something else, and will say if it cannot.
 */
public record NodeGpus(EngineRecipe recipe, Map<String, Integer> counts) {
    public static final Command COUNT =
            Command.of(NodeDiscovery.GPUS + "count_gpus").withTimeout(LaunchChecks.timeout(Optional.empty()));

    /** Reads the answers to {@link #COUNT}. */
    public static NodeGpus read(EngineRecipe recipe, Iterable<ExecResult> results) {
        Map<String, Integer> counts = new LinkedHashMap<>();
        for (ExecResult result : results) {
            Optional.ofNullable(Ints.tryParse(result.stdout().strip()))
                    .ifPresent(count -> counts.put(result.node(), count));
        }
        return new NodeGpus(recipe, counts);
    }

    /**
     * The recipe for nodes like these.
     *
     * @throws ConfigException if its sizes do not suit them
     */
    public EngineRecipe fitted() {
        Optional<GpuCount> found = withoutHelpers().or(() -> among(counts.keySet()));
        try {
            return found.map(count -> recipe.forNodesOf(count.perNode())).orElse(recipe);
        } catch (IllegalArgumentException e) {
            throw new ConfigException(String.valueOf(e.getMessage()));
        }
    }

    /** One for each serving node that does not have what it should. Without placements, it is not known whether helpers serve. */
    public List<Finding> findings(List<ServerPlacement> placements) {
        List<String> serving = placements.stream()
                .flatMap(placement -> placement.names().stream())
                .toList();
        return (placements.isEmpty() ? withoutHelpers() : among(Set.copyOf(serving)))
                .map(GpuCount::findings)
                .orElse(List.of());
    }

    /** A node that is named as the client's or the router's may be a login node. */
    private Optional<GpuCount> withoutHelpers() {
        return among(Maps.filterKeys(counts, node -> !recipe.helpers().contains(node))
                .keySet());
    }

    private Optional<GpuCount> among(Collection<String> nodes) {
        Map<String, Integer> chosen = Maps.filterKeys(counts, nodes::contains);
        int given = recipe.config().gpusPerNode();
        return chosen.values().stream().allMatch(count -> count == 0)
                ? Optional.empty()
                : Optional.of(
                        GpuCount.of(chosen, given == 0 ? OptionalInt.empty() : OptionalInt.of(given), "gpus_per_node"));
    }
}
