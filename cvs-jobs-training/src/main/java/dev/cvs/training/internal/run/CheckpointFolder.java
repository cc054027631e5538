package dev.cvs.training.internal.run;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.job.JobContext;
import dev.cvs.result.Finding;
import dev.cvs.training.internal.plan.Launch;
import dev.cvs.training.internal.plan.Recipe;
import dev.cvs.training.internal.plan.StagedScript;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The shared folder of one checkpoint test. It is reached from where the job runs, whose user owns its files. */
final class CheckpointFolder {
    private static final String FILE_NAME = "checkpoints.sh";

    private final JobContext context;
    private final Recipe.Checkpoints checkpoints;
    private boolean made;

    CheckpointFolder(JobContext context, Recipe.Checkpoints checkpoints) {
        this.context = context;
        this.checkpoints = checkpoints;
    }

    /** Makes the folder from the head, and checks that the other nodes see it. */
    List<Finding> make() {
        StagedScript script = new StagedScript()
                .line(Launch.checkpointFolder(checkpoints))
                .line("case $1 in")
                .line("make) mkdir -p \"${checkpoints%/*}\" && mkdir \"$checkpoints\" ;;")
                .line("look) [ -d \"$checkpoints\" ] ;;")
                .line("list) " + checkpoints.listSteps() + " ;;")
                .line("remove) rm -rf -- \"$checkpoints\" ;;")
                .line("esac");
        List<Finding> findings =
                Preparation.failures(context.orchestrator().host().exec(script.staging(FILE_NAME)), "staging failed");
        if (findings.isEmpty()) {
            findings = Preparation.failures(
                    onHead("make"),
                    "no folder can be made in " + checkpoints.config().dir());
            made = findings.isEmpty();
        }
        return made
                ? Preparation.failures(
                        context.orchestrator().exec(command("look")),
                        "checkpoint.dir " + checkpoints.config().dir() + " is not shared with the head node")
                : findings;
    }

    /** What the framework has saved: its steps, one on each line. */
    ExecResult list() {
        return onHead("list").get(0);
    }

    /** Removes this test's own folder, and says what is wrong if it remains. */
    List<Finding> remove() {
        if (!made) {
            return List.of();
        }
        made = false;
        return Preparation.failures(
                onHead("remove"), "this job's folder in " + checkpoints.config().dir() + " remains");
    }

    private List<ExecResult> onHead(String action) {
        return context.orchestrator().execEach(Map.of(context.nodes().get(0), command(action)));
    }

    private static Command command(String action) {
        return Command.of("bash " + FILE_NAME + " " + action).withTimeout(Duration.ofMinutes(10));
    }
}
