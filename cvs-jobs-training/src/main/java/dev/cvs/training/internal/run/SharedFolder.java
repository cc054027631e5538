package dev.cvs.training.internal.run;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.job.JobContext;
import dev.cvs.result.Finding;
import dev.cvs.training.internal.plan.FrameworkRecipe;
import dev.cvs.training.internal.plan.Launch;
import dev.cvs.training.internal.plan.StagedScript;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A job's own folder inside one that all nodes must share. It is reached from where the job runs, whose user owns its files. */
final class SharedFolder {
    private final JobContext context;
    private final String key;
    private final String parent;
    private final String listing;
    private boolean made;

    private SharedFolder(JobContext context, String key, String parent, String listing) {
        this.context = context;
        this.key = key;
        this.parent = parent;
        this.listing = listing;
    }

    static SharedFolder forCheckpoints(JobContext context, FrameworkRecipe.Checkpoints checkpoints) {
        return new SharedFolder(
                context, "checkpoint.dir", checkpoints.config().dir(), "checkpoints=$own; " + checkpoints.listSteps());
    }

    /** Says what is wrong unless the nodes share the folder that this key names. */
    static List<Finding> check(JobContext context, String key, String folder) {
        SharedFolder trial = new SharedFolder(context, key, folder, "");
        List<Finding> findings = trial.make();
        List<Finding> remains = trial.remove();
        return findings.isEmpty() ? remains : findings;
    }

    /** Makes the folder from the head, and checks that the other nodes see it. */
    List<Finding> make() {
        StagedScript script = new StagedScript()
                .line("own=" + Launch.freshFolderIn(parent))
                .line("case $1 in")
                .line("make) mkdir -p \"${own%/*}\" && mkdir \"$own\" ;;")
                .line("look) [ -d \"$own\" ] ;;")
                .line("list) " + listing + " ;;")
                .line("remove) rm -rf -- \"$own\" ;;")
                .line("esac");
        List<Finding> findings =
                Preparation.failures(context.orchestrator().host().exec(script.staging(key + ".sh")), "staging failed");
        if (findings.isEmpty()) {
            findings = Preparation.failures(onHead("make"), "no folder can be made in " + key + " " + parent);
            made = findings.isEmpty();
        }
        return made
                ? Preparation.failures(
                        context.orchestrator().exec(command("look")),
                        key + " " + parent + " is not shared with the head node")
                : findings;
    }

    /** The steps that the framework has saved, one on each line. */
    ExecResult list() {
        return onHead("list").get(0);
    }

    /** Removes the job's own folder, and says what is wrong if it remains. */
    List<Finding> remove() {
        if (!made) {
            return List.of();
        }
        made = false;
        return Preparation.failures(onHead("remove"), "this job's folder in " + parent + " remains");
    }

    private List<ExecResult> onHead(String action) {
        return context.orchestrator().execEach(Map.of(context.nodes().get(0), command(action)));
    }

    private Command command(String action) {
        return Command.of("bash " + key + ".sh " + action).withTimeout(Duration.ofMinutes(10));
    }
}
