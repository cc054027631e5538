package dev.cvs.report.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.cvs.Numbers;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.JobResult;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The part of the page about one job: its charts, and the figures of each cell of its matrix. */
record JobSection(List<Cell> cells, List<Chart> charts, int chartsLeftOut, List<String> best) {
    private static final int CHARTS = 48;
    private static final int LIMITS = 3;
    /** Keeps the page of a large cluster to a few megabytes, however many jobs share it. */
    private static final int POINTS_PER_PAGE = 200_000;

    /** The index is the job's position in the run. */
    record Cell(int index, JobResult job, List<Figure> figures, Optional<TriedGroups> search) {

        /** How many of something failed and how many were tried, where a job counts those and some did fail. */
        List<Long> failedOfAll() {
            long failed = total("failed");
            return failed == 0 ? List.of() : List.of(failed, failed + total("completed"));
        }

        private long total(String metric) {
            return job.measurements().stream()
                    .filter(value -> value.metric().equals(metric))
                    .mapToLong(value -> (long) value.value())
                    .sum();
        }
    }

    /** All values of one metric. */
    record Figure(Metric metric, int values, String median, String range, String limits, int missed, boolean gated) {}

    static List<JobSection> of(RunResult run) {
        Collection<List<Integer>> jobs = Grouping.by(
                        IntStream.range(0, run.jobs().size()).boxed().toList(),
                        index -> run.jobs().get(index).name())
                .values();
        return jobs.stream()
                .map(indexes -> of(run, indexes, POINTS_PER_PAGE / jobs.size()))
                .toList();
    }

    JobResult first() {
        return cells.get(0).job;
    }

    /** Such as {@code 62 of 64 nodes · 3m4s}. */
    String extent() {
        if (cells.size() > 1) {
            return ReportText.count(cells.size(), "cell");
        }
        Map<String, Verdict> nodes = first().nodes();
        int tested = nodes.size() - Collections.frequency(nodes.values(), Verdict.SKIPPED);
        String some = tested < nodes.size() ? ReportText.number(tested) + " of " : "";
        return ReportText.joined(
                " · ",
                nodes.isEmpty() ? "" : some + ReportText.count(nodes.size(), "node"),
                ReportText.time(first().seconds()),
                ReportText.isUngated(first()) ? "ungated" : "");
    }

    VerdictStyle style() {
        return VerdictStyle.of(cells.stream().map(cell -> cell.job.verdict()).reduce(Verdict.SKIPPED, Verdict::worst));
    }

    private static JobSection of(RunResult run, List<Integer> indexes, int points) {
        Map<String, Integer> order = new HashMap<>();
        run.nodes().keySet().forEach(node -> order.put(node, order.size()));
        List<Cell> cells = new ArrayList<>();
        List<MetricReading> all = new ArrayList<>();
        for (int index : indexes) {
            JobResult job = run.jobs().get(index);
            List<MetricReading> readings = Readings.of(job);
            cells.add(new Cell(index, job, figures(job, readings), TriedGroups.of(job)));
            all.addAll(readings);
        }
        all.sort(Comparator.comparingInt(reading -> order.getOrDefault(reading.node(), -1)));
        List<Chart> charts = Charts.of(Lists.transform(cells, Cell::job), all);
        List<Chart> kept = ReportText.first(CHARTS, within(points, charts));
        String name = cells.get(0).job.name();
        List<String> best = run.best().stream()
                .filter(winner -> winner.job().equals(name))
                .map(ReportText::describe)
                .toList();
        return new JobSection(cells, kept, charts.size() - kept.size(), best);
    }

    private static List<Chart> within(int points, List<Chart> charts) {
        int count = 0;
        for (int used = 0; count < charts.size() && used <= points; count++) {
            Chart chart = charts.get(count);
            used += chart.ticks().size()
                    + chart.traces().stream()
                            .mapToInt(trace -> trace.points().size())
                            .sum();
        }
        return charts.subList(0, count);
    }

    private static List<Figure> figures(JobResult job, List<MetricReading> readings) {
        return Grouping.by(readings, MetricReading::metric).values().stream()
                .map(values -> figure(job, values))
                .sorted(Comparator.comparing((Figure figure) -> figure.missed == 0)
                        .thenComparing(figure -> !figure.gated))
                .toList();
    }

    private static Figure figure(JobResult job, List<MetricReading> values) {
        Metric metric = values.get(0).metric();
        DoubleSummaryStatistics range =
                values.stream().mapToDouble(MetricReading::value).summaryStatistics();
        List<Threshold> gates = job.thresholds().stream()
                .filter(gate -> gate.metric().equals(metric.name()))
                .toList();
        boolean varies = range.getMin() < range.getMax();
        // The middle of a sweep is no property of what was measured.
        boolean swept = varies
                && Axis.of(Lists.transform(values, MetricReading::labels)).isPresent();
        List<String> limits = Grouping.by(gates, JobSection::bounds).entrySet().stream()
                .map(alike -> alike.getKey() + where(Lists.transform(alike.getValue(), Threshold::where)))
                .toList();
        // A job's own keys may set a limit too.
        List<String> missedLimits = values.stream()
                .flatMap(reading -> reading.findings().stream())
                .filter(finding -> gates.isEmpty()
                        && finding.value().isPresent()
                        && finding.limit().isPresent())
                .map(finding -> (finding.value().getAsDouble() > finding.limit().getAsDouble() ? "≤ " : "≥ ")
                        + ReportText.number(finding.limit().getAsDouble()))
                .limit(1)
                .toList();
        return new Figure(
                metric,
                values.size(),
                swept ? "" : ReportText.amount(MetricReading.median(values), metric.unit()),
                varies
                        ? ReportText.number(range.getMin()) + " to " + ReportText.amount(range.getMax(), metric.unit())
                        : "",
                String.join("; ", ReportText.first(LIMITS, limits.isEmpty() ? missedLimits : limits))
                        + (limits.size() > LIMITS ? "; and " + (limits.size() - LIMITS) + " more" : ""),
                (int) values.stream().filter(MetricReading::failed).count(),
                gates.stream().anyMatch(Threshold::bounded));
    }

    private static String where(List<Map<String, String>> wheres) {
        Map<String, String> shared = Grouping.shared(wheres);
        String others = wheres.stream()
                .map(where -> ReportText.labels(Grouping.without(where, shared.keySet())))
                .distinct()
                .collect(joining(" or "));
        return wheres.contains(Map.of()) ? "" : " at " + ReportText.joined(", ", ReportText.labels(shared), others);
    }

    private static String bounds(Threshold gate) {
        List<String> bounds = new ArrayList<>();
        gate.min().ifPresent(min -> bounds.add("≥ " + Numbers.format(min)));
        gate.max().ifPresent(max -> bounds.add("≤ " + Numbers.format(max)));
        gate.outlier().ifPresent(tolerance -> bounds.add("within " + tolerance + " of the median"));
        return (bounds.isEmpty() ? "must exist" : String.join(", ", bounds))
                + gate.ratioTo().map(other -> " × " + other).orElse("");
    }
}
