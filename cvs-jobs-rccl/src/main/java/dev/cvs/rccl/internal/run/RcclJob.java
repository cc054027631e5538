package dev.cvs.rccl.internal.run;

import static java.util.stream.Collectors.joining;

import dev.cvs.cluster.ExecResult;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs the launches one after another, each across all the job's nodes. */
public final class RcclJob implements TrainingJob {
    private final JobContext context;
    private final List<LaunchRun> runs = new ArrayList<>();
    /** With the number of ranks filled in, once the nodes have answered. */
    private RcclConfig config;

    private List<Launch> launches = List.of();
    private List<ExecResult> surveys = List.of();
    private Map<String, String> jsonFlags = Map.of();
    private NetworkOptions network;

    public RcclJob(JobContext context, RcclConfig config) {
        this.context = context;
        this.config = config;
        network = NetworkOptions.asked(config, context.orchestrator().nodes());
    }

    @Override
    public List<Finding> prepare() {
        surveys = context.orchestrator().exec(Preflight.command(network, context.env()));
        Preflight.Report report = Preflight.read(surveys, network);
        RankCount ranks = RankCount.read(config, surveys);
        List<Finding> obstacles = report.findings().isEmpty() ? ranks.obstacles() : report.findings();
        if (obstacles.isEmpty()) {
            config = RcclConfig.builder()
                    .from(config)
                    .ranksPerNode(ranks.perNode())
                    .build();
            launches = Launch.all(config);
            jsonFlags = report.jsonFlags();
            network = report.network();
        }
        return obstacles;
    }

    @Override
    public void launch() {
        Launch launch = launches.get(runs.size());
        Optional<String> jsonFlag = Optional.ofNullable(jsonFlags.get(launch.collective()));
        runs.add(new LaunchRun(context, launch, network, jsonFlag));
    }

    @Override
    public Progress poll() {
        LaunchRun current = runs.get(runs.size() - 1);
        if (!current.poll()) {
            return Progress.running(
                    current.status() + " (" + runs.size() + " of " + launches.size() + ")",
                    (runs.size() - 1.0) / launches.size());
        }
        if (runs.size() == launches.size() || !current.allowsMore()) {
            return Progress.finished();
        }
        current.stopLeftovers();
        launch();
        return poll();
    }

    @Override
    public Outcome verify() {
        Outcome.Builder outcome = Outcome.builder();
        ResultFiles files = new ResultFiles(config, context.nodes().size());
        runs.forEach(run -> outcome.from(run.judge(files, surveys)));
        outcome.putAllFiles(files.named("results")).addAllFindings(files.upload(context));
        config.pml().ifPresent(pml -> outcome.putFacts("pml", network.pml()));
        network.commonInterface().ifPresent(name -> outcome.putFacts("interface", name));
        runs.stream()
                .flatMap(run -> run.network().stream())
                .findFirst()
                .ifPresent(name -> outcome.putFacts("network", name));
        if (runs.size() < launches.size()) {
            outcome.addFindings(Finding.error(
                    "not-run",
                    "not launched: "
                            + launches.stream()
                                    .skip(runs.size())
                                    .map(Launch::name)
                                    .collect(joining(", "))));
        }
        if (outcome.build().findings().stream().anyMatch(Finding::blocks)) {
            outcome.addAllFindings(RankCount.read(config, surveys).shortNodes());
        } else {
            // Every rank was counted, and each can only have run on its own node.
            outcome.addAllChecked(context.nodes());
        }
        return outcome.build();
    }
}
