package dev.cvs.inference.internal.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads one record of {@code vllm bench serve --save-result} or {@code sglang.bench_serving --output-file}. */
public final class ResultJsonReader {
    private static final ImmutableMap<String, String> RENAMED = ImmutableMap.of(
            "request_goodput:", Metrics.GOODPUT.name(), "total_throughput", Metrics.TOTAL_THROUGHPUT.name());

    private static final ImmutableMap<String, String> LABELS = ImmutableMap.of(
            "random_input_len", Metrics.INPUT_LEN,
            "random_output_len", Metrics.OUTPUT_LEN,
            "max_concurrency", Metrics.CONCURRENCY,
            "request_rate", Metrics.REQUEST_RATE);

    private static final Pattern FIGURE = Pattern.compile(
            "\\w[\\w.]*_(ttft|tpot|itl|e2el)_ms|\\w+_throughput|total_(in|out)put_tokens|request_goodput"
                    + "|completed|failed|num_prompts|duration|max_output_tokens_per_s|max_concurrent_requests");

    private ResultJsonReader() {}

    static boolean recognizes(JsonRecords.Item item) {
        return item.json().has("completed") || item.json().has("output_throughput");
    }

    public static Figures read(JsonRecords.Item item) {
        Figures figures = new Figures();
        JsonNode json = item.json();
        for (Map.Entry<String, JsonNode> entry : json.properties()) {
            String name = RENAMED.getOrDefault(entry.getKey(), entry.getKey()).replace("_e2e_latency_", "_e2el_");
            if (FIGURE.matcher(name).matches() && !entry.getValue().isNull()) {
                figures.parse(name, entry.getValue().asText(), item.lines().get(entry.getKey()));
            }
        }
        // SGLang records the random lengths whichever data set it used.
        boolean random = json.path("dataset_name").asText().startsWith("random");
        LABELS.forEach((key, label) -> {
            if (random || !key.startsWith("random")) {
                figures.label(label, json.path(key).asText());
            }
        });
        errors(json.path("errors"), figures);
        if (json.path("server_info").path("version").isTextual()) {
            figures.fact("sglang", json.path("server_info").path("version").asText());
        }
        return figures;
    }

    /** A detailed result has one entry for each request that was sent, which is empty if it succeeded. */
    private static void errors(JsonNode errors, Figures figures) {
        if (errors.isArray() && !errors.isEmpty()) {
            if (figures.get(Figures.NUM_PROMPTS).isEmpty()) {
                figures.put(Figures.NUM_PROMPTS, errors.size(), null);
            }
            figures.errors(errors.valueStream()
                    .flatMap(error -> Streams.findLast(error.asText("").strip().lines()).stream())
                    .toList());
        }
    }
}
