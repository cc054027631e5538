package dev.cvs.internal.locate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Location;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/** Puts a diagnosis into words, measurements and a list of the groups. */
public final class SearchReport {
    private static final int PARTNERS_LISTED = 8;

    private final JobSpec job;
    private final Metric metric;
    private final List<String> nodes;
    private final Outliers groups;
    private final SearchFindings found;
    private final List<Finding> blindness;
    private final Map<Trial, GroupRun> runs = new LinkedHashMap<>();
    private final Map<Trial, Fault> faultOf = new HashMap<>();
    private final ListMultimap<String, Trial> byNode = ArrayListMultimap.create();

    /** The diagnosis is that of these groups. */
    public SearchReport(JobSpec job, List<String> nodes, Outliers groups, SearchFindings found) {
        this.job = job;
        this.nodes = nodes;
        this.groups = groups;
        this.found = found;
        metric = GroupRun.metric(job);
        blindness = blindness();
        groups.runs().forEach(run -> runs.put(run.trial(), run));
        runs.keySet().forEach(trial -> trial.nodes().forEach(node -> byNode.put(node, trial)));
        found.faults().forEach(fault -> fault.trials().forEach(trial -> faultOf.put(trial, fault)));
    }

    /** The faults. Unlike a job's findings, one that names no node casts no doubt on the nodes that were cleared. */
    public List<Finding> faults() {
        return found.faults().stream().map(this::finding).toList();
    }

    /** Everything else: the healthy nodes are the checked ones. */
    public Outcome outcome() {
        Outcome.Builder outcome = Outcome.builder().checked(found.healthy()).putFacts(Location.SENSITIVITY, seen());
        found.baseline().lifts().forEach((round, lift) -> {
            if (-Math.expm1(-lift)
                    > SearchFindings.sensitivity(job.locate().orElseThrow()).fraction()) {
                outcome.addFindings(Finding.warning(
                        "slow-round",
                        "round " + round + " was " + percent(-Math.expm1(-lift))
                                + " slow as a whole, which is held against no node"));
            }
        });
        if (found.faults().isEmpty()) {
            outcome.addAllFindings(groups.unevaluated());
        }
        nodes.forEach(node -> outcome.addAllMeasurements(typicalValues(node)));
        Set<String> warned = new HashSet<>();
        for (GroupRun run : groups.runs()) {
            outcome.putAllFacts(run.facts());
            run.warnings().stream()
                    .filter(warning -> warned.add(warning.code() + warning.node()))
                    .forEach(outcome::addFindings);
        }
        found.healthy().stream()
                .filter(found.suspects()::contains)
                .forEach(node -> outcome.addFindings(Finding.warning(
                                "suspect",
                                "its groups are a little slow, which noise could explain; add rounds to tell")
                        .on(node)));
        if (!found.healthy().isEmpty()) {
            outcome.addAllFindings(blindness);
        }
        return outcome.build();
    }

    /** Every group with its figure. */
    public Location location() {
        List<Location.Group> all = new ArrayList<>();
        runs.forEach((trial, run) -> {
            Verdict verdict = trial.passed() && faultOf.containsKey(trial) ? Verdict.FAIL : trial.verdict();
            all.add(new Location.Group(
                    trial.round(),
                    trial.nodes(),
                    trial.figure(),
                    verdict,
                    Optional.of(trial).filter(bad -> verdict != Verdict.PASS).map(this::reason),
                    run.logs()));
        });
        Set<String> undecided = Set.copyOf(found.undecided(job.locate().orElseThrow()));
        boolean unproven = blindness.stream().anyMatch(Finding::blocks);
        return new Location(
                metric.name(),
                all,
                HostList.fold(found.healthy().stream()
                        .filter(node -> !(unproven && undecided.contains(node)))
                        .toList()));
    }

    /** A search that could not have seen a slow node passes none, except for a single group that a limit has judged. */
    private List<Finding> blindness() {
        Locate options = job.locate().orElseThrow();
        boolean limited = job.thresholds().stream()
                .anyMatch(gate -> gate.metric().equals(metric.name())
                        && (gate.min().isPresent() || gate.max().isPresent()));
        Verdict verdict = limited ? Verdict.PASS : Verdict.ERROR;
        if (nodes.size() == options.groupSize()) {
            return List.of(Finding.of(
                    verdict,
                    "one-group",
                    "there is only one group, so nothing was compared"
                            + (limited ? "" : "; add nodes or a threshold")));
        }
        Finding noisy = Finding.error(
                "noisy",
                "good groups vary by " + percent(found.baseline().noise())
                        + ", so the rounds could not rule out that this node is " + SearchFindings.sensitivity(options)
                        + " slow; run longer tests, or raise sensitivity or extra_rounds");
        return Lists.transform(found.undecided(options), noisy::on);
    }

    /** What the search could have seen, in words. */
    private String seen() {
        double most = found.couldHide().values().stream()
                .mapToDouble(Double::doubleValue)
                .max()
                .orElse(1);
        return most >= 1 || nodes.size() == job.locate().orElseThrow().groupSize()
                ? "too little was compared to show a slow node"
                : "good groups vary by " + percent(found.baseline().noise()) + ", and no node that passed is more than "
                        + (int) Math.ceil(100
                                * Math.max(
                                        most,
                                        job.locate().orElseThrow().tolerance().fraction())) + "% slow";
    }

