package dev.cvs.burnin.internal.perftest;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterators;
import dev.cvs.burnin.PerftestConfig;
import dev.cvs.burnin.internal.ToolRecipe;
import dev.cvs.burnin.internal.ToolScripts;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.NodeDiscovery;
import dev.cvs.jobs.internal.SlowDevices;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs each case of a perftest job on every rail of every node. */
public final class PerftestRecipe implements ToolRecipe {
    private static final Duration SURVEY_TIMEOUT = Duration.ofMinutes(2);

    private final PerftestConfig config;
    private final List<PerftestCase> cases;
    private final Outcome.Builder outcome = Outcome.builder();
    private final Map<String, Finding> lost = new LinkedHashMap<>();
    private Iterator<PerftestCampaign> waiting = Collections.emptyIterator();
    private Optional<PerftestCampaign> current = Optional.empty();
    private boolean limited;

    public PerftestRecipe(PerftestConfig config) {
        this.config = config;
        cases = PerftestCase.all(config);
    }

    @Override
    public Command survey() {
        List<String> arguments = Stream.concat(
                        Stream.of(
                                PerftestCase.word(config.gpuMemory()),
                                config.dmabuf().orElse(false).toString(),
                                Boolean.toString(config.rdmaCm()),
                                config.gidIndex().isPresent()
                                        ? Integer.toString(config.gidIndex().getAsInt())
                                        : "''"),
                        cases.stream().map(work -> work.program(config)).distinct())
                .toList();
        return Command.of(NodeDiscovery.SYSFS + ToolScripts.call("rails.sh", arguments))
                .withTimeout(SURVEY_TIMEOUT);
    }

    @Override
    public List<Finding> begin(JobContext context, List<ExecResult> surveys) {
        List<NodeAdapters> found = surveys.stream().map(NodeAdapters::read).toList();
        RailAssignment rails = new RailAssignment(found, config.devices());
        if (rails.nodes().size() < 2) {
            Finding alone = Finding.error("too-few-nodes", "perftest needs two nodes with a usable RDMA port");
            return Stream.concat(rails.findings().stream(), Stream.of(alone)).toList();
        }
        outcome.addAllFindings(rails.findings());
        limited = SlowDevices.limited(context.thresholds()).contains(PerftestReader.BANDWIDTH.name());
        String versions = found.stream()
                .flatMap(node -> node.version().stream())
                .distinct()
                .sorted()
                .collect(joining(", "));
        if (!versions.isEmpty()) {
            outcome.putFacts("perftest", versions);
        }
        PerftestLaunch launch = new PerftestLaunch(config, context, found, rails);
        // Each is made when its turn comes, without the nodes that were lost by then.
        waiting = Iterators.transform(
                cases.iterator(), work -> new PerftestCampaign(work, config.retest(), rails, launch, lost));
        return List.of();
    }

    @Override
    public Optional<ToolRecipe.Stage> next() {
        while (current.isPresent() || waiting.hasNext()) {
            PerftestCampaign campaign = current.orElseGet(waiting::next);
            Optional<ToolRecipe.Stage> stage = campaign.next();
            current = stage.map(more -> campaign);
            if (stage.isPresent()) {
                return stage;
            }
            campaign.judge(outcome, limited);
        }
        return Optional.empty();
    }

    @Override
    public Outcome outcome() {
        // Half a campaign could blame a slow node's partner, so it counts for nothing.
        if (current.isPresent() || waiting.hasNext()) {
            outcome.addFindings(Finding.error("unfinished", "the job ended before all its tests had run"));
        }
        return outcome.addAllFindings(lost.values()).build();
    }

    @Override
    public String plan() {
        String devices = config.devices().isEmpty() ? "each active RDMA device" : String.join(", ", config.devices());
        String gpu = config.gpuMemory() == PerftestConfig.GpuMemory.NONE
                ? ""
                : " --use_" + PerftestCase.word(config.gpuMemory()) + "=GPU";
        return cases.stream()
                .map(work -> work.commandLine(config) + " -d DEVICE -p PORT" + gpu + " [SERVER]")
                .collect(joining("\n", "# as client and as server, on " + devices + " side by side\n", ""));
    }
}
