package dev.cvs.training.internal.plan;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import dev.cvs.cluster.Node;
import dev.cvs.training.TrainingConfig;
import java.util.ArrayList;
import java.util.List;

/** Where the ranks of a job run. The first node is the head. */
public record Placement(List<Node> nodes, int gpusPerNode) {
    /** The likeliest first. */
    private static final ImmutableList<Integer> USUAL_COUNTS = ImmutableList.of(8, 4, 2, 1, 16);

    /** Before the GPUs have been counted: the number that is given, or else the likeliest one that the job fits. */
    public static Placement presumed(FrameworkRecipe recipe, List<Node> nodes) {
        int given = recipe.config().gpusPerNode();
        return new Placement(
                nodes,
                given > 0
                        ? given
                        : USUAL_COUNTS.stream()
                                .filter(count -> recipe.misfit(new Placement(nodes, count))
                                        .isEmpty())
                                .findFirst()
                                .orElse(USUAL_COUNTS.get(0)));
    }

    /** On all nodes together. */
    public int gpus() {
        return Ints.saturatedCast((long) gpusPerNode * nodes.size());
    }

    /** Why the job cannot run here. */
    public List<String> misfits(FrameworkRecipe recipe) {
        TrainingConfig config = recipe.config();
        if (config.nodeCount().orElse(nodes.size()) != nodes.size()) {
            return List.of(
                    "node_count is " + config.nodeCount().getAsInt() + ", but the job has " + nodes.size() + " nodes");
        }
        List<String> misfits = new ArrayList<>();
        recipe.misfit(this).ifPresent(misfits::add);
        String master = master(config);
        if (isLoopback(master) && isDistributed() && !nodes.stream().allMatch(node -> isLoopback(node.peerAddress()))) {
            misfits.add("the other nodes cannot reach the head at " + master
                    + "; set master_address or the head's peer_address");
        }
        return misfits;
    }

    public boolean isDistributed() {
        return nodes.size() > 1;
    }

    public boolean crossesNodesOnGpus(TrainingConfig config) {
        return isDistributed() && config.device() != TrainingConfig.Device.CPU;
    }

    String master(TrainingConfig config) {
        return config.masterAddress().orElse(isDistributed() ? nodes.get(0).peerAddress() : "127.0.0.1");
    }

    private static boolean isLoopback(String address) {
        return address.matches("(?i)localhost(\\..*)?|127(\\.\\d+){3}|::1|0\\.0\\.0\\.0");
    }
}
