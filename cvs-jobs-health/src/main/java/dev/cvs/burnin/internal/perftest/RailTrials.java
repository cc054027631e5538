package dev.cvs.burnin.internal.perftest;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.SlowDevices;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Percent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one case on one rail, and what they prove. A figure belongs to two nodes. An end is proven by one good run,
 * and is to blame only if it has none although a partner of it has.
 */
final class RailTrials {
    /** Whether a pair of good nodes may lag by less than this is for the user's limits to say. */
    private static final double SERIOUS_LAG = 0.25;

    /**
     * One run.
     *
     * @param speed the bandwidth, or the inverse of the latency; 0 if it failed
     */
    record Trial(NodePair pair, double speed, List<Measurement> measurements, Optional<Finding> failure) {}

    private static final Comparator<Trial> BY_SPEED = Comparator.comparingDouble(Trial::speed);

    private final List<String> nodes;
    private final double tolerance;
    private final Function<String, Map<String, String>> labels;
    private final List<Trial> trials = new ArrayList<>();
    private final ListMultimap<NodePair.End, Trial> byEnd = ArrayListMultimap.create();
    private double reference = Double.NaN;

    /** The labels depend on the node, since nodes may name the rail's device differently. */
    RailTrials(List<String> nodes, Percent tolerance, Function<String, Map<String, String>> labels) {
        this.nodes = new ArrayList<>(nodes);
        this.tolerance = tolerance.fraction();
        this.labels = labels;
    }

    void add(Trial trial) {
        trials.add(trial);
        trial.pair().ends().forEach(end -> byEnd.put(end, trial));
        reference = Double.NaN;
    }

    /** Expects nothing more of a node that is out of reach. */
    void drop(String node) {
        nodes.remove(node);
    }

    /** Adds to the round what would settle this rail's doubts, as far as the nodes are not busy. */
    void retests(List<NodePair> round, Set<String> busy) {
        Consumer<NodePair> add = pair -> {
            round.add(pair);
            busy.addAll(pair.nodes());
        };
        for (String node : nodes) {
            NodePair.End.of(node).stream()
                    .filter(end -> !busy.contains(node) && !proven(end))
                    .flatMap(end -> newPartner(end, busy).map(end::with).stream())
                    .findFirst()
                    .ifPresent(add);
        }
        for (Trial trial : trials) {
            NodePair pair = trial.pair();
            if (lagsInexplicably(trial)
                    && runsOf(pair).size() == 1
                    && Collections.disjoint(busy, pair.nodes())
                    && nodes.containsAll(pair.nodes())) {
                add.accept(pair);
            }
        }
    }

    private Optional<String> newPartner(NodePair.End end, Set<String> busy) {
        Set<String> met = byEnd.get(end).stream()
                .map(trial -> trial.pair().across(end).node())
                .collect(toSet());
        if (met.size() > 1 && guilty(end)) {
            return Optional.empty();
        }
        List<String> free = nodes.stream()
                .filter(other -> !other.equals(end.node()) && !met.contains(other) && !busy.contains(other))
                .toList();
        return free.stream()
                .filter(other -> proven(end.opposite(other)))
                .findFirst()
                .or(() -> free.stream().filter(other -> met.size() < 2).findFirst());
    }

    /** If the bandwidth is limited by the user, that says how slow a device may be. */
    void judge(Outcome.Builder outcome, boolean limited) {
        Set<String> blamed = new HashSet<>();
        trials.forEach(trial -> judgeTrouble(trial, blamed, outcome));
        if (nodes.size() == 2) {
            // With no third node, nothing tells the two apart.
            trials.stream()
                    .filter(trial -> trial.failure().isEmpty())
                    .min(BY_SPEED)
                    .ifPresent(trial -> measure(trial, trial.pair().client(), false, outcome));
        }
        for (String node : nodes) {
            List<NodePair.End> ends = NodePair.End.of(node);
            if (ends.stream().anyMatch(end -> byEnd.get(end).isEmpty())) {
                outcome.addFindings(
                        Finding.error("not-measured", "the device was not tested both as client and as server")
                                .on(node)
                                .labelled(labels.apply(node)));
                continue;
            }
            outcome.addChecked(node);
            if (nodes.size() > 2) {
                NodePair.End weaker = Collections.min(ends, Comparator.comparing(this::best, BY_SPEED));
                measure(best(weaker), node, proven(weaker) || guilty(weaker), outcome);
                farBehind(weaker)
                        .filter(unused -> !limited)
                        .ifPresent(
                                finding -> outcome.addFindings(finding.on(node).labelled(labels.apply(node))));
            }
        }
    }

