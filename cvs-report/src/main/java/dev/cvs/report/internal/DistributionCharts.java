package dev.cvs.report.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A metric across the nodes, in the cluster's order so that a bad rack shows as a run, with outliers marked. */
final class DistributionCharts {
    private static final int DOTS = 2048;
    private static final int NAMED = 5;
    private static final int MIN_FOR_STATISTICS = 5;
    private static final double UNUSUAL_DEVIATIONS = 5;
    private static final double UNUSUAL_SHARE = 0.05;
    private static final ImmutableMap<String, Function<MetricReading, OptionalDouble>> SIDES =
            ImmutableMap.of("min", MetricReading::min, "max", MetricReading::max);

    private final List<MetricReading> fleet;
    private final Metric metric;
    private final double median;
    private final double usual;
    private final boolean oneNode;
    private final Map<String, Integer> positions = new LinkedHashMap<>();

    private DistributionCharts(List<MetricReading> fleet) {
        this.fleet = fleet;
        metric = fleet.get(0).metric();
        median = MetricReading.median(fleet);
        double deviation = Statistics.scatter(
                fleet.stream().mapToDouble(MetricReading::value).toArray());
        usual = fleet.size() < MIN_FOR_STATISTICS
                ? Double.POSITIVE_INFINITY
                : Math.max(UNUSUAL_DEVIATIONS * deviation, UNUSUAL_SHARE * Math.abs(median));
        oneNode = fleet.stream().map(MetricReading::node).distinct().count() == 1;
        fleet.forEach(reading -> positions.putIfAbsent(place(reading), positions.size()));
    }

    /** A swept metric has a chart of its own, so it gets only one of these, for the step at which most is amiss. */
    static List<Chart> of(List<MetricReading> readings, boolean swept) {
        List<MetricReading> perNode =
                readings.stream().filter(reading -> !reading.node().isEmpty()).toList();
        Collection<List<MetricReading>> fleets = Grouping.by(
                        perNode, reading -> Grouping.without(reading.labels(), List.of(Measurement.DEVICE)))
                .values();
        // A label such as a peer's name makes every node a fleet of its own.
        boolean splintered = !swept
                && fleets.size() > Charts.LINES
                && fleets.stream()
                        .allMatch(fleet -> fleet.stream()
                                        .map(MetricReading::node)
                                        .distinct()
                                        .count()
                                <= 2);
        Stream<DistributionCharts> all = (splintered ? List.of(perNode) : fleets)
                .stream().map(DistributionCharts::new).filter(DistributionCharts::showsSomething);
        Stream<DistributionCharts> shown = swept
                ? all
                        .filter(step -> !step.marked().isEmpty())
                        .max(Comparator.comparing((DistributionCharts step) ->
                                        step.marked().get(0).failed())
                                .thenComparingDouble(
                                        step -> step.marked().get(0).worseThan(step.median)))
                        .stream()
                : all;
        return shown.map(DistributionCharts::chart).toList();
    }

    /** Level lines for the bounds that all of the readings share. */
    static List<Chart.Trace> commonLimits(List<MetricReading> readings, double from, double to) {
        List<Chart.Trace> limits = new ArrayList<>();
        SIDES.forEach((side, bound) -> {
            List<OptionalDouble> bounds =
                    readings.stream().map(bound).distinct().toList();
            if (bounds.size() == 1) {
                bounds.get(0).ifPresent(y -> limits.add(level(side, Chart.Style.LIMIT, y, from, to)));
            }
        });
        return limits;
    }

    static Chart.Trace level(String name, Chart.Style style, double y, double from, double to) {
        return new Chart.Trace(
                name + " " + ReportText.number(y),
                style,
                List.of(new Chart.Point(from, y, ""), new Chart.Point(to, y, "")));
    }

    private boolean showsSomething() {
        return positions.size() > 1 && fleet.stream().anyMatch(reading -> reading.value() != median);
    }

    /** Worst first. */
    private List<MetricReading> marked() {
        return fleet.stream()
                .filter(reading -> reading.failed() || reading.worseThan(median) > usual)
                .sorted(Comparator.comparing((MetricReading reading) -> !reading.failed())
                        .thenComparingDouble(reading -> -reading.worseThan(median)))
                .toList();
    }

