package dev.cvs.internal.judge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.internal.shared.MeasurementIndex;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoublePredicate;

/** Applies one threshold. A gate that could not be evaluated gives a finding too: silence always means that it held. */
final class ThresholdGate {
    static final String MISSING = "missing-metric";

    private static final int MIN_FLEET = 3;

    /** A median that is less than this share of the best is not what a good node measures. */
    private static final double FAR_BEHIND = 0.75;

    private final Threshold threshold;
    private final Metric metric;
    private final MeasurementIndex all;
    private final List<Finding> findings = new ArrayList<>();

    private ThresholdGate(Threshold threshold, Metric metric, MeasurementIndex all) {
        this.threshold = threshold;
        this.metric = metric;
        this.all = all;
    }

    /**
     * Where the metric is measured per node, each of the given nodes must have a value.
     *
     * @param peers what good nodes have measured, if any are known; an {@code outlier} gate also holds each value to their median
     */
    static List<Finding> apply(
            Threshold threshold,
            Metric metric,
            MeasurementIndex measurements,
            MeasurementIndex peers,
            Collection<String> nodes,
            MeasuredDevices devices) {
        ThresholdGate gate = new ThresholdGate(threshold, metric, measurements);
        List<Measurement> matched = measurements.gatedBy(threshold);
        gate.requireValues(matched, nodes);
        gate.findings.addAll(devices.silentOn(metric.name(), threshold.where(), nodes));
        // A value that is not finite already fails the job, and would slip through every comparison.
        List<Measurement> finite = matched.stream()
                .filter(measurement -> Double.isFinite(measurement.value()))
                .toList();
        finite.forEach(gate::checkBounds);
        threshold.outlier().ifPresent(tolerance -> {
            ListMultimap<Map<String, String>, Measurement> earlier =
                    Multimaps.index(peers.gatedBy(threshold), ThresholdGate::labelsApartFromDevice);
            Multimaps.asMap(Multimaps.index(finite, ThresholdGate::labelsApartFromDevice))
                    .forEach((labels, fleet) -> gate.checkOutliers(labels, fleet, earlier.get(labels), tolerance));
        });
        return Lists.transform(gate.findings, finding -> finding.about(metric));
    }

    private void requireValues(List<Measurement> matched, Collection<String> nodes) {
        String wanted = LabelText.of(threshold.metric(), threshold.where());
        if (matched.isEmpty()) {
            findings.add(Finding.error(MISSING, wanted + " is gated, but was not measured" + valuesSeen()));
            return;
        }
        Set<String> measured = matched.stream()
                .flatMap(measurement -> measurement.node().stream())
                .collect(toSet());
        if (!measured.isEmpty()) {
            nodes.stream()
                    .filter(node -> !measured.contains(node))
                    .forEach(node -> findings.add(Finding.error(MISSING, wanted + " is gated, but was not measured")
                            .on(node)));
        }
    }

    /** Helps with a {@code where} that is slightly off. */
    private String valuesSeen() {
        StringBuilder hint = new StringBuilder();
        threshold.where().forEach((label, wanted) -> {
            List<String> seen = all.valuesOf(threshold.metric(), label);
            if (!seen.isEmpty()
                    && all.gatedBy(Threshold.on(threshold.metric())
                                    .putWhere(label, wanted)
                                    .build())
                            .isEmpty()) {
                List<String> last = seen.subList(Math.max(0, seen.size() - 6), seen.size());
                hint.append("; ")
                        .append(label)
                        .append(" was ")
                        .append(last.size() < seen.size() ? "..., " : "")
                        .append(String.join(", ", last));
            }
        });
        return hint.toString();
    }

    private void checkBounds(Measurement measurement) {
        if (threshold.ratioTo().isEmpty()) {
            checkBounds(measurement, metric.name(), measurement.value(), metric.unit());
            return;
        }
        String reference = threshold.ratioTo().get();
        List<Measurement> divisors = all.divisors(reference, measurement);
        String ratio = metric.name() + "/" + reference;
        if (divisors.size() == 1 && divisors.get(0).value() != 0) {
            checkBounds(
                    measurement, ratio, measurement.value() / divisors.get(0).value(), "");
        } else {
            String why = divisors.isEmpty() ? "was not measured" : divisors.size() > 1 ? "has several values" : "is 0";
            findings.add(Finding.error(MISSING, ratio + " is gated, but " + reference + " " + why)
                    .about(measurement));
        }
    }

    private void checkBounds(Measurement measurement, String name, double value, String unit) {
        if (value < threshold.min().orElse(Double.NEGATIVE_INFINITY)) {
            missed(measurement, name, value, "below", threshold.min().getAsDouble(), unit);
        } else if (value > threshold.max().orElse(Double.POSITIVE_INFINITY)) {
            missed(measurement, name, value, "above", threshold.max().getAsDouble(), unit);
        }
    }

