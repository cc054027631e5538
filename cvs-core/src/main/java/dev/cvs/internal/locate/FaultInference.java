package dev.cvs.internal.locate;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Explains the bad groups with as few faults as it can. What no fault explains stays a fault of its own. */
final class FaultInference {
    /** The share of healthy clusters in which noise alone may cost a further round. */
    static final double FALSE_SUSPICION = 0.03;

    /** How often failures that strike at random may fall so thickly on some node that it is blamed. */
    private static final double FALSE_PATTERN = 0.05;

    private final SearchedNodes roster;
    private final TrialIndex evidence;
    private final List<Fault> faults = new ArrayList<>();

    private FaultInference(SearchedNodes roster, TrialIndex evidence) {
        this.roster = roster;
        this.evidence = evidence;
    }

    static SearchFindings of(SearchedNodes roster, List<Trial> trials, GroupBaseline baseline) {
        if (!trials.isEmpty() && trials.stream().allMatch(baseline::isBad)) {
            return new SearchFindings(
                    List.of(new Fault(Fault.Kind.ALL_GROUPS_BAD, roster.nodes(), trials)),
                    List.of(),
                    Set.of(),
                    baseline);
        }
        return new FaultInference(roster, new TrialIndex(trials, baseline)).diagnose();
    }

    private SearchFindings diagnose() {
        faults.addAll(RackUplinks.blame(roster, evidence));
        blameSteadyNodes();
        blameIntermittentNodes();
        blameGroups();
        Set<String> inFault =
                faults.stream().flatMap(fault -> fault.nodes().stream()).collect(toSet());
        List<String> healthy = roster.nodes().stream()
                .filter(node ->
                        !inFault.contains(node) && evidence.of(node).stream().anyMatch(evidence::isGood))
                .toList();
        Set<String> suspects = healthy.stream()
                .filter(node -> evidence.looksSlow(
                        open(node), FALSE_SUSPICION / roster.nodes().size()))
                .collect(toSet());
        return new SearchFindings(faults, healthy, suspects, evidence.baseline);
    }

    private void blameSteadyNodes() {
        List<Fault> found = new ArrayList<>();
        for (String node : worstFirst(this::isSteadilyBad)) {
            // A worse node may by now explain what made this one look bad.
            if (isSteadilyBad(node)) {
                List<Trial> own = chargeableTo(node);
                found.add(new Fault(
                        cameAndWent(own) ? Fault.Kind.INTERMITTENT_NODE : Fault.Kind.FAULTY_NODE, List.of(node), own));
                evidence.explain(own);
            }
        }
        List<Trial> others = evidence.open(evidence.all());
        for (Fault fault : found) {
            boolean onlySlow = fault.trials().stream().anyMatch(trial -> !evidence.baseline.isBad(trial));
            faults.add(
                    onlySlow || standsOut(fault.trials(), others)
                            ? fault
                            : new Fault(Fault.Kind.UNEXPLAINED, membersOf(fault.trials()), fault.trials()));
        }
    }

    /** A node that is merely slow does not explain its partner's crash. */
    private List<Trial> chargeableTo(String node) {
        List<Trial> own = open(node);
        List<Trial> without = own.stream()
                .filter(trial -> trial.crashed().orElse(node).equals(node))
                .toList();
        return !without.isEmpty()
                        && without.stream()
                                .allMatch(trial -> trial.figure().isPresent()
                                        && trial.crashed().isEmpty())
                ? without
                : own;
    }

    private boolean isSteadilyBad(String node) {
        List<Trial> own = chargeableTo(node);
        return evidence.areSteadilyBad(own, roster.nodes().size()) && evidence.singlesOut(node, own);
    }

    /** Several runs are bad, and another is no slower than a typical good one. */
    private boolean cameAndWent(List<Trial> own) {
        return evidence.bad(own).size() > 1
                && own.stream().anyMatch(trial -> evidence.baseline.cappedDeficit(trial) <= evidence.baseline.noise());
    }

    private void blameIntermittentNodes() {
        for (String node : worstFirst(candidate -> evidence.bad(open(candidate)).size() > 1)) {
            List<Trial> own = open(node);
            List<Trial> bad = evidence.bad(own);
            List<Trial> others = evidence.open(evidence.all()).stream()
                    .filter(trial -> !trial.nodes().contains(node))
                    .toList();
            if (evidence.singlesOut(node, bad)
                    && !bad.stream().allMatch(evidence::alwaysBadTogether)
                    && standsOut(own, others)) {
                faults.add(new Fault(Fault.Kind.INTERMITTENT_NODE, List.of(node), bad));
                evidence.explain(bad);
            }
        }
    }

    /** Where groups fail at random, some node is in several of them by chance. */
    private boolean standsOut(List<Trial> own, List<Trial> others) {
        double rate = (double) evidence.bad(others).size() / Math.max(1, others.size());
        return Significance.ofAtLeast(evidence.bad(own).size(), own.size(), rate)
                        * roster.nodes().size()
                < FALSE_PATTERN;
    }

    private void blameGroups() {
        evidence.bad(evidence.open(evidence.all())).stream()
                .collect(groupingBy(Trial::members, LinkedHashMap::new, toList()))
                .forEach((members, bad) -> {
                    boolean pair = evidence.alwaysBadTogether(bad.get(0))
                            && members.stream()
                                    .allMatch(node -> evidence.of(node).stream().anyMatch(evidence::isGood));
                    faults.add(new Fault(
                            pair ? Fault.Kind.BAD_PAIR : Fault.Kind.UNEXPLAINED, roster.inOrder(members), bad));
                });
    }

    private List<String> worstFirst(Predicate<String> candidate) {
        return roster.nodes().stream()
                .filter(candidate)
                .sorted(Comparator.comparingDouble(node -> -evidence.weight(open(node))))
                .toList();
    }

    private List<Trial> open(String node) {
        return evidence.open(evidence.of(node));
    }

    private List<String> membersOf(List<Trial> trials) {
        return roster.inOrder(
                trials.stream().flatMap(trial -> trial.nodes().stream()).toList());
    }
}
