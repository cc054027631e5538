package dev.cvs.internal.locate;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import com.google.common.math.Stats;
import com.google.common.primitives.Doubles;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a good group measures and how much that varies, estimated from the groups themselves.
 *
 * <p>It works on logarithms, so that a deficit is a ratio and a group fifty times too slow stands out from noise that is
 * itself a factor of two.
 */
public final class GroupBaseline {
    /** The share of healthy clusters in which noise alone may make some group bad. */
    private static final double FALSE_BAD_GROUP = 0.0005;

    /** Figures further than this many deviations from the rest are left out of the estimate. */
    private static final double REACH = 3.5;

    /** Keeps the logarithm of a figure of zero finite. */
    private static final double TINY = 1e-12;

    /** Groups that lead the rest by this much are no luck of the topology: it is the rest that are slow. */
    private static final double LEAD = Math.log(1.15);

    private static final int MAX_REFINEMENTS = 50;

    /** The middle of the good scores, their standard deviation, and the degrees of freedom of that. */
    private record Spread(double centre, double noise, int freedom, int count) {}

    private final double direction;
    private final double tolerance;
    private final Spread spread;
    private final double cut;
    private final Map<Integer, Double> lifts;

    /**
     * Where every pair runs repeatedly, most groups may hold the one bad node, so the best pair is the reference.
     *
     * @param distrusted nodes whose groups say nothing of what a good one measures
     * @param lifts what to add to the scores of the rounds that were slow as a whole
     */
    GroupBaseline(
            List<Trial> trials,
            Metric.Better better,
            Percent tolerated,
            boolean byBestPair,
            Set<String> distrusted,
            Map<Integer, Double> lifts) {
        this.lifts = lifts;
        direction = better == Metric.Better.LOWER ? -1 : 1;
        tolerance = -Math.log(1 - tolerated.fraction());
        List<Trial> passed = trials.stream().filter(Trial::passed).toList();
        List<Trial> trusted = passed.stream()
                .filter(trial -> Collections.disjoint(distrusted, trial.nodes()))
                .toList();
        Spread usual = trusted.isEmpty()
                ? new Spread(0, 0, 0, 1)
                : byBestPair ? ofBestPair(passed, trusted) : ofUpperMode(trusted);
        double rate = FALSE_BAD_GROUP / Math.max(1, passed.size());
        double far = usual.centre() + Math.max(LEAD, limit(usual, 1, rate));
        double[] ahead = trusted.stream()
                .mapToDouble(this::score)
                .filter(score -> score > far)
                .toArray();
        spread = ahead.length < 2 || byBestPair
                ? usual
                : new Spread(Statistics.median(ahead), usual.noise(), usual.freedom(), ahead.length);
        cut = limit(1, rate);
    }

    /** The figure of a typical good group. */
    public double typical() {
        return figure(spread.centre());
    }

    /** The figure beyond which one run is bad. */
    double cutOff() {
        return figure(spread.centre() - cut);
    }

    private double figure(double score) {
        double size = score * direction;
        return Math.signum(size) * Math.expm1(Math.abs(size)) * TINY;
    }

    /** The standard deviation of good groups, as a share of their figure. */
    public double noise() {
        return spread.noise();
    }

    /** By how much each round that was slow as a whole was so, as the logarithm of a ratio. */
    Map<Integer, Double> lifts() {
        return lifts;
    }

    /** The most by which noise may have flattered the mean of so many runs, but for the given probability. */
    double margin(int runs, double probability) {
        return spread.freedom() == 0 ? Double.POSITIVE_INFINITY : margin(spread, runs, probability);
    }

    /** Whether the group failed, or is further below the others than noise and the tolerance allow. */
    boolean isBad(Trial trial) {
        return !trial.passed() || deficit(trial) > cut;
    }

    /** Whether the group is so far above the others that they may all be slow. */
    boolean isAhead(Trial trial) {
        return trial.passed() && -deficit(trial) > Math.max(LEAD, cut);
    }

