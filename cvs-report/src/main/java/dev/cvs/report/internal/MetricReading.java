package dev.cvs.report.internal;

import dev.cvs.internal.shared.Statistics;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * A measurement with all that its job says about it.
 *
 * @param labels those of its matrix cell, and its own
 * @param gates the thresholds that apply to it
 * @param divisors the value of each metric that a gate's {@code ratio_to} names, if it has one above zero
 * @param findings those that are about it
 */
record MetricReading(
        Metric metric,
        Measurement measurement,
        Map<String, String> labels,
        List<Threshold> gates,
        Map<String, Double> divisors,
        List<Finding> findings) {

    static double median(Collection<MetricReading> readings) {
        return Statistics.median(
                readings.stream().mapToDouble(MetricReading::value).toArray());
    }

    /** Whether a finding says so. Reports never judge for themselves. */
    boolean failed() {
        return findings.stream().anyMatch(finding -> finding.verdict() == Verdict.FAIL);
    }

    double value() {
        return measurement.value();
    }

    String node() {
        return measurement.node().orElse("");
    }

    String device() {
        return labels.getOrDefault(Measurement.DEVICE, "");
    }

    /** The tightest lower bound on the value. One on a ratio counts as that share of its divisor. */
    OptionalDouble min() {
        return bounds(Threshold::min).max();
    }

    /** The tightest upper bound on the value. */
    OptionalDouble max() {
        return bounds(Threshold::max).min();
    }

    /** How much worse than the given value this one is; negative if it is better. */
    double worseThan(double other) {
        return metric.better().worseBy(value(), other);
    }

    private DoubleStream bounds(Function<Threshold, OptionalDouble> side) {
        return gates.stream().flatMapToDouble(gate -> side.apply(gate).stream().flatMap(bound -> onValue(gate, bound)));
    }

    private DoubleStream onValue(Threshold gate, double bound) {
        if (gate.ratioTo().isEmpty()) {
            return DoubleStream.of(bound);
        }
        // In decimal, so that 0.9 of 341 is written as 306.9.
        return Stream.ofNullable(divisors.get(gate.ratioTo().get()))
                .mapToDouble(divisor -> BigDecimal.valueOf(bound)
                        .multiply(BigDecimal.valueOf(divisor))
                        .doubleValue());
    }
}
