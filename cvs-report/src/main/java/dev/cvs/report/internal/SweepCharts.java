package dev.cvs.report.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.cvs.Numbers;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A metric against the label that was swept, such as bandwidth against message size, with its limits drawn in. */
final class SweepCharts {
    private static final int MISSES_PER_STEP = 20;

    private SweepCharts() {}

    /** What one chart shows. */
    record Facet(Axis axis, List<MetricReading> readings) {}

    static List<Chart> of(List<MetricReading> readings) {
        return facets(readings).map(facet -> chart(facet.axis, facet.readings)).toList();
    }

    /** Readings that lack the first axis may have one of their own, as when a job sweeps concurrency and then rate. */
    static Stream<Facet> facets(List<MetricReading> readings) {
        return Axis.of(Lists.transform(readings, MetricReading::labels)).stream()
                .flatMap(axis -> {
                    Map<Boolean, List<MetricReading>> onAxis =
                            Grouping.by(readings, reading -> reading.labels().containsKey(axis.label()));
                    return Stream.concat(
                            facets(axis, onAxis.getOrDefault(true, List.of())),
                            facets(onAxis.getOrDefault(false, List.of())));
                });
    }

    /** The readings of a line, by their position on the axis. */
    static SortedMap<Integer, List<MetricReading>> steps(Axis axis, List<MetricReading> line) {
        return new TreeMap<>(Grouping.by(line, reading -> axis.position(reading.labels())));
    }

    /** Splits by one label after another until each chart has few enough lines. */
    private static Stream<Facet> facets(Axis axis, List<MetricReading> readings) {
        Set<Map<String, String>> lines =
                Grouping.by(readings, reading -> line(axis, reading)).keySet();
        if (lines.size() <= Charts.LINES) {
            return Stream.of(new Facet(axis, readings));
        }
        Set<String> shared = Grouping.shared(List.copyOf(lines)).keySet();
        String label = lines.stream()
                .flatMap(labels -> labels.keySet().stream())
                .filter(name -> !shared.contains(name))
                .findFirst()
                .orElseThrow();
        return Grouping.by(
                        readings,
                        reading -> Optional.ofNullable(reading.labels().get(label)))
                .values()
                .stream()
                .flatMap(part -> facets(axis, part));
    }

    /** The labels that say which line a reading is on. */
    static Map<String, String> line(Axis axis, MetricReading reading) {
        return Grouping.without(reading.labels(), List.of(axis.label(), Measurement.DEVICE));
    }

    /** What sets a line apart from the others of its chart. */
    static String nameOf(Map<String, String> line, Map<String, String> shared, String otherwise) {
        Map<String, String> own = Grouping.without(line, shared.keySet());
        boolean speaksForItself =
                own.values().stream().allMatch(value -> Numbers.parse(value).isEmpty());
        return own.isEmpty() ? otherwise : speaksForItself ? String.join(", ", own.values()) : ReportText.labels(own);
    }

    private static Chart chart(Axis axis, List<MetricReading> readings) {
        Metric metric = readings.get(0).metric();
        Map<Map<String, String>, List<MetricReading>> lines = Grouping.by(readings, reading -> line(axis, reading));
        Map<String, String> shared = Grouping.shared(List.copyOf(lines.keySet()));
        List<Chart.Trace> traces = new ArrayList<>();
        List<Chart.Trace> limits = new ArrayList<>();
        lines.forEach((labels, line) -> {
            String name = nameOf(labels, shared, "");
            SortedMap<Integer, List<MetricReading>> steps = steps(axis, line);
            traces.addAll(values(name, metric, steps, lines.size() == 1));
            limits.add(limit("min", ReportText.joined(", ", "limit", name), steps, MetricReading::min));
            limits.add(limit("max", ReportText.joined(", ", "limit", name), steps, MetricReading::max));
        });
        Grouping.by(limits, Chart.Trace::points)
                .forEach((points, alike) -> traces.add(
                        alike.size() == 1 ? alike.get(0) : new Chart.Trace("limit", Chart.Style.LIMIT, points)));
        List<MetricReading> failed =
                readings.stream().filter(MetricReading::failed).toList();
        traces.add(new Chart.Trace(
                "failed",
                Chart.Style.FAILED,
                steps(axis, failed).values().stream()
                        .flatMap(step -> step.stream()
                                .sorted(Comparator.comparingDouble(miss -> -miss.worseThan(0)))
                                .limit(MISSES_PER_STEP))
                        .map(miss -> new Chart.Point(
                                axis.position(miss.labels()),
                                miss.value(),
                                ReportText.joined(" ", miss.node(), miss.device())))
                        .toList()));
        return new Chart(
                metric.name() + " against " + axis.label(),
                ReportText.labels(shared),
                axis.label(),
                Chart.yLabel(metric),
                axis.ticks(),
                traces,
                caption(axis, failed));
    }

    /** Where nodes or devices each have a value, their median is drawn, and their worst if there is room. */
    private static List<Chart.Trace> values(
            String name, Metric metric, SortedMap<Integer, List<MetricReading>> steps, boolean room) {
        if (steps.values().stream().allMatch(step -> step.size() == 1)) {
            return List.of(trace(name.isEmpty() ? metric.name() : name, steps, MetricReading::median));
        }
        Chart.Trace median = trace(ReportText.joined(", ", name, "median"), steps, MetricReading::median);
        return room ? List.of(median, trace("worst", steps, SweepCharts::worst)) : List.of(median);
    }

    private static double worst(List<MetricReading> step) {
        double median = MetricReading.median(step);
        return Collections.max(step, Comparator.comparingDouble(reading -> reading.worseThan(median)))
                .value();
    }

    private static Chart.Trace trace(
            String name, SortedMap<Integer, List<MetricReading>> steps, ToDoubleFunction<List<MetricReading>> y) {
        return new Chart.Trace(
                name,
                Chart.Style.LINE,
                steps.entrySet().stream()
                        .map(step -> new Chart.Point(step.getKey(), y.applyAsDouble(step.getValue()), ""))
                        .toList());
    }

    /** A level stroke over each step that has a bound. Of several, the middle one is drawn, as it is of the values. */
    static Chart.Trace limit(
            String side,
            String name,
            Map<Integer, List<MetricReading>> steps,
            Function<MetricReading, OptionalDouble> bound) {
        List<Chart.Point> points = new ArrayList<>();
        steps.forEach((x, step) -> {
            double[] bounds = step.stream()
                    .flatMapToDouble(reading -> bound.apply(reading).stream())
                    .sorted()
                    .toArray();
            if (bounds.length > 0) {
                points.add(new Chart.Point(x, bounds[bounds.length / 2], side));
            }
        });
        return new Chart.Trace(name, Chart.Style.LIMIT, points);
    }

    private static String caption(Axis axis, List<MetricReading> failed) {
        List<String> ticks = axis.ticks();
        return failed.isEmpty()
                ? ""
                : failed.stream()
                        .map(miss -> axis.position(miss.labels()))
                        .distinct()
                        .sorted()
                        .map(ticks::get)
                        .collect(joining(", ", "Failed at " + axis.label() + " ", "."));
    }
}
