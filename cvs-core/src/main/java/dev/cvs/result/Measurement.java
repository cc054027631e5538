package dev.cvs.result;

import com.google.common.collect.ImmutableMap;
import dev.cvs.log.LogLine;
import java.util.Map;
import java.util.Optional;

/**
 * One measured value. Start from {@link Metric#measured}.
 *
 * @param metric the name of a declared {@link Metric}
 * @param value a value that is not finite fails the job
 * @param unit the metric's unit
 * @param node the node it describes; empty if it describes the job's nodes together
 * @param labels what sets it apart from the metric's other values
 * @param evidence the line it was read from
 */
public record Measurement(
        String metric,
        double value,
        String unit,
        Optional<String> node,
        Map<String, String> labels,
        Optional<LogLine> evidence) {
    /** The label that names a GPU or NIC within a node. {@code outlier} compares devices with each other. */
    public static final String DEVICE = "device";

    public Measurement {
        labels = ImmutableMap.copyOf(labels);
    }

    /** The same value, attributed to a node. */
    public Measurement on(String node) {
        return new Measurement(metric, value, unit, Optional.of(node), labels, evidence);
    }

    /** The same value with more labels. */
    public Measurement labelled(Map<String, String> more) {
        return new Measurement(metric, value, unit, node, Labels.merge(labels, more), evidence);
    }

    /** The same value with the line that shows it. */
    public Measurement shownBy(LogLine line) {
        return new Measurement(metric, value, unit, node, labels, Optional.of(Labels.excerpt(line)));
    }
}
