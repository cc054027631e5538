package dev.cvs.burnin.internal.perftest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.cvs.burnin.internal.ProcessOutput;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.burnin.internal.ToolRecipe;
import dev.cvs.cluster.State;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Percent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One case on all nodes: a ring in which each is client once and server once, and then retests of what is in doubt. */
final class PerftestCampaign {
    private static final int MAX_RETESTS = 6;
    private static final int MAX_FALSE_STARTS = 4;

    private record Run(NodePair pair, ProcessOutput client, ProcessOutput server) {}

    private final PerftestCase work;
    private final PerftestLaunch launch;
    private final Map<String, Finding> lost;
    private final Map<String, RailTrials> byRail = new LinkedHashMap<>();
    private final Deque<List<NodePair>> ring;
    private final List<Run> running = new ArrayList<>();
    private final List<NodePair> repeats = new ArrayList<>();
    private final Multiset<NodePair> falseStarts = HashMultiset.create();
    private int rounds;
    private int retests;

    /** Nodes that go out of reach are added to the lost ones, which take no further part. */
    PerftestCampaign(
            PerftestCase work,
            Percent tolerance,
            RailAssignment rails,
            PerftestLaunch launch,
            Map<String, Finding> lost) {
        this.work = work;
        this.launch = launch;
        this.lost = lost;
        List<String> nodes =
                rails.nodes().stream().filter(node -> !lost.containsKey(node)).toList();
        ring = new ArrayDeque<>(NodePair.ring(nodes));
        for (String rail : rails.names()) {
            byRail.put(
                    rail,
                    new RailTrials(
                            nodes.stream()
                                    .filter(node -> rails.of(node).containsKey(rail))
                                    .toList(),
                            tolerance,
                            node -> work.labels(
                                    requireNonNull(rails.of(node).get(rail)).name())));
        }
    }

    Optional<ToolRecipe.Stage> next() {
        running.forEach(this::collect);
        running.clear();
        List<NodePair> pairs = nextRound();
        Map<String, ToolRecipe.Task> servers = new LinkedHashMap<>();
        Map<String, ToolRecipe.Task> clients = new LinkedHashMap<>();
        for (NodePair pair : pairs) {
            ToolRecipe.Task client =
                    launch.task(work, pair, running.size(), pair.ends().get(0));
            ToolRecipe.Task server =
                    launch.task(work, pair, running.size(), pair.ends().get(1));
            clients.put(pair.client(), client);
            servers.put(pair.server(), server);
            running.add(new Run(pair, client.transcript(), server.transcript()));
        }
        rounds++;
        return pairs.isEmpty()
                ? Optional.empty()
                : Optional.of(new ToolRecipe.Stage(work.name() + "-round" + rounds, servers, clients));
    }

    void judge(Outcome.Builder outcome, boolean limited) {
        byRail.values().forEach(rail -> rail.judge(outcome, limited));
    }

    private List<NodePair> nextRound() {
        List<NodePair> round = new ArrayList<>(repeats);
        repeats.clear();
        while (round.isEmpty() && !ring.isEmpty()) {
            ring.remove().stream()
                    .filter(pair -> pair.nodes().stream().noneMatch(lost::containsKey))
                    .forEach(round::add);
        }
        if (round.isEmpty() && retests++ < MAX_RETESTS) {
            // A retest runs all rails too, or a node that is slow only under full load would clear itself.
            Set<String> busy = new HashSet<>();
            byRail.values().forEach(rail -> rail.retests(round, busy));
        }
        return round;
    }

    private void collect(Run run) {
        for (ProcessOutput side : List.of(run.client(), run.server())) {
            side.ending()
                    .filter(status -> status.state() == State.UNREACHABLE || status.state() == State.BROKEN)
                    .ifPresent(status -> {
                        lost.put(status.node(), status.finding().orElseThrow());
                        byRail.values().forEach(rail -> rail.drop(status.node()));
                    });
        }
        if (run.pair().nodes().stream().anyMatch(lost::containsKey)) {
            return;
        }
        List<String> rails = launch.railsOf(run.pair());
        List<String> unstarted =
                rails.stream().filter(rail -> cameTooEarly(run, rail)).toList();
        boolean again = !unstarted.isEmpty() && falseStarts.add(run.pair(), 1) < MAX_FALSE_STARTS;
        if (again) {
            repeats.add(run.pair());
        }
        for (String rail : rails) {
            RailTrials.Trial trial = trial(run, rail);
            // The other rails were not under full load, so only their failures count.
            if (!again || (trial.failure().isPresent() && !unstarted.contains(rail))) {
                requireNonNull(byRail.get(rail)).add(trial);
            }
        }
    }

    private static boolean cameTooEarly(Run run, String rail) {
        return !run.server().endedBeforeListening(rail)
                && run.client().section(rail).stream()
                        .flatMap(client -> client.findings().stream())
                        .anyMatch(finding -> finding.code().equals(PerftestReader.TOO_EARLY));
    }

    private RailTrials.Trial trial(Run run, String rail) {
        Outcome client = run.client().section(rail).orElse(Outcome.builder().build());
        List<Measurement> figures = client.measurements().stream()
                .filter(measurement ->
                        work.size().toString().equals(measurement.labels().get("size")))
                .toList();
        Optional<Measurement> main = figures.stream()
                .filter(measurement ->
                        measurement.metric().equals(work.metric().name()) && Double.isFinite(measurement.value()))
                .findFirst();
        if (main.isPresent() && client.findings().stream().noneMatch(Finding::blocks)) {
            double value = main.get().value();
            return new RailTrials.Trial(run.pair(), work.isLatency() ? 1 / value : value, figures, Optional.empty());
        }
        // Of a server that died at once, the client only knows that it could not connect.
        Stream<Finding> early =
                run.server().section(rail).filter(server -> run.server().endedBeforeListening(rail)).stream()
                        .flatMap(server -> server.findings().stream());
        Finding failure = Stream.concat(early, client.findings().stream())
                .filter(Finding::blocks)
                .findFirst()
                .orElse(Finding.error(
                        ToolReader.NO_RESULTS,
                        "the client gave no " + work.metric().name() + " for " + work.size()));
        return new RailTrials.Trial(run.pair(), 0, List.of(), Optional.of(failure));
    }
}
