package dev.cvs.inference.internal.config;

import com.google.common.collect.ImmutableList;
import dev.cvs.Numbers;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The metrics of all inference job types. Where vLLM has a name for one, that is its name. */
public final class InferenceMetrics {
    public static final String INPUT_LEN = "input_len";
    public static final String OUTPUT_LEN = "output_len";
    public static final String CONCURRENCY = "concurrency";
    public static final String REQUEST_RATE = "request_rate";
    /** The nodes of a server, where a job has several servers that each span nodes. */
    public static final String SERVER = "server";
    /** The number of a record, where a saved file has several. */
    public static final String RUN = "run";

    public static final String EVAL = "eval";

    public static final Metric OUTPUT_THROUGHPUT = higher("output_throughput", "tokens/s");
    public static final Metric TOTAL_THROUGHPUT = higher("total_token_throughput", "tokens/s");
    public static final Metric REQUEST_THROUGHPUT = higher("request_throughput", "requests/s");
    public static final Metric GOODPUT = higher("request_goodput", "requests/s");
    public static final Metric COMPLETED = neutral("completed", "");
    public static final Metric FAILED = lower("failed", "");
    public static final Metric SUCCESS_RATE = higher("success_rate", "");
    public static final Metric DURATION = lower("duration", "s");
    public static final Metric INPUT_TOKENS = neutral("total_input_tokens", "");
    public static final Metric OUTPUT_TOKENS = neutral("total_output_tokens", "");
    public static final Metric PEAK_THROUGHPUT = higher("max_output_tokens_per_s", "tokens/s");
    public static final Metric PEAK_REQUESTS = neutral("max_concurrent_requests", "");
    public static final Metric OUTPUT_PER_GPU = higher("output_throughput_per_gpu", "tokens/s");
    public static final Metric TOTAL_PER_GPU = higher("total_token_throughput_per_gpu", "tokens/s");
    public static final Metric MFU = higher("mfu", "");
    public static final Metric TTFT_PER_TOKEN = lower("ttft_per_input_token_ms", "ms");
    public static final Metric DECODE_RATIO = lower("decode_latency_ratio", "");
    public static final Metric DECODE_SPEED = higher("median_decode_throughput", "tokens/s");
    public static final Metric STARTUP_TIME = lower("startup_time", "s");
    public static final Metric CLIENT_LAG = lower("client_lag_ms", "ms");
    public static final Metric CLIENT_BUSY = lower("client_busy", "%");
    public static final Metric GPU_MEMORY = lower("peak_gpu_memory", "MiB");
    public static final Metric LOAD_MEMORY = lower("model_load_memory", "MiB");
    public static final Metric GPU_ACTIVITY = higher("gpu_activity", "%");
    public static final Metric MEMORY_ACTIVITY = higher("gpu_memory_activity", "%");
    public static final Metric READY = Metric.neutral("ready", "");
    public static final Metric BEST_CONCURRENCY =
            Metric.higher("max_concurrency_within_limits", "", INPUT_LEN, OUTPUT_LEN, REQUEST_RATE, SERVER);
    public static final Metric BEST_RATE =
            Metric.higher("max_request_rate_within_limits", "requests/s", INPUT_LEN, OUTPUT_LEN, SERVER);
    public static final Metric ACCURACY = Metric.higher("accuracy", "", EVAL, "task", "measure", "filter", SERVER, RUN);
    public static final Metric ACCURACY_STDERR =
            new Metric("accuracy_stderr", "", Metric.Better.NEITHER, ACCURACY.labels(), false);

