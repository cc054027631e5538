package dev.cvs.training.internal.run;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.State;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.jobs.internal.NcclTransport;
import dev.cvs.result.Finding;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.config.TrainingRules;
import dev.cvs.training.internal.plan.ExpectedRun;
import dev.cvs.training.internal.plan.FrameworkRecipe;
import dev.cvs.training.internal.plan.Launch;
import dev.cvs.training.internal.read.LineFormat;
import dev.cvs.training.internal.read.ResumeJudge;
import dev.cvs.training.internal.read.RunLogs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The lifecycle that all training job types share. */
public final class FrameworkJob implements TrainingJob {
    private final JobContext context;
    private final Orchestrator cluster;
    private final FrameworkRecipe recipe;
    private final LineFormat format;
    private final TrainingConfig config;
    private final Optional<SharedFolder> folder;
    private final Preparation preparation;
    private final List<String> keys;

    private final List<LiveRun> runs = new ArrayList<>();
    private final List<Finding> checkpointFaults = new ArrayList<>();
    private long savedStep;

    /** The keys are those of the job's type, among which a mistake in the set-up is sought. */
    public FrameworkJob(JobContext context, FrameworkRecipe recipe, LineFormat format, List<String> keys) {
        this.keys = keys;
        this.context = context;
        this.recipe = recipe;
        this.format = format;
        cluster = context.orchestrator();
        config = recipe.config();
        folder = recipe.checkpoints().map(checkpoints -> SharedFolder.forCheckpoints(context, checkpoints));
        preparation = new Preparation(context, recipe);
    }

    @Override
    public List<Finding> prepare() {
        return preparation.run(folder);
    }

    @Override
    public void launch() {
        Launch.Phase phase = Launch.phases(recipe).get(runs.size());
        if (!runs.isEmpty()) {
            // If this copy fails, the launch says that it is missing.
            List<Finding> unused = Preparation.copyToken(config, cluster);
        }
        Command command = TrainingRules.hubToken(config)
                .command("exec bash \"$CVS_WORK_DIR\"/" + phase.fileName(), true)
                .build();
        ProcessGroup processes = cluster.startEach(phase.processName(), Maps.toMap(context.nodes(), node -> command));
        ExpectedRun expected = recipe.expected(preparation.placement().gpus(), Launch.steps(recipe, phase));
        TrainingCriteria rules = phase == Launch.Phase.MAIN ? config : ResumeJudge.criteria(config);
        RunLogs logs = new RunLogs(context.nodes(), format, rules, expected);
        recipe.stragglerTolerance()
                .ifPresent(tolerance ->
                        logs.expectRankReports(preparation.placement().gpusPerNode(), tolerance));
        runs.add(new LiveRun(recipe, preparation.placement().gpusPerNode(), logs, processes, context));
    }

    @Override
    public Progress poll() {
        LiveRun run = runs.get(runs.size() - 1);
        if (!run.poll()) {
            return Progress.running((runs.size() > 1 ? "resumed: " : "") + run.status(), fraction(run.fraction()));
        }
        if (runs.size() == Launch.phases(recipe).size() || !sound(run.judge(keys)) || !findCheckpoint()) {
            return Progress.finished();
        }
        // Whatever outlived the first run would hold on to the GPUs.
        run.stop();
        launch();
        return Progress.running("resuming from step " + savedStep, fraction(0));
    }

    @Override
    public Outcome verify() {
        Outcome.Builder outcome =
                Outcome.builder().from(runs.get(0).judge(keys)).addAllFindings(checkpointFaults);
        if (runs.size() > 1) {
            Outcome resumed = runs.get(1).judge(keys);
            outcome.addAllFindings(
                    Lists.transform(resumed.findings(), finding -> finding.labelled(Map.of("phase", "resume"))));
            if (sound(resumed)) {
                outcome.from(ResumeJudge.judge(
                        recipe.checkpoints().orElseThrow(), savedStep, runs.get(0).logs, runs.get(1).logs));
            }
        } else if (folder.isPresent() && sound(outcome.build())) {
            outcome.addFindings(Finding.error("not-run", "the run was not resumed from its checkpoint"));
        }
        outcome.addAllFindings(transport(sound(outcome.build()))).addAllFindings(tidyUp());
        // The nodes train as one, so a fault on any leaves the others unproven.
        return sound(outcome.build()) ? outcome.addAllChecked(context.nodes()).build() : outcome.build();
    }

    @Override
    public void close() {
        tidyUp();
    }

    private double fraction(double ofLatestRun) {
        return (runs.size() - 1 + ofLatestRun) / Launch.phases(recipe).size();
    }

    /** A vendor's script may set NCCL_DEBUG itself, which the user cannot help. So silence is only a warning. */
    private List<Finding> transport(boolean sound) {
        if (!preparation.placement().crossesNodesOnGpus(config)) {
            return List.of();
        }
        return Lists.transform(
                runs.get(0).logs.transport().judge(preparation.surveys(), sound),
                finding -> finding.code().equals(NcclTransport.UNKNOWN)
                        ? Finding.warning(finding.code(), finding.message())
                        : finding);
    }

    private List<Finding> tidyUp() {
        return folder.map(checkpoints -> {
                    runs.forEach(LiveRun::abandon);
                    return checkpoints.remove();
                })
                .orElse(List.of());
    }

    /** The step is read from the framework's own record: it may also have saved at the very end. */
    private boolean findCheckpoint() {
        ExecResult listing = folder.orElseThrow().list();
        savedStep = ResumeJudge.savedStep(listing.stdout()).orElse(0);
        if (listing.state() != State.EXITED) {
            checkpointFaults.addAll(Preparation.failures(List.of(listing), "the checkpoints could not be listed"));
        } else if (savedStep == 0) {
            checkpointFaults.add(
                    Finding.fail("checkpoint", "the run finished, but saved no checkpoint to resume from"));
        }
        return checkpointFaults.isEmpty();
    }

    private static boolean sound(Outcome outcome) {
        return outcome.findings().stream().noneMatch(Finding::blocks);
    }
}
