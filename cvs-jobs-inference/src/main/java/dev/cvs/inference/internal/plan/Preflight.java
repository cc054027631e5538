package dev.cvs.inference.internal.plan;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.Node;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.jobs.internal.LaunchChecks;
import dev.cvs.jobs.internal.NodeDiscovery;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The commands that check a node before anything is started on it. */
public final class Preflight {

    private static final String FUNCTIONS = NodeDiscovery.FIND_INTERFACE + Bundled.text(Preflight.class, "checks.sh");

    private Preflight() {}

    /** By node, for those of a placement that have anything to check. */
    public static Map<String, Command> commands(ServerRecipe recipe, ServerPlacement placement) {
        InferenceConfig config = recipe.config();
        Map<String, Command> commands = new LinkedHashMap<>();
        for (Node node : involved(recipe, placement)) {
            List<String> lines = new ArrayList<>();
            lines.addAll(recipe.checks(placement, node));
            if (node.equals(placement.client()) && !config.accuracy().isEmpty()) {
                lines.add("need_program lm_eval");
            }
            if (!lines.isEmpty() || config.setup().isPresent()) {
                commands.put(
                        node.name(),
                        JobShell.command(
                                        config,
                                        LaunchChecks.start(config.setup()) + FUNCTIONS + String.join("\n", lines))
                                .withTimeout(LaunchChecks.timeout(config.setup())));
            }
        }
        return commands;
    }

    /** The nodes on which anything of the placement runs. */
    public static List<Node> involved(ServerRecipe recipe, ServerPlacement placement) {
        return recipe.helpers().isEmpty() ? placement.nodes() : placement.cluster();
    }
}
