package dev.cvs.inference.internal.serve;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** The highest loads of one server's sweep that meet {@code latency_limits}. */
final class SustainedLoads {
    private final Map<String, Double> limits;
    private final Outcome.Builder outcome = Outcome.builder();

    private SustainedLoads(Map<String, Double> limits) {
        this.limits = limits;
    }

    static Outcome of(Map<String, Double> limits, List<ServingResults.TaskResult> taskResults) {
        SustainedLoads capacity = new SustainedLoads(limits);
        if (!limits.isEmpty()) {
            taskResults.stream()
                    .filter(result -> result.task() instanceof SweepPoint)
                    .collect(groupingBy(SustainedLoads::otherLabels, LinkedHashMap::new, toList()))
                    .forEach(capacity::addBest);
        }
        return capacity.outcome.build();
    }

    /** The cells of a series differ in nothing but their load. */
    private void addBest(Map<String, String> labels, List<ServingResults.TaskResult> series) {
        boolean byConcurrency =
                ((SweepPoint) series.get(0).task()).concurrency().isPresent();
        List<ServingResults.TaskResult> sound =
                series.stream().filter(ServingResults.TaskResult::passed).toList();
        List<ServingResults.TaskResult> good =
                sound.stream().filter(this::meetsLimits).toList();
        double best = good.stream()
                .map(result -> (SweepPoint) result.task())
                .mapToDouble(cell -> byConcurrency
                        ? cell.concurrency().orElse(0)
                        : cell.rate().orElse(0))
                .max()
                .orElse(0);
        Map<String, String> shown = ImmutableMap.copyOf(Maps.filterValues(labels, value -> !value.isEmpty()));
        outcome.addMeasurements((byConcurrency ? InferenceMetrics.BEST_CONCURRENCY : InferenceMetrics.BEST_RATE)
                .measured(best)
                .labelled(shown));
        // A cell that failed has a finding of its own, and says nothing of the limits.
        if (good.isEmpty() && !sound.isEmpty()) {
            outcome.addFindings(
                    Finding.fail("latency-limits", "no cell met latency_limits").labelled(shown));
        }
    }

    private boolean meetsLimits(ServingResults.TaskResult result) {
        boolean meets = true;
        for (Map.Entry<String, Double> limit : limits.entrySet()) {
            OptionalDouble value = result.valueOf(limit.getKey());
            if (value.isEmpty()) {
                outcome.addFindings(
                        Finding.error("missing-metric", limit.getKey() + " is in latency_limits, but was not measured")
                                .labelled(result.task().labels()));
            }
            meets &= value.orElse(Double.NaN) <= limit.getValue();
        }
        return meets;
    }

    /** The label that is swept is blanked, not removed, so that a sweep of rates stays apart from one of concurrencies. */
    private static Map<String, String> otherLabels(ServingResults.TaskResult result) {
        Map<String, String> labels = new LinkedHashMap<>(result.task().labels());
        labels.put(
                labels.containsKey(InferenceMetrics.CONCURRENCY)
                        ? InferenceMetrics.CONCURRENCY
                        : InferenceMetrics.REQUEST_RATE,
                "");
        return labels;
    }
}
