package dev.cvs.inference.internal.plan;

import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Node;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.jobs.internal.NodeDiscovery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The commands that check a node before anything is started on it. */
public final class Preflight {
    /** Setup may install packages. */
    private static final Duration SETUP_TIMEOUT = Duration.ofMinutes(30);

    static final Duration CHECK_TIMEOUT = Duration.ofMinutes(2);

    private static final String FUNCTIONS = NodeDiscovery.FIND_INTERFACE + Bundled.text(Preflight.class, "checks.sh");

    private Preflight() {}

    /** By node, for those of a placement that have anything to check. */
    public static Map<String, Command> commands(ServerRecipe recipe, ServerPlacement placement) {
        InferenceConfig config = recipe.config();
        Map<String, Command> commands = new LinkedHashMap<>();
        for (Node node : involved(recipe, placement)) {
            List<String> lines = new ArrayList<>();
            // Its own shell, so that its exit cannot skip the checks.
            config.setup()
                    .ifPresent(setup -> lines.add("said=$(bash -e -c " + Shell.quote(setup)
                            + " 2>&1) || lacks \"setup failed: ${said##*$'\\n'}\""));
            lines.addAll(recipe.checks(placement, node));
            if (node.equals(placement.client()) && !config.accuracy().isEmpty()) {
                lines.add("need_program lm_eval");
            }
            if (!lines.isEmpty()) {
                commands.put(
                        node.name(),
                        JobShell.command(config, FUNCTIONS + String.join("\n", lines))
                                .withTimeout(config.setup().isPresent() ? SETUP_TIMEOUT : CHECK_TIMEOUT));
            }
        }
        return commands;
    }

    /** The nodes on which anything of the placement runs. */
    public static List<Node> involved(ServerRecipe recipe, ServerPlacement placement) {
        return recipe.helpers().isEmpty() ? placement.nodes() : placement.cluster();
    }
}
