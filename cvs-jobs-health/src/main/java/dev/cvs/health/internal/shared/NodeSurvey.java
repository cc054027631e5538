package dev.cvs.health.internal.shared;

import com.google.common.collect.ImmutableSet;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.internal.HealthJob;
import dev.cvs.health.internal.gpu.GpuCheck;
import dev.cvs.health.internal.host.PlatformCheck;
import dev.cvs.health.internal.host.ToolsCheck;
import dev.cvs.health.internal.net.RdmaCheck;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import java.util.List;
import java.util.Map;

/**
 * What nodes are made of.
 *
 * @param inventory of each node that answered
 * @param trouble why a node, or a part of one, could not be read
 */
public record NodeSurvey(Map<String, Inventory> inventory, List<Finding> trouble) {
    private static final ImmutableSet<String> BLINDING =
            ImmutableSet.of("hung", "tool-failed", "unreadable", "exception", "gpu-lost", "gpu-hidden", "rdma-device");

    /** Takes one round trip. */
    public static NodeSurvey of(Orchestrator nodes, HealthConfig config) {
        Outcome seen = HealthJob.once(
                List.of(new PlatformCheck(), new GpuCheck(), new RdmaCheck(), new ToolsCheck()), config, nodes);
        return new NodeSurvey(
                seen.inventory(),
                seen.findings().stream()
                        .filter(Finding::blocks)
                        .filter(finding -> BLINDING.contains(finding.code())
                                || !finding.labels().containsKey(Finding.CHECK))
                        .toList());
    }
}
