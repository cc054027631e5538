package dev.cvs.report.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Latency against throughput, for a job that measured both at each step of a rising load. */
final class TradeoffCharts {
    private static final int LATENCIES = 4;
    private static final ImmutableSet<String> TIME_UNITS = ImmutableSet.of("s", "ms", "us", "µs", "ns");

    private final Metric throughput;
    private final Map<Map<String, String>, List<MetricReading>> rates;

    private TradeoffCharts(List<MetricReading> throughput) {
        this.throughput = throughput.get(0).metric();
        rates = Grouping.by(throughput, MetricReading::labels);
    }

    static List<Chart> of(Collection<List<MetricReading>> metrics) {
        return preferred(metrics, TradeoffCharts::isThroughput, "output")
                .map(TradeoffCharts::new)
                .map(against -> preferred(metrics, TradeoffCharts::isLatency, "p99")
                        .map(against::charts)
                        .filter(charts -> !charts.isEmpty())
                        .limit(LATENCIES)
                        .flatMap(List::stream)
                        .toList())
                .filter(charts -> !charts.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private static boolean isLatency(Metric metric) {
        return metric.better() == Metric.Better.LOWER && TIME_UNITS.contains(metric.unit());
    }

    private static boolean isThroughput(Metric metric) {
        return metric.better() == Metric.Better.HIGHER && metric.unit().endsWith("/s");
    }

    /** Gated metrics first, then those with the word in their name. */
    private static Stream<List<MetricReading>> preferred(
            Collection<List<MetricReading>> metrics, Predicate<Metric> kind, String word) {
        return metrics.stream()
                .filter(metric -> kind.test(metric.get(0).metric()))
                .sorted(Comparator.comparing((List<MetricReading> metric) -> metric.stream()
                                .allMatch(reading -> reading.gates().isEmpty()))
                        .thenComparing(metric -> !metric.get(0).metric().name().contains(word)));
    }

    private List<Chart> charts(List<MetricReading> latency) {
        return SweepCharts.facets(latency.stream()
                        .filter(reading -> rates.containsKey(reading.labels()))
                        .toList())
                // Over message sizes the one follows from the other.
                .filter(facet -> !ReportText.isSize(facet.axis().label()))
                .map(facet -> chart(facet.axis(), facet.readings()))
                .toList();
    }

    private Chart chart(Axis axis, List<MetricReading> latency) {
        Metric metric = latency.get(0).metric();
        Map<Map<String, String>, List<MetricReading>> lines =
                Grouping.by(latency, reading -> SweepCharts.line(axis, reading));
        Map<String, String> shared = Grouping.shared(List.copyOf(lines.keySet()));
        List<Chart.Trace> traces = new ArrayList<>();
        lines.forEach((labels, line) -> traces.add(new Chart.Trace(
                SweepCharts.nameOf(labels, shared, metric.name()),
                Chart.Style.LINE,
                SweepCharts.steps(axis, line).values().stream()
                        .map(step -> point(axis, step))
                        .toList())));
        DoubleSummaryStatistics span = traces.stream()
                .flatMap(trace -> trace.points().stream())
                .mapToDouble(Chart.Point::x)
                .summaryStatistics();
        traces.addAll(DistributionCharts.commonLimits(latency, span.getMin(), span.getMax()));
        traces.add(new Chart.Trace(
                "failed",
                Chart.Style.FAILED,
                latency.stream()
                        .filter(MetricReading::failed)
                        .map(miss -> point(axis, List.of(miss)))
                        .toList()));
        return new Chart(
                metric.name() + " against " + throughput.name(),
                ReportText.labels(shared),
                throughput.name() + " (" + throughput.unit() + ")",
                Chart.yLabel(metric),
                List.of(),
                traces,
                "One point for each " + axis.label() + ": " + String.join(", ", axis.ticks()) + ".");
    }

    /** One node's latency goes with its own throughput, and the median of several with the median. */
    private Chart.Point point(Axis axis, List<MetricReading> step) {
        MetricReading first = step.get(0);
        List<MetricReading> all = requireNonNull(rates.get(first.labels()));
        List<MetricReading> own = all.stream()
                .filter(rate -> step.size() == 1 && rate.node().equals(first.node()))
                .toList();
        return new Chart.Point(
                MetricReading.median(own.isEmpty() ? all : own),
                MetricReading.median(step),
                ReportText.joined(
                        ", ",
                        axis.label() + " " + first.labels().get(axis.label()),
                        step.size() == 1 ? first.node() : "median"));
    }
}
