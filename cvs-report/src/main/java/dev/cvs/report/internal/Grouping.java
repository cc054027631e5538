package dev.cvs.report.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Grouping that keeps the order of the result. */
final class Grouping {
    private Grouping() {}

    static <T, K> Map<K, List<T>> by(Collection<T> items, Function<? super T, ? extends K> key) {
        Map<K, List<T>> groups = new LinkedHashMap<>();
        items.forEach(item -> groups.computeIfAbsent(key.apply(item), unused -> new ArrayList<>())
                .add(item));
        return groups;
    }

    /** The labels that are the same in every one of the sets. */
    static Map<String, String> shared(List<Map<String, String>> labelSets) {
        Map<String, String> shared = new LinkedHashMap<>(labelSets.get(0));
        labelSets.forEach(labels -> shared.entrySet().retainAll(labels.entrySet()));
        return shared;
    }

    static Map<String, String> without(Map<String, String> labels, Collection<String> names) {
        Map<String, String> rest = new LinkedHashMap<>(labels);
        rest.keySet().removeAll(names);
        return rest;
    }
}