    /** It takes no threshold to fail a device with a fraction of the others' bandwidth. Latency also depends on the path. */
    private Optional<Finding> farBehind(NodePair.End end) {
        Trial best = best(end);
        return best.measurements().stream()
                .filter(value -> value.metric().equals(PerftestReader.BANDWIDTH.name()))
                .filter(value -> best.failure().isEmpty() && guilty(end) && lags(best, 1 - SlowDevices.MIN_SHARE))
                .max(Comparator.comparingDouble(Measurement::value))
                .map(value -> Finding.fail(
                                SlowDevices.CODE,
                                "with any partner the device reaches only "
                                        + Math.round(100 * best.speed() / reference()) + "% of the others' bandwidth")
                        .about(value));
    }

    private void measure(Trial trial, String node, boolean itsOwn, Outcome.Builder outcome) {
        trial.measurements().stream()
                .map(measurement -> measurement.labelled(labels.apply(node)))
                .forEach(measurement -> outcome.addMeasurements(itsOwn ? measurement.on(node) : measurement));
    }

    private void judgeTrouble(Trial trial, Set<String> blamed, Outcome.Builder outcome) {
        NodePair pair = trial.pair();
        if (lagsInexplicably(trial)) {
            judgePath(trial, blamed, outcome);
            return;
        }
        trial.failure().ifPresent(failure -> {
            Finding finding = Finding.of(failure.verdict(), failure.code(), pair + ": " + failure.message())
                    .shownBy(failure.evidence().orElse(null));
            List<String> culprits = pair.ends().stream()
                    .filter(this::guilty)
                    .map(NodePair.End::node)
                    .toList();
            culprits.stream()
                    .filter(blamed::add)
                    .forEach(node -> outcome.addFindings(finding.on(node).labelled(labels.apply(node))));
            // One such finding for each rail says it all: nobody can pass.
            if (culprits.isEmpty() && blamed.add(" " + failure.verdict())) {
                outcome.addFindings(finding.labelled(labels.apply(pair.client())));
            }
        });
    }

    /** Both ends are good, so what is slow or broken lies between them. Only a good run of the same pair clears it. */
    private void judgePath(Trial trial, Set<String> blamed, Outcome.Builder outcome) {
        NodePair pair = trial.pair();
        Trial best = Collections.max(runsOf(pair), BY_SPEED);
        String what = trial.failure()
                .map(Finding::message)
                .orElse("the pair is " + Math.round(100 * (1 - trial.speed() / reference())) + "% behind the others");
        String message = pair + ": " + what + "; both nodes do well with other partners";
        Finding finding = trial.failure().isPresent() || lags(best, Math.max(tolerance, SERIOUS_LAG))
                ? Finding.error("bad-pair", message)
                : Finding.warning(lags(best, tolerance) ? "slow-pair" : "slow-once", message);
        if (!finding.blocks() && lags(best, tolerance) && blamed.add(pair.toString())) {
            measure(best, pair.client(), false, outcome);
        }
        pair.nodes().stream()
                .filter(node -> blamed.add(node + " " + finding.code()))
                .forEach(node -> outcome.addFindings(
                        finding.on(node).labelled(labels.apply(node)).shownBy(evidence(trial))));
    }

    private static @Nullable LogLine evidence(Trial trial) {
        return trial.failure()
                .map(Finding::evidence)
                .orElseGet(() -> trial.measurements().get(0).evidence())
                .orElse(null);
    }

    private boolean lagsInexplicably(Trial trial) {
        return lags(trial, tolerance) && trial.pair().ends().stream().allMatch(this::proven);
    }

    private boolean lags(Trial trial, double share) {
        return trial.speed() < reference() * (1 - share);
    }

    private List<Trial> runsOf(NodePair pair) {
        return byEnd.get(pair.ends().get(0)).stream()
                .filter(trial -> trial.pair().equals(pair))
                .toList();
    }

    private Trial best(NodePair.End end) {
        return Collections.max(byEnd.get(end), BY_SPEED);
    }

    private boolean proven(NodePair.End end) {
        return byEnd.get(end).stream()
                .anyMatch(trial -> trial.failure().isEmpty() && trial.speed() >= reference() * (1 - tolerance));
    }

    private boolean guilty(NodePair.End end) {
        return !proven(end)
                && byEnd.get(end).stream().anyMatch(trial -> proven(trial.pair().across(end)));
    }

    /** The upper quartile of each client's best. It holds when most pairs are slow, and retests do not drag it down. */
    private double reference() {
        if (Double.isNaN(reference)) {
            double[] speeds = byEnd.keySet().stream()
                    .filter(end -> !end.serves())
                    .mapToDouble(end -> best(end).speed())
                    .filter(speed -> speed > 0)
                    .sorted()
                    .toArray();
            reference = speeds.length == 0 ? 0 : speeds[speeds.length * 3 / 4];
        }
        return reference;
    }
}