    public static final ImmutableList<Double> USUAL_PERCENTILES = ImmutableList.of(50.0, 90.0, 95.0, 99.0);
    public static final ImmutableList<Metric> PER_GPU = ImmutableList.of(OUTPUT_PER_GPU, TOTAL_PER_GPU);
    public static final ImmutableList<Metric> PEAKS = ImmutableList.of(PEAK_THROUGHPUT, PEAK_REQUESTS);
    public static final ImmutableList<Metric> GPU =
            ImmutableList.of(GPU_MEMORY, LOAD_MEMORY, GPU_ACTIVITY, MEMORY_ACTIVITY);
    /** What the server's {@code /metrics} gives. */
    public static final ImmutableList<Metric> SERVER_TIMES = Stream.of("queue_time", "prefill_time")
            .flatMap(time -> Stream.of("mean", "p50", "p95").map(statistic -> latency(statistic, time)))
            .collect(ImmutableList.toImmutableList());

    /** A summary has room for only a few metrics, so these come first. */
    private static final ImmutableList<String> HEADLINES = ImmutableList.of(
            OUTPUT_THROUGHPUT.name(),
            OUTPUT_PER_GPU.name(),
            BEST_CONCURRENCY.name(),
            BEST_RATE.name(),
            ACCURACY.name(),
            COMPLETED.name(),
            FAILED.name(),
            "mean_ttft_ms",
            "p99_ttft_ms",
            "mean_tpot_ms",
            "p99_tpot_ms",
            STARTUP_TIME.name(),
            GOODPUT.name());

    private InferenceMetrics() {}

    /** What every client measures, or follows from that. */
    public static List<Metric> ofClient(List<Double> percentiles) {
        return Stream.concat(
                        Stream.of(
                                OUTPUT_THROUGHPUT,
                                TOTAL_THROUGHPUT,
                                REQUEST_THROUGHPUT,
                                COMPLETED,
                                FAILED,
                                SUCCESS_RATE,
                                DURATION,
                                INPUT_TOKENS,
                                OUTPUT_TOKENS,
                                TTFT_PER_TOKEN,
                                DECODE_SPEED),
                        Stream.concat(
                                latencies(percentiles).stream(),
                                Stream.of(DECODE_RATIO).filter(unused -> percentiles.contains(99.0))))
                .toList();
    }

    public static List<Metric> latencies(List<Double> percentiles) {
        return Stream.of("ttft", "tpot", "itl", "e2el")
                .flatMap(time -> Stream.concat(
                                Stream.of("mean", "median", "std"),
                                percentiles.stream().map(InferenceMetrics::percentile))
                        .map(statistic -> latency(statistic, time)))
                .toList();
    }

    public static Metric latency(String statistic, String time) {
        return lower(statistic + "_" + time + "_ms", "ms");
    }

    /** The statistic's name, such as {@code p99} or {@code p99.9}. */
    public static String percentile(double percentile) {
        return "p" + Numbers.format(percentile);
    }

    /** Whether each cell has a value of its own, unlike those of a whole sweep or an evaluation. */
    public static boolean isOfCell(Metric metric) {
        return metric.labels().contains(CONCURRENCY);
    }

    /** Whether it is about the tokens after an answer's first. */
    public static boolean isOfDecoding(Metric metric) {
        return metric.name().matches(".*_(tpot|itl)_ms") || metric.equals(DECODE_RATIO) || metric.equals(DECODE_SPEED);
    }

    public static List<Measurement> headlinesFirst(List<Measurement> measurements) {
        return measurements.stream()
                .sorted(Comparator.comparing(measurement -> HEADLINES.contains(measurement.metric())
                        ? HEADLINES.indexOf(measurement.metric())
                        : HEADLINES.size()))
                .toList();
    }

    private static Metric higher(String name, String unit) {
        return ofCell(name, unit, Metric.Better.HIGHER);
    }

    private static Metric lower(String name, String unit) {
        return ofCell(name, unit, Metric.Better.LOWER);
    }

    private static Metric neutral(String name, String unit) {
        return ofCell(name, unit, Metric.Better.NEITHER);
    }

    private static Metric ofCell(String name, String unit, Metric.Better better) {
        return new Metric(
                name, unit, better, List.of(INPUT_LEN, OUTPUT_LEN, CONCURRENCY, REQUEST_RATE, SERVER, RUN), false);
    }
}