    /** For each metric and set of labels, the middle value of the runs that no other node's fault has spoilt. */
    private List<Measurement> typicalValues(String node) {
        return byNode.get(node).stream()
                .filter(trial ->
                        trial.nodes().size() == job.locate().orElseThrow().groupSize())
                .filter(trial -> !faultOf.containsKey(trial)
                        || faultOf.get(trial).nodes().contains(node))
                .flatMap(
                        trial -> run(trial).measurements().stream().filter(value -> describes(value, node, run(trial))))
                .filter(value -> Double.isFinite(value.value()))
                .collect(groupingBy(value -> List.of(value.metric(), value.labels()), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(values -> values.stream()
                        .sorted(Comparator.comparingDouble(Measurement::value))
                        .toList()
                        .get(values.size() / 2)
                        .on(node))
                .toList();
    }

    /** A value that only the head reports stands for the whole group. */
    private static boolean describes(Measurement value, String node, GroupRun run) {
        return value.node().equals(Optional.of(node))
                || run.measurements().stream().noneMatch(other -> other.node().equals(Optional.of(node)));
    }

    private Finding finding(Fault fault) {
        List<Trial> trials = fault.trials();
        Trial shown = Lists.reverse(trials).stream()
                .filter(trial -> !trial.passed())
                .findFirst()
                .orElseGet(() -> Collections.max(trials, Comparator.comparingDouble(found.baseline()::deficit)));
        boolean proven = trials.stream().anyMatch(trial -> trial.verdict() != Verdict.ERROR);
        Map<String, String> labels = new LinkedHashMap<>(labelsOf(shown));
        // What the bad runs have in common, a device for instance, is part of the answer.
        trials.forEach(trial -> labels.entrySet().retainAll(labelsOf(trial).entrySet()));
        fault.rack().ifPresent(rack -> labels.put("rack", rack));
        return new Finding(
                proven ? Verdict.FAIL : Verdict.ERROR,
                CaseFormat.UPPER_UNDERSCORE.to(
                        CaseFormat.LOWER_HYPHEN, fault.kind().name()),
                fault.blamesNode() ? Optional.of(fault.nodes().get(0)) : Optional.empty(),
                statement(fault) + ": " + reason(shown),
                Optional.empty(),
                shown.passed() ? shown.figure() : OptionalDouble.empty(),
                shown.passed() ? OptionalDouble.of(found.baseline().cutOff()) : OptionalDouble.empty(),
                labels,
                run(shown)
                        .cause()
                        .map(Finding::evidence)
                        .orElse(run(shown).worst().flatMap(Measurement::evidence)));
    }

    private Map<String, String> labelsOf(Trial trial) {
        return run(trial)
                .cause()
                .map(Finding::labels)
                .or(() -> run(trial).worst().map(Measurement::labels))
                .orElse(Map.of());
    }

    private String statement(Fault fault) {
        String hosts = HostList.fold(fault.nodes());
        return switch (fault.kind()) {
            case FAULTY_NODE -> "bad with every partner (" + partners(fault) + ")";
            case INTERMITTENT_NODE ->
                "bad in some of its " + byNode.get(fault.nodes().get(0)).size() + " runs, with different partners ("
                        + partners(fault) + ")";
            case BAD_UPLINK ->
                fault.rack()
                        .map(rack ->
                                "the uplink of rack " + rack + " is bad; " + hosts + " do well only with each other")
                        .orElse(
                                "groups do well within a rack and every one that crosses racks is bad, so no single uplink can be blamed");
            case BAD_PAIR -> hosts + " are bad together each time, and good with others";
            case FAULT_AT_SCALE ->
                "the " + fault.nodes().size() + " nodes " + hosts + " are bad together, and good in smaller groups";
            case UNEXPLAINED -> "a bad run on " + hosts + " could not be explained";
            case ALL_GROUPS_BAD -> "every group is bad, so no node can be blamed";
        };
    }

    /** The runs that convict the node, the worst first. */
    private String partners(Fault fault) {
        List<String> quoted = fault.trials().stream()
                .sorted(Comparator.comparingDouble(
                        trial -> trial.passed() ? -found.baseline().deficit(trial) : Double.NEGATIVE_INFINITY))
                .map(trial ->
                        (trial.figure().isPresent()
                                        ? Statistics.readable(trial.figure().getAsDouble())
                                        : "failed") + " with "
                                + HostList.fold(trial.nodes().stream()
                                        .filter(node -> !fault.nodes().contains(node))
                                        .toList()))
                .toList();
        return String.join(", ", Iterables.limit(quoted, PARTNERS_LISTED))
                + (quoted.size() > PARTNERS_LISTED ? ", ..." : "");
    }

    private String reason(Trial trial) {
        return run(trial)
                .cause()
                .map(cause -> cause.message()
                        + cause.node().map(node -> " (on " + node + ")").orElse(""))
                .orElseGet(() -> metric.name() + " is " + amount(trial.figure().orElseThrow())
                        + (trial.nodes().size() > job.locate().orElseThrow().groupSize()
                                ? ", well behind the other half"
                                : ", where good groups have "
                                        + amount(found.baseline().typical())));
    }

    private GroupRun run(Trial trial) {
        return requireNonNull(runs.get(trial));
    }

    private String amount(double value) {
        return Statistics.readable(value, metric.unit());
    }

    private static String percent(double share) {
        return Math.round(share * 100) + "%";
    }
}
