package dev.cvs.training.internal.plan;

import com.google.common.primitives.Ints;
import dev.cvs.cluster.Node;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.internal.ConfigRules;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * One node's part in one run of a framework.
 *
 * @param port as text, since a plan has none yet
 */
public record Launch(Phase phase, int steps, int nodes, int nodeRank, int gpus, String master, String port) {
    /** A checkpoint test runs the framework twice. */
    public enum Phase {
        MAIN,
        RESUME;

        public String processName() {
            return ConfigRules.spelled(this);
        }

        /** The name under which each node's script is staged. */
        public String fileName() {
            return processName() + ".sh";
        }
    }

    public static List<Phase> phases(Recipe recipe) {
        return recipe.checkpoints().isPresent() ? List.of(Phase.values()) : List.of(Phase.MAIN);
    }

    public static int steps(Recipe recipe, Phase phase) {
        return recipe.config().steps()
                + (phase == Phase.RESUME
                        ? recipe.checkpoints().orElseThrow().config().extraSteps()
                        : 0);
    }

    /** Why the job cannot run on these nodes. */
    public static List<String> misfits(Recipe recipe, List<Node> nodes) {
        TrainingConfig config = recipe.config();
        if (config.nodeCount().orElse(nodes.size()) != nodes.size()) {
            return List.of(
                    "node_count is " + config.nodeCount().getAsInt() + ", but the job has " + nodes.size() + " nodes");
        }
        List<String> misfits = new ArrayList<>();
        recipe.misfit(gpus(config, nodes)).ifPresent(misfits::add);
        String master = master(config, nodes);
        if (isLoopback(master)
                && nodes.size() > 1
                && !nodes.stream().allMatch(node -> isLoopback(node.peerAddress()))) {
            misfits.add("the other nodes cannot reach the head at " + master
                    + "; set master_address or the head's peer_address");
        }
        return misfits;
    }

    public static int gpus(TrainingConfig config, List<Node> nodes) {
        return Ints.saturatedCast((long) config.gpusPerNode() * nodes.size());
    }

    /** The script of each node, by name. */
    public static Map<String, StagedScript> scripts(Recipe recipe, Phase phase, List<Node> nodes, String port) {
        Map<String, StagedScript> scripts = new LinkedHashMap<>();
        String master = master(recipe.config(), nodes);
        for (Node node : nodes) {
            Launch launch = new Launch(
                    phase,
                    steps(recipe, phase),
                    nodes.size(),
                    scripts.size(),
                    gpus(recipe.config(), nodes),
                    master,
                    port);
            scripts.put(node.name(), launch.script(recipe));
        }
        return scripts;
    }

    /** Each node's scripts as text, for a dry run. */
    public static Map<String, String> preview(Recipe recipe, List<Node> nodes) {
        OptionalInt given = recipe.config().masterPort();
        String port = given.isPresent() ? Integer.toString(given.getAsInt()) : "A_FREE_PORT";
        Map<String, String> plan = new LinkedHashMap<>();
        for (Phase phase : phases(recipe)) {
            scripts(recipe, phase, nodes, port)
                    .forEach((node, script) -> plan.merge(
                            node,
                            script.toString().strip(),
                            (first, second) -> first + "\n# Then, to resume:\n" + second));
        }
        return plan;
    }

    /** The assignment of {@code $checkpoints}: a folder that no other run has used. */
    public static String checkpointFolder(Recipe.Checkpoints checkpoints) {
        return "checkpoints=" + StagedScript.path(checkpoints.config().dir()) + "/\"${CVS_JOB_ID:?}\"";
    }

    private StagedScript script(Recipe recipe) {
        TrainingConfig config = recipe.config();
        StagedScript script = new StagedScript();
        String logs = config.logDir()
                .map(folder -> StagedScript.path(folder) + "/\"$CVS_JOB_ID/$CVS_NODE\"")
                .orElse("\"$CVS_WORK_DIR\"");
        script.line("cd " + StagedScript.path(recipe.root()) + " || exit")
                .line("logs=" + logs + "/" + phase.processName() + " cache=" + StagedScript.path(config.cacheDir()))
                .line("mkdir -p \"$logs\" \"$cache\" || exit")
                .line("for entry in " + StagedScript.paths(recipe.files().get(0).places())
                        + "; do [ -f \"$entry\" ] && break; done");
        recipe.checkpoints().ifPresent(checkpoints -> script.line(checkpointFolder(checkpoints)));
        script.set("NNODES", nodes)
                .set("NODE_RANK", nodeRank)
                .set("MASTER_ADDR", master)
                .set("MASTER_PORT", port)
                .set("GPUS_PER_NODE", config.gpusPerNode())
                // Python holds back what it writes to a file, and steps would arrive late and in lumps.
                .setUnlessGiven("PYTHONUNBUFFERED", "1");
        recipe.launch(script, this);
        return script;
    }

    private static String master(TrainingConfig config, List<Node> nodes) {
        return config.masterAddress()
                .orElse(nodes.size() == 1 ? "127.0.0.1" : nodes.get(0).peerAddress());
    }

    private static boolean isLoopback(String address) {
        return address.matches("(?i)localhost(\\..*)?|127(\\.\\d+){3}|::1|0\\.0\\.0\\.0");
    }
}
