package dev.cvs.internal.locate;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Explains the bad groups with as few faults as it can. What no fault explains stays a fault of its own. */
final class FaultInference {
    /** The share of healthy clusters in which noise alone may cost a further round. */
    static final double FALSE_SUSPICION = 0.03;

    /** How often failures that strike at random may fall so thickly on some node that it is blamed. */
    private static final double FALSE_PATTERN = 0.05;

    /** The same for slow runs, which heavy tails of noise bring about by themselves. */
    private static final double FALSE_SLOW_PATTERN = 0.002;

    /** How often one look at a node's runs may clear it although it is as slow as the search must find. */
    private static final double FALSE_CLEARANCE = 0.001;

    /** So many slow runs with no node in common are a trait of the noise. */
    private static final int MIN_STRAYS = 3;

    private static final int GOOD_RUNS_PER_STRAY = 4;

    private final SearchedNodes roster;
    private final TrialIndex evidence;
    private final List<Fault> faults = new ArrayList<>();

    private FaultInference(SearchedNodes roster, TrialIndex evidence) {
        this.roster = roster;
        this.evidence = evidence;
    }

    static SearchFindings of(SearchedNodes roster, List<Trial> trials, GroupBaseline baseline, boolean pairsMeetOnce) {
        if (!trials.isEmpty() && trials.stream().allMatch(baseline::isBad)) {
            return new SearchFindings(
                    List.of(new Fault(Fault.Kind.ALL_GROUPS_BAD, roster.nodes(), trials)),
                    List.of(),
                    Set.of(),
                    Map.of(),
                    baseline);
        }
        return new FaultInference(roster, new TrialIndex(trials, baseline)).diagnose(pairsMeetOnce);
    }

    private SearchFindings diagnose(boolean pairsMeetOnce) {
        faults.addAll(RackUplinks.blame(roster, evidence));
        blameSteadyNodes();
        blameIntermittentNodes();
        dismissStrays(pairsMeetOnce);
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
        return new SearchFindings(faults, healthy, suspects, Maps.toMap(healthy, this::couldHide), evidence.baseline);
    }

    private double couldHide(String node) {
        List<Trial> own = open(node);
        return -Math.expm1(-evidence.meanDeficit(own) - evidence.baseline.margin(own.size(), FALSE_CLEARANCE));
    }

    /** Where several groups were slow once, and their members have done well often enough, that is the noise's doing. */
    private void dismissStrays(boolean pairsMeetOnce) {
        List<Trial> slow = evidence.bad(evidence.open(evidence.all())).stream()
                .filter(trial -> trial.passed() && !evidence.alwaysBadTogether(trial))
                .toList();
        Set<String> met = new HashSet<>();
        long apart = slow.stream()
                .filter(trial -> Collections.disjoint(met, trial.nodes()) && met.addAll(trial.nodes()))
                .count();
        if (apart >= Math.min(MIN_STRAYS, Math.max(2, roster.nodes().size() / 2))) {
            evidence.explain(slow.stream()
                    .filter(trial -> pairsMeetOnce || evidence.repeats(trial).size() > 1)
                    .filter(trial -> trial.nodes().stream()
                            .map(this::open)
                            .allMatch(own -> own.size()
                                    >= (1 + GOOD_RUNS_PER_STRAY)
                                            * evidence.bad(own).size()))
                    .toList());
        }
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
                    onlySlow || standsOut(fault.nodes().get(0), fault.trials(), others)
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
        return evidence.areSteadilyBad(own, roster.nodes().size(), evidence.chancesOfConfirming(own))
                && evidence.singlesOut(node, own);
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
                    && standsOut(node, own, others)) {
                faults.add(new Fault(Fault.Kind.INTERMITTENT_NODE, List.of(node), bad));
                evidence.explain(bad);
            }
        }
    }

    /** Where groups fail or are slow at random, some node is in several of them by chance. */
    private boolean standsOut(String node, List<Trial> own, List<Trial> others) {
        List<Trial> bad = evidence.bad(own);
        int elsewhere = evidence.bad(others).size();
        int nodes = roster.nodes().size();
        if (bad.stream().filter(trial -> !trial.passed()).count() > 1) {
            return Significance.ofAtLeast(bad.size(), own.size(), (double) elsewhere / Math.max(1, others.size()))
                            * nodes
                    < FALSE_PATTERN;
        }
        // Crashes tell nothing of how often noise makes a group slow.
        int strays = (int) evidence.bad(others).stream().filter(Trial::passed).count();
        return (strays == 0
                        && bad.size() == own.size()
                        && evidence.bad(evidence.of(node)).size() > 2)
                || Significance.ofSoManyAmong(bad.size(), own.size(), bad.size() + strays, own.size() + others.size())
                                * nodes
                        < FALSE_SLOW_PATTERN;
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
