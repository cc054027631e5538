package dev.cvs.internal.locate;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** The trials by node, and which of them a fault already explains. */
final class TrialIndex {
    /** The share of healthy clusters in which noise alone may get some node or rack blamed. */
    private static final double FALSE_BLAME = 0.0003;

    /** How often noise may seem to confirm a suspicion that one bad run has raised. */
    private static final double FALSE_CONFIRMATION = 0.001;

    final GroupBaseline baseline;
    private final List<Trial> trials;
    private final ListMultimap<String, Trial> byNode = ArrayListMultimap.create();
    private final Set<Trial> explained = Sets.newIdentityHashSet();

    TrialIndex(List<Trial> trials, GroupBaseline baseline) {
        this.trials = trials;
        this.baseline = baseline;
        trials.forEach(trial -> trial.nodes().forEach(node -> byNode.put(node, trial)));
    }

    List<Trial> all() {
        return trials;
    }

    List<Trial> of(String node) {
        return byNode.get(node);
    }

    /** Those that no fault explains. */
    List<Trial> open(List<Trial> some) {
        return explained.isEmpty()
                ? some
                : some.stream().filter(trial -> !explained.contains(trial)).toList();
    }

    List<Trial> bad(List<Trial> some) {
        return some.stream().filter(baseline::isBad).toList();
    }

    boolean isGood(Trial trial) {
        return !baseline.isBad(trial) && !explained.contains(trial);
    }

    void explain(List<Trial> some) {
        explained.addAll(some);
    }

    double meanDeficit(List<Trial> some) {
        double sum = 0;
        for (Trial trial : some) {
            sum += baseline.cappedDeficit(trial);
        }
        return some.isEmpty() ? 0 : sum / some.size();
    }

    /** How strongly they speak against what they have in common. */
    double weight(List<Trial> some) {
        return meanDeficit(some) * Math.sqrt(some.size());
    }

    /** Whether noise would make them this slow on average less often than the probability. */
    boolean looksSlow(List<Trial> some, double probability) {
        double mean = meanDeficit(some);
        return mean > baseline.noise() && mean > baseline.limit(some.size(), probability);
    }

    /** Whether they are all bad, or so slow together that it is neither noise nor the work of a few bad runs. */
    boolean areSteadilyBad(List<Trial> some, int candidates, int chances) {
        if (some.stream().allMatch(baseline::isBad)) {
            return some.size() > 1;
        }
        List<Trial> measured = some.stream().filter(Trial::passed).toList();
        return looksSlow(measured, FALSE_BLAME / candidates)
                && looksSlow(
                        bestOf(
                                measured,
                                measured.size() - Math.max(1, bad(measured).size())),
                        FALSE_CONFIRMATION / chances);
    }

    /** Each node of another slow run is a further chance, in every round, for noise to seem to confirm one. */
    int chancesOfConfirming(List<Trial> own) {
        int suspects = bad(open(trials)).stream()
                .filter(trial -> trial.passed() && !own.contains(trial))
                .mapToInt(trial -> trial.nodes().size())
                .sum();
        return Math.max(1, suspects * own.size());
    }

    List<Trial> bestOf(List<Trial> some, int count) {
        return some.stream()
                .sorted(Comparator.comparingDouble(baseline::cappedDeficit))
                .limit(count)
                .toList();
    }

    /** Whether the node is all that the trials have in common, counting only partners that ran well without it. */
    boolean singlesOut(String node, List<Trial> some) {
        return some.stream()
                .filter(trial ->
                        trial.nodes().stream().allMatch(other -> other.equals(node) || ranWellWithout(other, node)))
                .map(Trial::members)
                .reduce(Sets::intersection)
                .filter(common -> common.size() == 1)
                .isPresent();
    }

    /** Whether these nodes have run together more than once, and never well. */
    boolean alwaysBadTogether(Trial trial) {
        List<Trial> repeats = repeats(trial);
        return repeats.size() > 1 && repeats.stream().allMatch(baseline::isBad);
    }

    /** Every run of the trial's group, itself included. */
    List<Trial> repeats(Trial trial) {
        Set<String> members = trial.members();
        return of(trial.nodes().get(0)).stream()
                .filter(other -> members.containsAll(other.nodes()))
                .toList();
    }

    private boolean ranWellWithout(String partner, String node) {
        return of(partner).stream()
                .anyMatch(trial -> isGood(trial) && !trial.nodes().contains(node));
    }
}
