package dev.cvs.internal.locate;

import java.util.stream.IntStream;

/** How much can be put down to chance. */
final class Significance {
    private Significance() {}

    /**
     * How many estimated standard deviations normal noise exceeds with the given small probability: a quantile of
     * Student's t, from the normal tail's asymptotic series and Wallace's approximation.
     */
    static double deviations(double probability, int freedom) {
        double tail = -2 * Math.log(Math.min(probability, 0.02));
        double normal = Math.sqrt(tail - Math.log(tail) - Math.log(2 * Math.PI));
        double scaled = normal * (8.0 * freedom + 3) / (8.0 * freedom + 1);
        return Math.sqrt(freedom * Math.expm1(scaled * scaled / freedom));
    }

    /** The probability of so many bad runs or more, if each is bad at the given rate. */
    static double ofAtLeast(int bad, int runs, double rate) {
        double sum = 0;
        for (int count = bad; count <= runs; count++) {
            sum += Math.exp(logWays(runs, count)) * Math.pow(rate, count) * Math.pow(1 - rate, runs - count);
        }
        return sum;
    }

    /** The probability that so many of a node's runs or more are bad, if the bad ones of all runs fall anywhere. */
    static double ofSoManyAmong(int bad, int runs, int allBad, int allRuns) {
        return IntStream.rangeClosed(bad, Math.min(runs, allBad))
                .mapToDouble(count -> Math.exp(
                        logWays(allBad, count) + logWays(allRuns - allBad, runs - count) - logWays(allRuns, runs)))
                .sum();
    }

    private static double logWays(int runs, int count) {
        return IntStream.range(0, Math.min(count, runs - count))
                .mapToDouble(taken -> Math.log((runs - taken) / (taken + 1.0)))
                .sum();
    }
}
