package dev.cvs.training.internal.plan;

import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.training.TrainingConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * One node's part in one run of a framework.
 *
 * @param port as text, since a plan has none yet
 */
public record Launch(Phase phase, int steps, Placement placement, int nodeRank, String port) {
    /** A checkpoint test runs the framework twice. */
    public enum Phase {
        MAIN,
        RESUME;

        public String processName() {
            return Scalars.format(this);
        }

        /** The name under which each node's script is staged. */
        public String fileName() {
            return processName() + ".sh";
        }
    }

    public static List<Phase> phases(FrameworkRecipe recipe) {
        return recipe.checkpoints().isPresent() ? List.of(Phase.values()) : List.of(Phase.MAIN);
    }

    public static int steps(FrameworkRecipe recipe, Phase phase) {
        return recipe.config().steps()
                + (phase == Phase.RESUME
                        ? recipe.checkpoints().orElseThrow().config().extraSteps()
                        : 0);
    }

    /** The script of each node, by name. */
    public static Map<String, StagedScript> scripts(
            FrameworkRecipe recipe, Phase phase, Placement placement, String port) {
        Map<String, StagedScript> scripts = new LinkedHashMap<>();
        for (Node node : placement.nodes()) {
            Launch launch = new Launch(phase, steps(recipe, phase), placement, scripts.size(), port);
            scripts.put(node.name(), launch.script(recipe));
        }
        return scripts;
    }

    /** Each node's scripts as text, for a dry run. */
    public static Map<String, String> preview(FrameworkRecipe recipe, Placement placement) {
        OptionalInt given = recipe.config().masterPort();
        String port = given.isPresent() ? Integer.toString(given.getAsInt()) : "A_FREE_PORT";
        Map<String, String> plan = new LinkedHashMap<>();
        for (Phase phase : phases(recipe)) {
            scripts(recipe, phase, placement, port)
                    .forEach((node, script) -> plan.merge(
                            node,
                            script.toString().strip(),
                            (first, second) -> first + "\n# Then, to resume:\n" + second));
        }
        if (recipe.config().gpusPerNode() == 0) {
            plan.replaceAll((node, script) -> "# The GPUs are counted before the launch. With "
                    + placement.gpusPerNode() + " on each node:\n" + script);
        }
        return plan;
    }

    /** A shell word for a folder in this one that no other run has used. */
    public static String freshFolderIn(String folder) {
        return StagedScript.path(folder) + "/\"${CVS_JOB_ID:?}\"";
    }

    /** A shell word for the folder that holds a node's logs of all phases. */
    public static String logFolder(TrainingConfig config) {
        return config.logDir()
                .map(folder -> StagedScript.path(folder) + "/\"$CVS_JOB_ID/$CVS_NODE\"")
                .orElse("\"$CVS_WORK_DIR\"");
    }

    int gpus() {
        return placement.gpus();
    }

    private StagedScript script(FrameworkRecipe recipe) {
        TrainingConfig config = recipe.config();
        StagedScript script = new StagedScript();
        String logs = logFolder(config);
        script.line("cd " + StagedScript.path(recipe.root()) + " || exit")
                .line("logs=" + logs + "/" + phase.processName() + " cache=" + StagedScript.path(config.cacheDir()))
                .line("mkdir -p \"$logs\" \"$cache\" || exit");
        recipe.files().stream()
                .findFirst()
                .ifPresent(entry -> script.line("for entry in " + StagedScript.paths(entry.places())
                        + "; do [ -f \"$entry\" ] && break; done"));
        recipe.checkpoints()
                .ifPresent(checkpoints -> script.line(
                        "checkpoints=" + freshFolderIn(checkpoints.config().dir())));
        script.set("NNODES", placement.nodes().size())
                .set("NODE_RANK", nodeRank)
                .set("MASTER_ADDR", placement.master(config))
                .set("MASTER_PORT", port)
                .set("GPUS_PER_NODE", placement.gpusPerNode())
                // Python holds back what it writes to a file, and steps would arrive late and in lumps.
                .setUnlessGiven("PYTHONUNBUFFERED", "1");
        if (placement.isDistributed()) {
            // Left to themselves, gloo takes what the host's name resolves to, and vendor scripts a fixed interface.
            script.line("interface=$(<" + Preflight.INTERFACE_FILE + ")")
                    .setUnlessGiven("NCCL_SOCKET_IFNAME", "\"=$interface\"")
                    .setUnlessGiven("GLOO_SOCKET_IFNAME", "\"$interface\"");
        }
        if (placement.crossesNodesOnGpus(config)) {
            script.line("source " + Preflight.NCCL_FILE + "; watch_nccl");
        }
        if (recipe.usesPyTorch()) {
            recordFlight(script);
            // A vendor's script starts torchrun without --log_dir, which would leave a folder in /tmp.
            script.setUnlessGiven("PET_LOG_DIR", "\"$logs\"");
        }
        recipe.launch(script, this);
        return script;
    }

    /** Newer releases of PyTorch have other names for two of these, but still read the old ones. */
    private static void recordFlight(StagedScript script) {
        script.line("flight=$CVS_WORK_DIR/flight; rm -rf \"$flight\"; mkdir \"$flight\" || exit")
                .setUnlessGiven("TORCH_NCCL_TRACE_BUFFER_SIZE", "200")
                .setUnlessGiven("TORCH_NCCL_DUMP_ON_TIMEOUT", "1")
                .setUnlessGiven("TORCH_NCCL_DEBUG_INFO_TEMP_FILE", "\"$flight/rank_\"")
                .setUnlessGiven("TORCH_NCCL_DEBUG_INFO_PIPE_FILE", "\"$flight/\"");
    }
}
