package dev.cvs.inference.internal.read;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import dev.cvs.Numbers;
import dev.cvs.inference.internal.config.InferenceMetrics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The samples of a Prometheus text page, such as a server's {@code /metrics}. */
public final class MetricsPage {
    private static final Pattern SAMPLE =
            Pattern.compile("\\h*([A-Za-z_:][\\w:]*+)(\\{.*})?\\h+(\\S+)(?:\\h+-?\\d+)?\\h*");
    private static final Pattern BOUND = Pattern.compile("[{,]\\h*le=\"([^\"]+)\"");

    /** A family, narrowed to the series whose labels contain some text. */
    private record Source(String family, String labels) {}

    private record Series(String name, String labels) {}

    private static final ImmutableMap<Source, String> TIMES = ImmutableMap.of(
            new Source("vllm:request_queue_time_seconds", ""), "queue_time",
            new Source("vllm:request_prefill_time_seconds", ""), "prefill_time",
            new Source("sglang:queue_time_seconds", ""), "queue_time",
            new Source("sglang:per_stage_req_latency_seconds", "stage=\"prefill_forward\""), "prefill_time");

    private final Map<Series, Double> samples = new HashMap<>();

    /** Several servers' pages read as one. */
    public static MetricsPage of(List<String> pages) {
        MetricsPage scrape = new MetricsPage();
        pages.forEach(page -> page.lines().forEach(scrape::accept));
        return scrape;
    }

    void accept(String line) {
        Matcher sample = SAMPLE.matcher(line);
        if (sample.matches()) {
            Series series = new Series(
                    sample.group(1).replaceFirst("^(vllm|sglang)_", "$1:"), Strings.nullToEmpty(sample.group(2)));
            Numbers.parse(sample.group(3)).ifPresent(value -> samples.merge(series, value, Double::sum));
        }
    }

    int size() {
        return samples.size();
    }

    /** The sum of a metric's series, across all labels. */
    OptionalDouble sum(String name) {
        return sum(name, "");
    }

    OptionalDouble sum(String name, String labels) {
        return select(name, labels).mapToDouble(Map.Entry::getValue).reduce(Double::sum);
    }

    /** What happened since an earlier page; nothing if a counter was reset in between. */
    public Optional<MetricsPage> since(MetricsPage earlier) {
        MetricsPage growth = new MetricsPage();
        growth.samples.putAll(samples);
        earlier.samples.forEach((series, value) -> growth.samples.merge(series, -value, Double::sum));
        boolean reset = Stream.concat(
                        TIMES.keySet().stream()
                                .flatMap(source -> growth.select(source.family() + "_bucket", source.labels())),
                        Stream.of("vllm", "sglang")
                                .flatMap(engine -> growth.select(engine + ":generation_tokens_total", "")))
                .anyMatch(counter -> counter.getValue() < 0);
        return reset ? Optional.empty() : Optional.of(growth);
    }

    /** Adds queue and prefill time, of those that were observed. */
    public void addTimes(BenchmarkFigures figures) {
        TIMES.forEach((source, time) -> {
            NavigableMap<Double, Double> buckets = buckets(source);
            double count = buckets.getOrDefault(Double.POSITIVE_INFINITY, 0.0);
            OptionalDouble seconds = sum(source.family() + "_sum", source.labels());
            if (count > 0 && seconds.isPresent()) {
                double mean = seconds.getAsDouble() / count;
                figures.put(InferenceMetrics.latency("mean", time), 1000 * mean);
                figures.put(InferenceMetrics.latency("p50", time), 1000 * quantile(buckets, 0.5, count, mean));
                figures.put(InferenceMetrics.latency("p95", time), 1000 * quantile(buckets, 0.95, count, mean));
            }
        });
    }

    /**
     * Interpolates as Prometheus does. vLLM's first bucket is 0.3 s wide, so that alone would make a median of 150 ms
     * out of microseconds; but no quantile q can exceed mean / (1 - q).
     */
    private static double quantile(NavigableMap<Double, Double> buckets, double q, double count, double mean) {
        double bound = 0;
        double below = 0;
        for (Map.Entry<Double, Double> bucket :
                buckets.headMap(Double.POSITIVE_INFINITY).entrySet()) {
            if (bucket.getValue() >= q * count) {
                bound += (bucket.getKey() - bound) * (q * count - below) / (bucket.getValue() - below);
                break;
            }
            bound = bucket.getKey();
            below = bucket.getValue();
        }
        return Math.min(bound, mean / (1 - q));
    }

    private NavigableMap<Double, Double> buckets(Source source) {
        NavigableMap<Double, Double> buckets = new TreeMap<>();
        select(source.family() + "_bucket", source.labels()).forEach(sample -> {
            Matcher bound = BOUND.matcher(sample.getKey().labels());
            if (bound.find()) {
                Numbers.parse(bound.group(1)).ifPresent(upper -> buckets.merge(upper, sample.getValue(), Double::sum));
            }
        });
        return buckets;
    }

    private Stream<Map.Entry<Series, Double>> select(String name, String labels) {
        return samples.entrySet().stream()
                .filter(sample -> sample.getKey().name().equals(name)
                        && sample.getKey().labels().contains(labels));
    }
}
