package dev.cvs.training.internal.run;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.State;
import dev.cvs.job.JobContext;
import dev.cvs.jobs.internal.LaunchChecks;
import dev.cvs.result.Finding;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.internal.config.TrainingRules;
import dev.cvs.training.internal.plan.FrameworkRecipe;
import dev.cvs.training.internal.plan.Launch;
import dev.cvs.training.internal.plan.Placement;
import dev.cvs.training.internal.plan.Preflight;
import dev.cvs.training.internal.plan.StagedScript;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What comes before the launch: the checks, and the files that each node needs. */
final class Preparation {

    private final JobContext context;
    private final Orchestrator cluster;
    private final FrameworkRecipe recipe;
    private final TrainingConfig config;
    private Placement placement;
    private List<ExecResult> surveys = List.of();

    Preparation(JobContext context, FrameworkRecipe recipe) {
        this.context = context;
        this.recipe = recipe;
        cluster = context.orchestrator();
        config = recipe.config();
        placement = Placement.presumed(recipe, cluster.nodes());
    }

    /** Once the nodes have been checked, it has the number of GPUs that they really have. */
    Placement placement() {
        return placement;
    }

    /** The nodes' answers to the checks. */
    List<ExecResult> surveys() {
        return surveys;
    }

    /** An {@code ERROR} for each node on which a command did not succeed. */
    static List<Finding> failures(List<ExecResult> results, String meaning) {
        return results.stream()
                .filter(result -> !result.succeeded())
                .map(result -> result.state() == State.UNREACHABLE
                        ? result.finding().orElseThrow()
                        : Finding.error("not-run", meaning + " (" + result.explain() + ")")
                                .on(result.node()))
                .toList();
    }

    /** It goes no further than the first step that finds an obstacle. */
    List<Finding> run(Optional<SharedFolder> folder) {
        List<Supplier<List<Finding>>> steps = List.of(
                this::checkSettings,
                this::checkNodes,
                this::misfits,
                this::checkCache,
                () -> copyToken(config, cluster),
                () -> folder.map(SharedFolder::make).orElse(List.of()),
                this::stageLaunches);
        List<Finding> findings = new ArrayList<>();
        for (Supplier<List<Finding>> step : steps) {
            if (findings.stream().noneMatch(Finding::blocks)) {
                findings.addAll(step.get());
            }
        }
        return findings;
    }

    private List<Finding> checkSettings() {
        List<Finding> findings = new ArrayList<>(misfits());
        StagedScript script = Launch.scripts(recipe, Launch.Phase.MAIN, placement, "")
                .values()
                .iterator()
                .next();
        Set<String> overruled =
                Sets.intersection(script.variables(), context.env().keySet());
        if (!overruled.isEmpty()) {
            findings.add(Finding.error(
                    "misfit", "env cannot set " + String.join(", ", overruled) + ": the job's config does"));
        }
        if (cluster.nodes().size() > 1 && "1".equals(context.env().get("NCCL_IB_DISABLE"))) {
            findings.add(Finding.warning(
                    "transport", "NCCL_IB_DISABLE=1: collectives go over TCP, and the RDMA fabric is not tested"));
        }
        return findings;
    }

    private List<Finding> checkNodes() {
        List<Finding> findings = failures(
                cluster.host().exec(Preflight.script(recipe, placement).staging(Preflight.FILE_NAME)),
                "staging failed");
        List<String> staged = context.nodes().stream()
                .filter(node ->
                        findings.stream().noneMatch(finding -> finding.node().equals(Optional.of(node))))
                .toList();
        Command check = Command.of("bash " + Preflight.FILE_NAME).withTimeout(LaunchChecks.timeout(config.setup()));
        surveys = staged.isEmpty() ? List.of() : cluster.execEach(Maps.toMap(staged, node -> check));
        Preflight.Result result = Preflight.read(surveys, recipe);
        placement = new Placement(placement.nodes(), result.gpusPerNode());
        return Stream.concat(findings.stream(), result.findings().stream()).toList();
    }

    private List<Finding> misfits() {
        return Lists.transform(placement.misfits(recipe), misfit -> Finding.error("misfit", misfit));
    }

    private List<Finding> checkCache() {
        return recipe.sharesCache() && placement.isDistributed()
                ? SharedFolder.check(context, "cache_dir", config.cacheDir())
                : List.of();
    }

    private List<Finding> stageLaunches() {
        List<Launch.Phase> phases = Launch.phases(recipe);
        List<Integer> ports = config.masterPort().isPresent()
                ? Collections.nCopies(phases.size(), config.masterPort().getAsInt())
                : context.freePorts(phases.size());
        List<Finding> findings = new ArrayList<>();
        for (int index = 0; index < phases.size(); index++) {
            Launch.Phase phase = phases.get(index);
            Map<String, StagedScript> scripts =
                    Launch.scripts(recipe, phase, placement, ports.get(index).toString());
            findings.addAll(failures(
                    cluster.host().execEach(Maps.transformValues(scripts, script -> script.staging(phase.fileName()))),
                    "staging failed"));
        }
        return findings;
    }

    /** Each launch uses its copy up. */
    static List<Finding> copyToken(TrainingConfig config, Orchestrator cluster) {
        return TrainingRules.hubToken(config).copy().stream()
                .flatMap(copy -> cluster.host().exec(copy).stream())
                .flatMap(result -> result.obstacle().stream())
                .toList();
    }
}