    private Chart chart() {
        int last = positions.size() - 1;
        List<MetricReading> marked = marked();
        List<MetricReading> ordinary = fleet.stream()
                .filter(reading -> !reading.failed() && reading.worseThan(median) <= usual)
                .toList();
        List<Chart.Trace> traces = new ArrayList<>();
        traces.add(dots(
                ordinary.size() > DOTS ? "each node's lowest and highest" : metric.name(), Chart.Style.DOTS, ordinary));
        traces.add(level("median", Chart.Style.MEDIAN, median, 0, last));
        traces.addAll(commonLimits(fleet, 0, last));
        SIDES.forEach((side, bound) -> traces.add(ownLimits(side, bound)));
        outlierLimits().forEach(y -> traces.add(level("outlier limit", Chart.Style.LIMIT, y, 0, last)));
        TriedGroups.cutOff(marked.stream().flatMap(reading -> reading.findings().stream()))
                .ifPresent(y -> traces.add(level("cut-off", Chart.Style.LIMIT, y, 0, last)));
        traces.add(dots(
                "stands out",
                Chart.Style.UNUSUAL,
                marked.stream().filter(reading -> !reading.failed()).toList()));
        traces.add(dots(
                "failed",
                Chart.Style.FAILED,
                marked.stream().filter(MetricReading::failed).toList()));
        String across = oneNode ? "device" : "node";
        return new Chart(
                metric.name() + " by " + across,
                ReportText.labels(Grouping.shared(Lists.transform(fleet, MetricReading::labels))),
                across,
                Chart.yLabel(metric),
                List.copyOf(positions.keySet()),
                traces,
                caption(marked));
    }

    /** Where the bound differs from place to place, as one on a ratio does, each has a stroke of its own. */
    private Chart.Trace ownLimits(String side, Function<MetricReading, OptionalDouble> bound) {
        boolean common = fleet.stream().map(bound).distinct().count() == 1;
        return SweepCharts.limit(
                side,
                side,
                common ? Map.of() : Grouping.by(fleet, reading -> positions.getOrDefault(place(reading), 0)),
                bound);
    }

    private DoubleStream outlierLimits() {
        return fleet.get(0).gates().stream()
                .filter(gate ->
                        fleet.stream().allMatch(reading -> reading.gates().contains(gate)))
                .flatMap(gate -> gate.outlier().stream())
                .mapToDouble(tolerance -> Math.abs(median) * tolerance.fraction())
                .flatMap(margin -> switch (metric.better()) {
                    case HIGHER -> DoubleStream.of(median - margin);
                    case LOWER -> DoubleStream.of(median + margin);
                    case NEITHER -> DoubleStream.of(median - margin, median + margin);
                });
    }

    private Chart.Trace dots(String name, Chart.Style style, List<MetricReading> readings) {
        Comparator<MetricReading> byValue = Comparator.comparingDouble(MetricReading::value);
        Stream<MetricReading> shown = readings.size() <= DOTS
                ? readings.stream()
                : Grouping.by(readings, this::place).values().stream()
                        .flatMap(own -> Stream.of(Collections.min(own, byValue), Collections.max(own, byValue))
                                .distinct());
        return new Chart.Trace(
                name,
                style,
                shown.map(reading -> new Chart.Point(
                                positions.getOrDefault(place(reading), 0),
                                reading.value(),
                                oneNode ? "" : reading.device()))
                        .toList());
    }

    private String place(MetricReading reading) {
        return oneNode ? reading.device() : reading.node();
    }

    private String caption(List<MetricReading> marked) {
        String more = marked.size() > NAMED ? " and " + (marked.size() - NAMED) + " more" : "";
        return marked.isEmpty()
                ? ""
                : ReportText.first(NAMED, marked).stream()
                        .map(reading -> ReportText.joined(
                                " ", reading.node(), reading.device(), "(" + ReportText.number(reading.value()) + ")"))
                        .collect(joining(", ", "Marked: ", more + "."));
    }
}
