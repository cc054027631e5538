package dev.cvs.internal.shared;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Table;
import dev.cvs.result.Measurement;
import dev.cvs.result.Threshold;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the measurements that a gate is about without going through all, since a baseline has a gate for each. */
public final class MeasurementIndex {

    private final ListMultimap<String, Measurement> byMetric;
    private final Map<List<Object>, ListMultimap<List<String>, Measurement>> byLabels = new HashMap<>();
    private final Map<String, Table<Set<String>, List<Object>, List<Measurement>>> byOwner = new HashMap<>();
    private final Map<List<String>, List<String>> values = new HashMap<>();
    private final Map<String, String> spellings = new HashMap<>();

    public MeasurementIndex(List<Measurement> measurements) {
        byMetric = Multimaps.index(measurements, Measurement::metric);
    }

    /** Those that the gate {@linkplain Threshold#appliesTo applies to}. */
    public List<Measurement> gatedBy(Threshold gate) {
        List<String> names = List.copyOf(gate.where().keySet());
        return byLabels.computeIfAbsent(
                        List.of(gate.metric(), names),
                        unused -> Multimaps.index(
                                Iterables.filter(
                                        byMetric.get(gate.metric()),
                                        value -> value.labels().keySet().containsAll(names)),
                                value -> spelt(value.labels(), names)))
                .get(spelt(gate.where(), names));
    }

    /** The values of the metric that are of the measurement's node or of all, and have no label that it lacks. */
    public List<Measurement> divisors(String metric, Measurement of) {
        List<Measurement> found = new ArrayList<>();
        byOwner.computeIfAbsent(metric, this::owners).rowMap().forEach((names, owned) -> {
            Map<String, String> labels = Maps.filterKeys(of.labels(), names::contains);
            Stream.of(of.node(), Optional.empty())
                    .distinct()
                    .forEach(node -> found.addAll(owned.getOrDefault(List.of(node, labels), List.of())));
        });
        return found;
    }

    /** What the metric's measurements have under this label. */
    public List<String> valuesOf(String metric, String label) {
        return values.computeIfAbsent(
                List.of(metric, label),
                unused -> byMetric.get(metric).stream()
                        .flatMap(value -> Stream.ofNullable(value.labels().get(label)))
                        .distinct()
                        .toList());
    }

    private Table<Set<String>, List<Object>, List<Measurement>> owners(String metric) {
        Table<Set<String>, List<Object>, List<Measurement>> owners = HashBasedTable.create();
        for (Measurement value : byMetric.get(metric)) {
            owners.row(value.labels().keySet())
                    .computeIfAbsent(List.of(value.node(), value.labels()), unused -> new ArrayList<>(1))
                    .add(value);
        }
        return owners;
    }

    private List<String> spelt(Map<String, String> labels, List<String> names) {
        return names.stream()
                .map(name -> spellings.computeIfAbsent(requireNonNull(labels.get(name)), LabelText::plainSpelling))
                .toList();
    }
}
