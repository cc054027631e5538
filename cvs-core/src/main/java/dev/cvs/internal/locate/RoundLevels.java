package dev.cvs.internal.locate;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.cvs.internal.shared.Statistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds the rounds that were slow as a whole, as in a burst of other traffic or a drift, so that no node answers for that. */
final class RoundLevels {

    private static final int MIN_WITNESSES = 3;

    /** A median of n values scatters this much more than their mean. */
    private static final double MEDIAN_ERROR = 1.25;

    private static final double DEVIATIONS = 3;

    /** The noise of all rounds together has the differences between them in it. */
    private static final double SHARE_OF_NOISE = 0.75;

    private RoundLevels() {}

    /**
     * Only groups whose members all did well in another round are witnesses, or a round of bad nodes would pass for a bad round.
     * Doing well within a rack says nothing of the links between racks.
     */
    static Map<Integer, Double> lifts(SearchedNodes roster, List<Trial> trials, GroupBaseline plain) {
        SetMultimap<List<Object>, Integer> goodRounds = HashMultimap.create();
        for (Trial trial : Iterables.filter(trials, trial -> !plain.isBad(trial))) {
            trial.nodes().forEach(node -> goodRounds.put(List.of(node, roster.crossesRacks(trial)), trial.round()));
        }
        Map<Integer, Double> lifts = new TreeMap<>();
        Multimaps.asMap(Multimaps.index(trials, Trial::round)).forEach((round, groups) -> {
            double[] deficits = groups.stream()
                    .filter(trial -> trial.passed()
                            && trial.nodes().stream()
                                    .map(node -> goodRounds.get(List.of(node, roster.crossesRacks(trial))))
                                    .allMatch(good -> good.size() > (good.contains(round) ? 1 : 0)))
                    .mapToDouble(plain::deficit)
                    .toArray();
            if (deficits.length >= Math.max(MIN_WITNESSES, groups.size() / 2)) {
                double median = Statistics.median(deficits);
                double scatter = Statistics.scatter(deficits);
                if (Math.abs(median)
                        > DEVIATIONS
                                * MEDIAN_ERROR
                                * Math.max(scatter, plain.noise() * SHARE_OF_NOISE)
                                / Math.sqrt(deficits.length)) {
                    lifts.put(round, median);
                }
            }
        });
        return lifts;
    }
}
