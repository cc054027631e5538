package dev.cvs.inference.internal.serve;

import com.google.common.collect.Collections2;
import com.google.common.collect.Maps;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.inference.internal.read.EvaluationScores;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds what the job's thresholds leave unjudged. The engine holds the values that exist to a gate, and cannot know that
 * one cell or server of several gave none.
 */
final class GateCoverage {
    private final List<Threshold> thresholds;
    private final List<Measurement> measurements;
    private final List<Threshold> applied;

    /** The measurements are those of the whole job. */
    GateCoverage(List<Threshold> thresholds, List<Measurement> measurements) {
        this.thresholds = thresholds;
        this.measurements = measurements;
        // A gate that meets no value at all is the engine's to report.
        applied = thresholds.stream()
                .filter(gate -> measurements.stream().anyMatch(gate::appliesTo))
                .toList();
    }

    /** An {@code ERROR} for each gated metric that a cell should have given and did not. */
    List<Finding> gaps(ServingResults.TaskResult result, Map<String, String> serverLabels, List<Metric> declared) {
        if (!result.passed() || !(result.task() instanceof SweepPoint cell)) {
            return List.of();
        }
        return declared.stream()
                .filter(metric ->
                        applied.stream().anyMatch(gate -> gate.metric().equals(metric.name())))
                .filter(metric ->
                        cell.yields(metric) && result.valueOf(metric.name()).isEmpty())
                .map(metric ->
                        metric.measured(Double.NaN).labelled(cell.labels()).labelled(serverLabels))
                .filter(absent -> applied.stream().anyMatch(gate -> gate.appliesTo(absent)))
                .map(absent -> Finding.error(
                                "missing-metric", absent.metric() + " is gated, but was not measured in this cell")
                        .about(absent))
                .toList();
    }

    /** A warning for each evaluation that would have passed with any score, also where the job's speed is gated. Zero does not pass. */
    List<Finding> ungatedEvaluations() {
        Map<String, Boolean> gated = new LinkedHashMap<>();
        for (Measurement value : measurements) {
            if (value.metric().equals(InferenceMetrics.ACCURACY.name())) {
                boolean limited = thresholds.stream().anyMatch(gate -> gate.bounded() && gate.appliesTo(value));
                gated.merge(value.labels().getOrDefault(InferenceMetrics.EVAL, ""), limited, Boolean::logicalOr);
            }
        }
        return Maps.filterValues(gated, limited -> !limited).keySet().stream()
                .map(name ->
                        ungated(name).about(InferenceMetrics.ACCURACY).labelled(Map.of(InferenceMetrics.EVAL, name)))
                .toList();
    }

    private Finding ungated(String evaluation) {
        return EvaluationScores.allZero(Collections2.filter(
                        measurements, value -> evaluation.equals(value.labels().get(InferenceMetrics.EVAL))))
                ? Finding.error(
                        EvaluationScores.NO_SCORE,
                        "every score of " + evaluation
                                + " is 0; if that is meant, give accuracy a threshold with min: 0")
                : Finding.warning(
                        "ungated", "no threshold limits the accuracy of " + evaluation + ", so any score passes");
    }
}
