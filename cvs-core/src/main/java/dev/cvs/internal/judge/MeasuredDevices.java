package dev.cvs.internal.judge;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The devices that a job has measured on each node, and which of them a gate would pass over. */
final class MeasuredDevices {
    /** For each node, the metrics of each device. */
    private final Map<String, SetMultimap<String, String>> byNode = new HashMap<>();

    private final Set<String> checked = new HashSet<>();

    MeasuredDevices(List<Measurement> measurements) {
        for (Measurement value : measurements) {
            String device = value.labels().get(Measurement.DEVICE);
            if (device != null) {
                value.node()
                        .ifPresent(node -> byNode.computeIfAbsent(node, unused -> LinkedHashMultimap.create())
                                .put(device, value.metric()));
            }
        }
    }

    /** Findings for the nodes on which only some devices have the metric. Many gates may share a metric, so each is told once. */
    List<Finding> silentOn(String metric, Map<String, String> where, Collection<String> nodes) {
        if (where.containsKey(Measurement.DEVICE) || !checked.add(metric)) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>();
        int[] counts = nodes.stream()
                .mapToInt(node -> having(metric, node).size())
                .sorted()
                .toArray();
        for (String node : nodes) {
            List<String> having = having(metric, node);
            List<String> silent = of(node).keySet().stream()
                    .filter(device -> !of(node).containsEntry(device, metric))
                    .filter(device -> having.stream().anyMatch(other -> isLike(node, device, other)))
                    .toList();
            silent.forEach(device -> findings.add(
                    Finding.error(ThresholdGate.MISSING, metric + " is gated, but was not measured on " + device)
                            .on(node)
                            .labelled(Map.of(Measurement.DEVICE, device))));
            int usual = counts[counts.length / 2];
            if (silent.isEmpty() && !having.isEmpty() && having.size() < usual) {
                findings.add(Finding.error(
                                ThresholdGate.MISSING,
                                metric + " is gated, but was measured on " + having.size() + " devices, and on " + usual
                                        + " of other nodes")
                        .on(node)
                        .againstPeers());
            }
        }
        return findings;
    }

    private List<String> having(String metric, String node) {
        return of(node).keySet().stream()
                .filter(device -> of(node).containsEntry(device, metric))
                .toList();
    }

    /** A job may measure NICs and processors beside its GPUs. Those have names of another form, or metrics of their own. */
    private boolean isLike(String node, String device, String other) {
        return stem(device).equals(stem(other)) && of(node).get(other).containsAll(of(node).get(device));
    }

    private static String stem(String device) {
        return device.replaceAll("[0-9][0-9a-f]*", "#");
    }

    private SetMultimap<String, String> of(String node) {
        return byNode.computeIfAbsent(node, unused -> LinkedHashMultimap.create());
    }
}
