package dev.cvs.training.internal.rocm;

import dev.cvs.result.Metric;
import dev.cvs.training.internal.read.Metrics;
import dev.cvs.translate.RocmThresholds;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Our metrics for those that ROCm CVS's training thresholds name. */
final class RocmMetrics {
    static final String PREFIX = "training.";

    private static final double FROM_MILLISECONDS = 0.001;

    private RocmMetrics() {}

    static Map<String, RocmThresholds.Counterpart> counterparts() {
        Map<String, RocmThresholds.Counterpart> all = new LinkedHashMap<>();
        add(all, Metrics.TFLOPS, 1, "throughput_per_gpu", "tflops_per_sec_per_gpu");
        add(all, Metrics.TOKENS, 1, "tokens_per_gpu", "tokens_per_sec_per_gpu", "tokens_per_sec");
        add(all, Metrics.TOKENS_TOTAL, 1, "tokens_per_sec_total");
        add(all, Metrics.STEP_TIME, 1, "step_time_seconds");
        add(all, Metrics.STEP_TIME, FROM_MILLISECONDS, "elapsed_time_per_iteration", "step_time_mean_ms");
        add(all, Metrics.STEP_TIME_P50, FROM_MILLISECONDS, "step_time_p50_ms");
        add(all, Metrics.STEP_TIME_P95, FROM_MILLISECONDS, "step_time_p95_ms");
        add(all, Metrics.MEMORY_SHARE, 100, "mem_usage");
        add(all, Metrics.MEMORY_SHARE, 1, "hip_mem_usage_ratio", "rocm_mem_usage_ratio");
        add(all, Metrics.MEMORY, 1, "mem_usage_gb");
        add(all, Metrics.FINAL_LOSS, 1, "final_loss", "loss", "lm_loss");
        add(all, Metrics.GRAD_NORM, 1, "grad_norm");
        add(all, Metrics.LOSS_DECREASED, 1, "loss_decreased");
        add(all, Metrics.EVAL_LOSS, 1, "eval_loss");
        add(all, Metrics.SCALING, 1, "scaling_efficiency_pct");
        add(all, Metrics.STEPS_TO_TARGET, 1, "steps_to_target");
        add(all, Metrics.TIME_TO_TARGET, 1, "time_to_target_seconds");
        return all;
    }

    private static void add(Map<String, RocmThresholds.Counterpart> all, Metric ours, double scale, String... theirs) {
        // ROCm CVS's own files list these as info whether or not the run is set up to measure them.
        boolean certain = !Set.of(Metrics.EVAL_LOSS, Metrics.SCALING, Metrics.STEPS_TO_TARGET, Metrics.TIME_TO_TARGET)
                .contains(ours);
        for (String name : theirs) {
            all.put(PREFIX + name, new RocmThresholds.Counterpart(ours.name(), scale, certain));
        }
    }
}
