package dev.cvs.rccl.internal.read;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.cvs.ByteSize;
import dev.cvs.Numbers;
import dev.cvs.rccl.internal.config.Criteria;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Compares each size with the one before it, within one collective, data type, reduction and placement. */
record DipDetector(Criteria criteria, Map<String, String> labels) {
    /** The table has two decimals, so a fall of one in the last may be rounding alone. */
    private static final double ROUNDING = 0.0101;

    List<Finding> in(List<Row> means) {
        if (!criteria.seeksDips()) {
            return List.of();
        }
        Set<Long> wanted = criteria.dipSizes().stream().map(ByteSize::bytes).collect(toSet());
        Collection<List<Row>> series = means.stream()
                .filter(row -> Row.isMeaningful(labels.getOrDefault("collective", ""), row.placement()))
                .filter(row -> wanted.isEmpty() ? row.size() > 0 : wanted.contains(row.size()))
                .sorted(Comparator.comparingLong(Row::size))
                .collect(
                        groupingBy(row -> List.of(row.type(), row.op(), row.placement()), LinkedHashMap::new, toList()))
                .values();
        if (series.isEmpty() || series.stream().anyMatch(rows -> rows.size() < Math.max(2, wanted.size()))) {
            return List.of(Finding.error(
                            "no-results",
                            "dips cannot be sought: "
                                    + (wanted.isEmpty()
                                            ? "fewer than two sizes were measured"
                                            : "some of dip_sizes were not measured"))
                    .labelled(labels));
        }
        List<Finding> findings = new ArrayList<>();
        for (List<Row> rows : series) {
            for (int index = 1; index < rows.size(); index++) {
                Row before = rows.get(index - 1);
                Row row = rows.get(index);
                criteria.bandwidthDip()
                        .flatMap(limit -> dip("bandwidth-dip", RcclMetrics.BUS_BW, Row::busBw, limit, before, row))
                        .ifPresent(findings::add);
                criteria.latencyDip()
                        .flatMap(limit -> dip("latency-dip", RcclMetrics.TIME, Row::time, limit, before, row))
                        .ifPresent(findings::add);
            }
        }
        return findings;
    }

    private Optional<Finding> dip(
            String code, Metric metric, ToDoubleFunction<Row> figure, Percent limit, Row before, Row row) {
        double from = figure.applyAsDouble(before);
        double to = figure.applyAsDouble(row);
        boolean rounding = from - to < ROUNDING && isRounded(from) && isRounded(to);
        if (to >= from * (1 - limit.fraction()) || rounding) {
            return Optional.empty();
        }
        String message = "%s falls by more than %s, from %s at %s to %s %s at %s"
                .formatted(
                        metric.name(),
                        limit,
                        Numbers.format(from),
                        new ByteSize(before.size()),
                        Numbers.format(to),
                        metric.unit(),
                        new ByteSize(row.size()));
        return Optional.of(Finding.fail(code, message)
                .labelled(RcclMetrics.labelsOf(row, labels, false))
                .shownBy(row.line()));
    }

    private static boolean isRounded(double value) {
        return Math.abs(value * 100 - Math.rint(value * 100)) < 1e-6;
    }
}
