package dev.cvs.ops;

import dev.cvs.Numbers;
import dev.cvs.jobs.internal.HardwareCatalogue;
import java.util.Optional;

/**
 * The least that healthy hardware reaches, as a share of a known figure. The shares leave room below every published result
 * of healthy hardware that we know, and most are above what half the lanes or half the rate would give.
 *
 * @param value in the unit of the metric
 * @param reason a sentence that says how it came about
 */
record Limit(double value, String reason) {
    /** Published matrix products take the best of thousands of shapes, and copies the best kernel. */
    private static final int OF_DEVICE_RESULT = 60;

    private static final int OF_COLLECTIVE_RESULT = 70;
    private static final int OF_PEAK = 40;
    private static final int OF_HOST_LINK = 50;
    private static final int OF_RAIL = 80;
    private static final int OF_ALL_RAILS = 60;

    static Limit matmul(String gpu, HardwareCatalogue.Rate rate) {
        return of("A matrix product on " + gpu, rate, "TFLOP/s", OF_DEVICE_RESULT);
    }

    static Limit memory(String gpu, HardwareCatalogue.Rate rate) {
        return of("The memory of " + gpu, rate, "GB/s", OF_DEVICE_RESULT);
    }

    static Limit allReduce(String gpu, HardwareCatalogue.Rate rate) {
        return of("An all-reduce on a board of " + gpu, rate, "GB/s", OF_COLLECTIVE_RESULT);
    }

    /** For a full mesh, in which a GPU has one link to each other. */
    static Limit link(String gpu, HardwareCatalogue.Rate rate, int links) {
        return of(
                "One link of " + gpu,
                new HardwareCatalogue.Rate(rate.peak() / links, Optional.empty()),
                "GB/s",
                OF_PEAK);
    }

    static Limit hostLink(double speed, double lanes) {
        return share(
                Numbers.format(lanes) + " PCIe lanes of " + Numbers.format(speed, "GT/s") + " allow",
                speed * lanes / Byte.SIZE,
                "GB/s",
                OF_HOST_LINK);
    }

    static Limit rail(double rate) {
        return share("A rail allows", rate, "Gb/s", OF_RAIL);
    }

    static Limit acrossNodes(int rails, double rate) {
        return share(
                rails
                        + (rails == 1 ? " rail of " : " rails of ")
                        + Numbers.format(rate, "Gb/s")
                        + (rails == 1 ? " allows" : " allow"),
                rails * rate / Byte.SIZE,
                "GB/s",
                OF_ALL_RAILS);
    }

    private static Limit of(String subject, HardwareCatalogue.Rate rate, String unit, int ofAttainable) {
        return rate.attainable()
                .map(seen -> share(subject + " is known to reach", seen, unit, ofAttainable))
                .orElseGet(() -> share(subject + " has a peak of", rate.peak(), unit, OF_PEAK));
    }

    static Limit share(String words, double figure, String unit, int percent) {
        return new Limit(
                Math.round(figure * percent) / 100.0,
                words + " " + Numbers.format(figure, unit) + "; the limit is " + percent + "% of that.");
    }
}
