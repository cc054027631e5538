package dev.cvs.rccl.internal.run;

import static java.util.stream.Collectors.joining;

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
    private final RcclConfig config;
    private final List<Launch> launches;
    private final List<LaunchRun> runs = new ArrayList<>();
    private Map<String, String> jsonFlags = Map.of();

    private Network network;

    public RcclJob(JobContext context, RcclConfig config) {
        network = new Network(config, false);
        this.context = context;
        this.config = config;
        launches = Launch.all(config);
    }

    @Override
    public List<Finding> prepare() {
        Preflight.Report report =
                Preflight.read(context.orchestrator().exec(Preflight.command(config, context.env())), config);
        jsonFlags = report.jsonFlags();
        network = report.network();
        return report.findings();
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
            return Progress.running(current.status() + " (" + runs.size() + " of " + launches.size() + ")");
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
        runs.forEach(run -> outcome.from(run.judge(files)));
        outcome.putAllFiles(files.named("results")).addAllFindings(files.upload(context));
        config.pml().ifPresent(asked -> outcome.putFacts("pml", network.pml()));
        if (runs.size() < launches.size()) {
            outcome.addFindings(Finding.error(
                    "not-run",
                    "not launched: "
                            + launches.stream()
                                    .skip(runs.size())
                                    .map(Launch::name)
                                    .collect(joining(", "))));
        }
        // Every rank was counted, and each can only have run on its own node.
        if (outcome.build().findings().stream().noneMatch(Finding::blocks)) {
            outcome.addAllChecked(context.nodes());
        }
        return outcome.build();
    }
}
