package dev.cvs.internal.judge;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Which measurements and matrix cells a threshold applies to. */
public final class ThresholdRules {
    private ThresholdRules() {}

    /** What keeps the threshold from ever matching a measurement of these metrics. */
    public static List<String> problems(Threshold threshold, List<Metric> metrics, Set<String> cellLabels) {
        List<String> names = metrics.stream().map(Metric::name).toList();
        List<String> problems = new ArrayList<>();
        Stream.concat(Stream.of(threshold.metric()), threshold.ratioTo().stream())
                .filter(name -> !names.contains(name))
                .forEach(name -> problems.add(Suggestions.unknown("metric", name, names)));
        metrics.stream()
                .filter(metric -> metric.name().equals(threshold.metric()))
                .forEach(metric -> {
                    Set<String> valid = Sets.union(new LinkedHashSet<>(metric.labels()), cellLabels);
                    Sets.difference(threshold.where().keySet(), valid)
                            .forEach(label -> problems.add("where: " + Suggestions.unknown("label", label, valid)));
                });
        return problems;
    }

    /** The threshold as it applies in a matrix cell, or nothing if its {@code where} picks other cells. */
    public static Optional<Threshold> inCell(Threshold threshold, Map<String, String> cell) {
        Map<String, String> aboutCells = Maps.filterKeys(threshold.where(), cell::containsKey);
        return LabelText.matches(aboutCells, cell)
                ? Optional.of(new Threshold.Builder()
                        .from(threshold)
                        .where(Maps.filterKeys(threshold.where(), label -> !cell.containsKey(label)))
                        .build())
                : Optional.empty();
    }
}
