package dev.cvs.report.internal;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.cvs.Numbers;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.JobResult;
import dev.cvs.result.Series;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Chooses the charts of a job from the shape of its measurements, knowing nothing of its type. */
final class Charts {
    /** More lines than this cannot be told apart. */
    static final int LINES = 6;

    private Charts() {}

    /** The cells of a matrix are charted together. Charts that show a fault come first. */
    static List<Chart> of(List<JobResult> cells, List<MetricReading> readings) {
        List<MetricReading> finite = readings.stream()
                .filter(reading -> Double.isFinite(reading.value()))
                .toList();
        List<Chart> charts = new ArrayList<>(series(cells));
        Collection<List<MetricReading>> metrics =
                Grouping.by(finite, MetricReading::metric).values();
        charts.addAll(TradeoffCharts.of(metrics));
        for (List<MetricReading> metric : metrics) {
            List<Chart> sweeps = SweepCharts.of(metric);
            charts.addAll(sweeps);
            charts.addAll(DistributionCharts.of(metric, !sweeps.isEmpty()));
        }
        charts.sort(Comparator.comparingInt(Chart::urgency));
        return charts;
    }

    private record Curve(String cell, Series series) {}

    private static List<Chart> series(List<JobResult> cells) {
        List<Curve> curves = cells.stream()
                .flatMap(cell ->
                        cell.series().stream().map(series -> new Curve(ReportText.labels(cell.labels()), series)))
                .toList();
        return Grouping.by(curves, curve -> List.of(curve.series.name(), curve.series.unit(), curve.series.axis()))
                .values()
                .stream()
                .flatMap(alike -> Lists.partition(alike, LINES).stream())
                .map(Charts::overlay)
                .filter(chart -> !chart.traces().isEmpty())
                .toList();
    }

    private static Chart overlay(List<Curve> curves) {
        Series first = curves.get(0).series;
        List<Chart.Trace> traces = curves.stream()
                .map(curve -> new Chart.Trace(
                        curve.cell.isEmpty() ? first.name() : curve.cell, Chart.Style.LINE, points(curve.series)))
                .collect(toCollection(ArrayList::new));
        double top = traces.stream()
                .flatMap(trace -> trace.points().stream())
                .mapToDouble(Chart.Point::y)
                .max()
                .orElse(0);
        List<Double> flaws = curves.stream()
                .flatMap(curve -> curve.series.notFinite().stream())
                .distinct()
                .toList();
        traces.add(new Chart.Trace(
                Chart.NOT_FINITE, Chart.Style.FAILED, Lists.transform(flaws, x -> new Chart.Point(x, top, ""))));
        String caption = flaws.isEmpty()
                ? ""
                : flaws.stream()
                        .map(Numbers::format)
                        .collect(joining(", ", "Not finite at " + first.axis() + " ", "."));
        return new Chart(
                first.name() + " against " + first.axis(), "", first.axis(), first.unit(), List.of(), traces, caption);
    }

    private static List<Chart.Point> points(Series series) {
        return Streams.zip(series.x().stream(), series.y().stream(), (x, y) -> new Chart.Point(x, y, ""))
                .filter(point -> Double.isFinite(point.x()) && Double.isFinite(point.y()))
                .toList();
    }
}
