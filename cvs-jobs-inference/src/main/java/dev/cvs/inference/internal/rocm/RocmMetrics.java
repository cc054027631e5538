package dev.cvs.inference.internal.rocm;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.jobs.internal.RocmThresholds;
import dev.cvs.result.Metric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Our metrics for those that ROCm CVS's inference thresholds name. */
final class RocmMetrics {
    /** Its formula has the factor 6 of training, where a forward pass has 2. */
    private static final double FROM_THEIR_MFU = 1.0 / 3;

    private final Map<String, RocmThresholds.Counterpart> all = new LinkedHashMap<>();

    private RocmMetrics() {}

    static Map<String, RocmThresholds.Counterpart> ofVllm(List<Double> percentiles) {
        RocmMetrics metrics = new RocmMetrics();
        for (Metric metric : Iterables.concat(
                InferenceMetrics.ofClient(percentiles), InferenceMetrics.PEAKS, List.of(InferenceMetrics.GOODPUT))) {
            metrics.add("client." + metric.name(), metric);
        }
        metrics.add("client.goodput", InferenceMetrics.GOODPUT);
        metrics.add("client.per_gpu_throughput", InferenceMetrics.TOTAL_PER_GPU);
        metrics.add("client.normalized_ttft_ms_per_tok", InferenceMetrics.TTFT_PER_TOKEN);
        metrics.add("client.decode_throughput_p50", InferenceMetrics.DECODE_SPEED);
        metrics.add("gpu.peak_gpu_memory_mb", InferenceMetrics.GPU_MEMORY);
        metrics.add("gpu.model_load_memory_mb", InferenceMetrics.LOAD_MEMORY);
        metrics.add("gpu.model_load_s", InferenceMetrics.STARTUP_TIME);
        metrics.add("gpu.gpu_compute_util_pct", InferenceMetrics.GPU_ACTIVITY);
        metrics.add("gpu.gpu_bandwidth_util_pct", InferenceMetrics.MEMORY_ACTIVITY);
        for (String time : List.of("queue_time", "prefill_time")) {
            for (String statistic : List.of("p50", "p95")) {
                metrics.add("prom." + time + "_" + statistic + "_ms", InferenceMetrics.latency(statistic, time));
            }
        }
        return metrics.all;
    }

    static Map<String, RocmThresholds.Counterpart> ofSglang() {
        RocmMetrics metrics = new RocmMetrics();
        InferenceMetrics.latencies(InferenceMetrics.USUAL_PERCENTILES)
                .forEach(metric -> metrics.add(metric.name().replace("_e2el_", "_e2e_latency_"), metric));
        metrics.add("successful_requests", InferenceMetrics.COMPLETED);
        metrics.add("benchmark_duration", InferenceMetrics.DURATION);
        metrics.add("total_input_tokens", InferenceMetrics.INPUT_TOKENS);
        metrics.add("total_generated_tokens", InferenceMetrics.OUTPUT_TOKENS);
        metrics.add("request_throughput_per_sec", InferenceMetrics.REQUEST_THROUGHPUT);
        metrics.add("output_throughput_per_sec", InferenceMetrics.OUTPUT_THROUGHPUT);
        metrics.add("output_throughput_per_gpu_per_sec", InferenceMetrics.OUTPUT_PER_GPU);
        // Here it is a ratio, and not the requests per second that it is for vLLM.
        metrics.add("goodput", InferenceMetrics.SUCCESS_RATE);
        metrics.all.put("mfu", new RocmThresholds.Counterpart(InferenceMetrics.MFU.name(), FROM_THEIR_MFU, true));
        return metrics.all;
    }

    /** A score of lm-eval, whose measure and filter stand on either side of the separator. */
    static RocmThresholds.Counterpart score(String evaluation, Optional<String> task, String key, String separator) {
        List<String> parts = Splitter.on(separator).limit(2).splitToList(key);
        Map<String, String> where = new LinkedHashMap<>(Map.of(InferenceMetrics.EVAL, evaluation));
        task.ifPresent(name -> where.put("task", name));
        where.put("measure", parts.get(0).replaceFirst("_stderr$", ""));
        where.put("filter", parts.size() > 1 ? parts.get(1) : "none");
        Metric metric = parts.get(0).endsWith("_stderr") ? InferenceMetrics.ACCURACY_STDERR : InferenceMetrics.ACCURACY;
        return new RocmThresholds.Counterpart(metric.name(), 1, true, where);
    }

    private void add(String theirs, Metric ours) {
        all.put(theirs, new RocmThresholds.Counterpart(ours.name(), 1, true));
    }
}
