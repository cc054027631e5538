package dev.cvs.report.internal;

import com.google.common.collect.ImmutableSet;
import dev.cvs.ByteSize;
import dev.cvs.Numbers;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Measurement;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * A label that a job swept, such as a message size or a concurrency.
 *
 * @param values in ascending order
 */
record Axis(String label, List<String> values) {
    /** Their values may be numbers, but they name things rather than measure them. */
    private static final ImmutableSet<String> NAMES =
            ImmutableSet.of(Measurement.DEVICE, "run", "rank", "port", "peer", "gpu", "index");

    private static final ImmutableSet<String> LOADS = ImmutableSet.of("concurrency", "request_rate");

    /** Among the labels whose values are all quantities: a load, else the one with the most values. */
    static Optional<Axis> of(List<Map<String, String>> labelSets) {
        Map<String, Set<String>> seen = new LinkedHashMap<>();
        labelSets.forEach(labels -> labels.forEach((label, value) ->
                seen.computeIfAbsent(label, unused -> new LinkedHashSet<>()).add(value)));
        return seen.entrySet().stream()
                .filter(label -> label.getValue().size() > 1 && !NAMES.contains(label.getKey()))
                .filter(label -> label.getValue().stream()
                        .allMatch(value -> quantity(value).isPresent()))
                .max(Comparator.comparing((Map.Entry<String, Set<String>> label) -> LOADS.contains(label.getKey()))
                        .thenComparingInt(label -> label.getValue().size()))
                .map(label -> new Axis(
                        label.getKey(),
                        label.getValue().stream()
                                .sorted(Comparator.comparingDouble(
                                        value -> quantity(value).orElseThrow()))
                                .toList()));
    }

    List<String> ticks() {
        return values.stream().map(value -> ReportText.label(label, value)).toList();
    }

    /** Where on the axis something with these labels lies; -1 if it does not have the label. */
    int position(Map<String, String> labels) {
        return labels.containsKey(label) ? values.indexOf(labels.get(label)) : -1;
    }

    private static OptionalDouble quantity(String value) {
        OptionalDouble number = Numbers.parse(value);
        try {
            return number.isPresent()
                    ? number
                    : OptionalDouble.of((double) ByteSize.parse(value).bytes());
        } catch (IllegalArgumentException notASize) {
            return OptionalDouble.empty();
        }
    }
}
