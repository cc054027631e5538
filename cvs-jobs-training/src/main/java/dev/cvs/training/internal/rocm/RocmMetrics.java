package dev.cvs.training.internal.rocm;

import com.google.common.collect.ImmutableMap;
import dev.cvs.jobs.internal.RocmThresholds;
import dev.cvs.result.Metric;
import dev.cvs.training.internal.read.TrainingMetrics;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Our metrics for those that ROCm CVS's training thresholds name. */
final class RocmMetrics {
    static final String PREFIX = "training.";

    private static final double FROM_MILLISECONDS = 0.001;

    private RocmMetrics() {}

    static Map<String, RocmThresholds.Counterpart> counterparts(String prefix) {
        Map<String, RocmThresholds.Counterpart> all = new LinkedHashMap<>();
        add(all, TrainingMetrics.TFLOPS, 1, "throughput_per_gpu", "tflops_per_sec_per_gpu");
        add(all, TrainingMetrics.TOKENS, 1, "tokens_per_gpu", "tokens_per_sec_per_gpu", "tokens_per_sec");
        add(all, TrainingMetrics.TOKENS_TOTAL, 1, "tokens_per_sec_total");
        add(all, TrainingMetrics.STEP_TIME, 1, "step_time_seconds");
        add(all, TrainingMetrics.STEP_TIME, FROM_MILLISECONDS, "elapsed_time_per_iteration", "step_time_mean_ms");
        add(all, TrainingMetrics.STEP_TIME_P50, FROM_MILLISECONDS, "step_time_p50_ms");
        add(all, TrainingMetrics.STEP_TIME_P95, FROM_MILLISECONDS, "step_time_p95_ms");
        add(all, TrainingMetrics.MEMORY_SHARE, 100, "mem_usage");
        add(all, TrainingMetrics.MEMORY_SHARE, 1, "hip_mem_usage_ratio", "rocm_mem_usage_ratio");
        add(all, TrainingMetrics.MEMORY, 1, "mem_usage_gb");
        add(all, TrainingMetrics.FINAL_LOSS, 1, "final_loss", "loss", "lm_loss");
        add(all, TrainingMetrics.GRAD_NORM, 1, "grad_norm");
        add(all, TrainingMetrics.LOSS_DECREASED, 1, "loss_decreased");
        add(all, TrainingMetrics.EVAL_LOSS, 1, "eval_loss");
        add(all, TrainingMetrics.SCALING, 1, "scaling_efficiency_pct");
        add(all, TrainingMetrics.STEPS_TO_TARGET, 1, "steps_to_target");
        add(all, TrainingMetrics.TIME_TO_TARGET, 1, "time_to_target_seconds");
        return all.entrySet().stream()
                .collect(ImmutableMap.toImmutableMap(named -> prefix + named.getKey(), Map.Entry::getValue));
    }

    private static void add(Map<String, RocmThresholds.Counterpart> all, Metric ours, double scale, String... theirs) {
        // ROCm CVS's own files list these as info whether or not the run is set up to measure them.
        boolean certain = !Set.of(
                        TrainingMetrics.EVAL_LOSS,
                        TrainingMetrics.SCALING,
                        TrainingMetrics.STEPS_TO_TARGET,
                        TrainingMetrics.TIME_TO_TARGET)
                .contains(ours);
        for (String name : theirs) {
            all.put(name, new RocmThresholds.Counterpart(ours.name(), scale, certain));
        }
    }
}