    private void missed(Measurement measurement, String name, double value, String side, double limit, String unit) {
        // Rounding must not make a miss read as "2 is above 2".
        String shown = Numbers.format(value).equals(Numbers.format(limit))
                ? (value + " " + unit).strip()
                : Numbers.format(value, unit);
        findings.add(Finding.fail(
                        "threshold",
                        name + " is " + shown + ", " + side + " the limit of " + Numbers.format(limit, unit))
                .withValue(value, limit)
                .about(measurement));
    }

    private void checkOutliers(
            Map<String, String> labels, List<Measurement> fleet, List<Measurement> peers, Percent tolerance) {
        List<Double> votes = votes(Iterables.concat(fleet, peers));
        if (votes.size() < MIN_FLEET) {
            findings.add(Finding.error(
                            "too-few-values",
                            "outlier needs " + metric.name() + " from at least " + MIN_FLEET
                                    + " nodes or devices, but has it from " + votes.size()
                                    + "; test more nodes, or give the threshold a min or max instead")
                    .labelled(labels));
            return;
        }
        double median = Statistics.median(votes);
        if (median == 0 && metric.better() == Metric.Better.HIGHER) {
            findings.add(Finding.error(
                            "most-behind",
                            "the median of " + metric.name() + " is 0, which nothing can be compared with")
                    .labelled(labels));
        }
        checkMajority(fleet, votes, median, tolerance);
        // The nodes of a retest may be the majority, so each is also held to the good nodes alone. A few of those may
        // just be lucky.
        double standard = peers.isEmpty() ? median : Statistics.median(votes(peers));
        long good = nodesOf(peers);
        Verdict behindPeers =
                good >= MIN_FLEET || 2 * good >= nodesOf(Iterables.concat(fleet, peers)) ? Verdict.FAIL : Verdict.ERROR;
        for (Measurement measurement : fleet) {
            outlier(measurement, median, tolerance)
                    .or(() ->
                            outlier(measurement, standard, tolerance).map(finding -> finding.withVerdict(behindPeers)))
                    .ifPresent(findings::add);
        }
    }

    private Optional<Finding> outlier(Measurement measurement, double median, Percent tolerance) {
        double excess = measurement.value() - median;
        double allowed = Math.abs(median) * tolerance.fraction();
        if (metric.better().worseBy(measurement.value(), median) <= allowed) {
            return Optional.empty();
        }
        String message = metric.name() + " is " + Numbers.format(measurement.value(), metric.unit()) + ", "
                + (median == 0 ? "" : Math.round(100 * Math.abs(excess / median)) + "% ")
                + (excess > 0 ? "above" : "below") + " the median of "
                + Statistics.readable(median, metric.unit()) + "; " + tolerance + " is allowed";
        return Optional.of(Finding.fail("outlier", message)
                .withValue(measurement.value(), median + Math.signum(excess) * allowed)
                .about(measurement));
    }

    private static long nodesOf(Iterable<Measurement> measurements) {
        return Streams.stream(measurements).map(Measurement::node).distinct().count();
    }

    /** Each node or device has one, however often it reported. */
    private static List<Double> votes(Iterable<Measurement> measurements) {
        return Streams.stream(measurements)
                .collect(groupingBy(
                        measurement -> List.of(measurement.node(), measurement.labels()),
                        mapping(Measurement::value, toList())))
                .values()
                .stream()
                .map(values -> Statistics.median(values))
                .toList();
    }

    /** Where most nodes are bad, the median is too. One lucky node looks the same, so this blames nobody. */
    private void checkMajority(List<Measurement> fleet, List<Double> votes, double median, Percent tolerance) {
        boolean higher = metric.better() == Metric.Better.HIGHER;
        double best = higher ? Collections.max(votes) : Collections.min(votes);
        double share = Math.min(
                FAR_BEHIND,
                Math.pow(higher ? 1 - Math.min(1, tolerance.fraction()) : 1 / (1 + tolerance.fraction()), 2));
        DoublePredicate behind = value -> higher ? value < share * best : share * value > best;
        if (metric.better() != Metric.Better.NEITHER && best >= 0 && behind.test(median)) {
            fleet.stream()
                    .filter(measurement -> behind.test(measurement.value()))
                    .forEach(measurement -> findings.add(Finding.error(
                                    "most-behind",
                                    metric.name() + " is " + Numbers.format(measurement.value(), metric.unit())
                                            + ", and like most it is far behind the best, "
                                            + Numbers.format(best, metric.unit())
                                            + "; if that is meant, give a limit instead of outlier")
                            .withValue(measurement.value(), higher ? share * best : best / share)
                            .about(measurement)));
        }
    }

    static Map<String, String> labelsApartFromDevice(Measurement measurement) {
        return ImmutableMap.copyOf(Maps.filterKeys(measurement.labels(), label -> !label.equals(Measurement.DEVICE)));
    }
}
