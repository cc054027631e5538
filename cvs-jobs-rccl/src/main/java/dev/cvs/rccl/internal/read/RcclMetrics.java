package dev.cvs.rccl.internal.read;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableMap;
import dev.cvs.rccl.internal.config.Criteria;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The metrics of the job type, and how a run's rows become measurements. */
public final class RcclMetrics {
    public static final Metric BUS_BW =
            Metric.higher("bus_bw", "GB/s", "collective", "type", "size", "placement", "op", "run");
    static final Metric ALG_BW =
            Metric.higher("alg_bw", "GB/s", "collective", "type", "size", "placement", "op", "run");
    static final Metric TIME = Metric.lower("time", "us", "collective", "type", "size", "placement", "op", "run");
    static final Metric PEAK_BUS_BW = Metric.higher("peak_bus_bw", "GB/s", "collective", "type", "placement", "run");
    public static final Metric AVG_BUS_BW = Metric.higher("avg_bus_bw", "GB/s", "collective", "type", "run");
    static final Metric WRONG = Metric.lower("wrong", "", "collective", "type", "run");
    static final Metric RANKS = Metric.neutral("ranks", "", "collective", "type", "run");
    static final Metric BUS_BW_SHARE = Metric.higher("bus_bw_share", "%", "collective", "type", "placement", "run");
    static final Metric BUS_BW_STD = deviationOf(BUS_BW);
    static final Metric ALG_BW_STD = deviationOf(ALG_BW);
    static final Metric TIME_STD = deviationOf(TIME);

    private RcclMetrics() {}

    /** Only those that can be measured, so that a gate on another is refused when the suite is read. */
    public static List<Metric> declared(Criteria criteria) {
        List<Metric> metrics = new ArrayList<>(List.of(BUS_BW, ALG_BW, TIME, PEAK_BUS_BW, AVG_BUS_BW, WRONG, RANKS));
        if (criteria.cycles() > 1) {
            metrics.addAll(List.of(BUS_BW_STD, ALG_BW_STD, TIME_STD));
        }
        criteria.nicGbps().ifPresent(rate -> metrics.add(BUS_BW_SHARE));
        return metrics;
    }

    static List<Measurement> deviations(List<CycleRows> all, Map<String, String> labels) {
        boolean severalOps =
                all.stream().map(cycles -> cycles.first().op()).distinct().count() > 1;
        return all.stream()
                .flatMap(cycles -> Stream.of(
                                BUS_BW_STD.measured(cycles.deviation(Row::busBw)),
                                ALG_BW_STD.measured(cycles.deviation(Row::algBw)),
                                TIME_STD.measured(cycles.deviation(Row::time)))
                        .map(measurement -> measurement
                                .labelled(labelsOf(cycles.first(), labels, severalOps))
                                .shownBy(cycles.first().line())))
                .toList();
    }

    private static Metric deviationOf(Metric metric) {
        return new Metric(metric.name() + "_std", metric.unit(), Metric.Better.LOWER, metric.labels(), false);
    }

    /** The labels say which run it is. The rows may be the run's own, or the more exact ones of its JSON file. */
    static List<Measurement> of(BenchmarkRun run, List<Row> rows, Map<String, String> labels) {
        List<Measurement> measurements = new ArrayList<>();
        boolean severalOps = rows.stream().map(Row::op).distinct().count() > 1;
        Map<List<String>, Row> peaks = new LinkedHashMap<>();
        for (Row row : rows) {
            Map<String, String> own = labelsOf(row, labels, severalOps);
            Stream.of(BUS_BW.measured(row.busBw()), ALG_BW.measured(row.algBw()), TIME.measured(row.time()))
                    .forEach(measurement ->
                            measurements.add(measurement.labelled(own).shownBy(row.line())));
            peaks.merge(
                    List.of(row.type(), row.placement()),
                    row,
                    (best, next) -> next.busBw() > best.busBw() ? next : best);
        }
        peaks.values()
                .forEach(row -> measurements.add(PEAK_BUS_BW
                        .measured(row.busBw())
                        .labelled(labels)
                        .labelled(ImmutableMap.of("type", row.type(), "placement", row.placement()))
                        .shownBy(row.line())));

        Set<String> types = rows.stream().map(Row::type).collect(toSet());
        List<Measurement> totals = new ArrayList<>();
        if (run.average != null) {
            totals.add(AVG_BUS_BW.measured(run.averageBusBw).shownBy(run.average));
        }
        // Where nothing was counted, "0 wrong" would be a lie.
        if (!run.validationOff && rows.stream().anyMatch(row -> row.wrong().isPresent())) {
            totals.add(WRONG.measured(
                    rows.stream().mapToDouble(row -> row.wrong().orElse(0)).sum()));
        }
        if (run.ranks > 0) {
            totals.add(RANKS.measured(run.ranks));
        }
        totals.forEach(total -> measurements.add(total.labelled(labels)
                .labelled(types.size() == 1 ? Map.of("type", types.iterator().next()) : Map.of())));
        return measurements;
    }

    static Map<String, String> labelsOf(Row row, Map<String, String> runLabels, boolean withOp) {
        ImmutableMap.Builder<String, String> labels = ImmutableMap.<String, String>builder()
                .putAll(runLabels)
                .put("type", row.type())
                .put("size", Long.toString(row.size()))
                .put("placement", row.placement());
        return (withOp ? labels.put("op", row.op()) : labels).buildKeepingLast();
    }
}