    /** Whether the first figure is clearly worse than the second, when there is nothing else to compare them with. */
    boolean isBehind(Trial trial, Trial other) {
        return score(other) - score(trial) > Math.max(tolerance, Math.sqrt(2) * cut);
    }

    /** How far the group is below a typical one. No bad group counts for more than one that is only just bad. */
    double cappedDeficit(Trial trial) {
        return trial.passed() ? Math.min(cut, deficit(trial)) : cut;
    }

    /** The mean deficit of so many runs that noise exceeds with the given probability, and at least the tolerance. */
    double limit(int runs, double probability) {
        return limit(spread, runs, probability);
    }

    private double limit(Spread spread, int runs, double probability) {
        return Math.max(tolerance, spread.freedom() == 0 ? 0 : margin(spread, runs, probability));
    }

    private static double margin(Spread spread, int runs, double probability) {
        return spread.noise()
                * Math.sqrt(1.0 / runs + 1.0 / spread.count())
                * Significance.deviations(probability, spread.freedom());
    }

    double deficit(Trial trial) {
        return spread.centre() - score(trial);
    }

    /** Higher is better, and a difference is the logarithm of a ratio. */
    private double score(Trial trial) {
        double figure = trial.figure().orElseThrow();
        return direction * Math.signum(figure) * Math.log1p(Math.abs(figure) / TINY)
                + lifts.getOrDefault(trial.round(), 0.0);
    }

    /** Grows outwards from the upper quartile, so that it holds when more than half of the groups are slow. */
    private Spread ofUpperMode(List<Trial> passed) {
        double[] scores = passed.stream().mapToDouble(this::score).sorted().toArray();
        double seed = scores[scores.length * 3 / 4];
        double[] distances = Arrays.stream(scores)
                .map(score -> Math.abs(score - seed))
                .sorted()
                .toArray();
        Stats good = within(scores, seed, Math.max(tolerance, distances[(scores.length - 1) / 4]));
        for (int step = 0; step < MAX_REFINEMENTS && good.count() > 1; step++) {
            Stats wider = within(scores, good.mean(), Math.max(tolerance, REACH * good.sampleStandardDeviation()));
            if (wider.equals(good)) {
                break;
            }
            good = wider;
        }
        int count = (int) good.count();
        return new Spread(good.mean(), count > 1 ? good.sampleStandardDeviation() : 0, count - 1, count);
    }

    /** Noise is how much a pair differs from itself. */
    private Spread ofBestPair(List<Trial> passed, List<Trial> trusted) {
        List<Stats> repeated = byPair(passed).filter(pair -> pair.count() > 1).toList();
        // A pair that was slow only once is a fault to explain, not noise.
        double usual =
                repeated.isEmpty() ? 0 : Statistics.median(Lists.transform(repeated, Stats::sampleStandardDeviation));
        List<Stats> steady = repeated.stream()
                .filter(pair -> pair.sampleStandardDeviation() <= Math.max(tolerance / 2, 2 * REACH * usual))
                .toList();
        int freedom = steady.stream().mapToInt(pair -> (int) pair.count() - 1).sum();
        double squares = steady.stream()
                .mapToDouble(pair -> pair.sampleVariance() * (pair.count() - 1))
                .sum();
        double noise = Math.sqrt(squares / Math.max(1, freedom));
        double[] means = byPair(trusted).mapToDouble(Stats::mean).toArray();
        Stats good = within(means, Doubles.max(means), Math.max(tolerance, REACH * noise));
        return new Spread(good.mean(), noise, freedom, 2 * (int) good.count());
    }

    private Stream<Stats> byPair(List<Trial> trials) {
        return trials.stream().collect(groupingBy(Trial::members, LinkedHashMap::new, toList())).values().stream()
                .map(runs -> Stats.of(runs.stream().mapToDouble(this::score)));
    }

    private static Stats within(double[] scores, double centre, double reach) {
        return Stats.of(Arrays.stream(scores).filter(score -> Math.abs(score - centre) <= reach));
    }
}
