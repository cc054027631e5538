package dev.cvs.inference.internal.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.cvs.inference.internal.config.InferenceMetrics;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads one record of {@code vllm bench serve --save-result} or of SGLang's client with {@code --output-file}. */
public final class ResultJsonReader {
    private static final ImmutableMap<String, String> RENAMED = ImmutableMap.of(
            "request_goodput:",
            InferenceMetrics.GOODPUT.name(),
            "total_throughput",
            InferenceMetrics.TOTAL_THROUGHPUT.name());

    private static final ImmutableMap<String, String> LABELS = ImmutableMap.of(
            "random_input_len", InferenceMetrics.INPUT_LEN,
            "random_output_len", InferenceMetrics.OUTPUT_LEN,
            "max_concurrency", InferenceMetrics.CONCURRENCY,
            "request_rate", InferenceMetrics.REQUEST_RATE);

    private static final Pattern FIGURE = Pattern.compile(
            "\\w[\\w.]*_(ttft|tpot|itl|e2el)_ms|\\w+_throughput|total_(in|out)put_tokens(_retokenized)?|request_goodput"
                    + "|completed|failed|num_prompts|duration|max_output_tokens_per_s|max_concurrent_requests");

    private ResultJsonReader() {}

    static boolean recognizes(JsonRecords.Item item) {
        return item.json().has("completed") || item.json().has("output_throughput");
    }

    public static BenchmarkFigures read(JsonRecords.Item item) {
        BenchmarkFigures figures = new BenchmarkFigures();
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
        answers(json, figures);
        if (json.path("server_info").path("version").isTextual()) {
            figures.fact("sglang", json.path("server_info").path("version").asText());
        }
        return figures;
    }

    /** Whether SGLang says that its model had random weights. */
    static boolean dummyWeights(JsonRecords.Item item) {
        return item.json().path("server_info").findValuesAsText("load_format").contains("dummy");
    }

    private static void answers(JsonNode json, BenchmarkFigures figures) {
        JsonNode texts = json.path("generated_texts");
        JsonNode lengths = json.path("output_lens");
        if (texts.size() == lengths.size()) {
            figures.answers(IntStream.range(0, texts.size())
                    .filter(index -> json.path("errors").path(index).asText("").isEmpty())
                    .mapToObj(index -> new AnswerAudit.Entry(
                            AnswerText.start(texts.path(index).asText("")),
                            lengths.path(index).asLong(),
                            1000 * json.path("ttfts").path(index).asDouble(Double.MIN_VALUE)))
                    .toList());
        }
    }

    /** A detailed result has one entry for each request that was sent, which is empty if it succeeded. */
    private static void errors(JsonNode errors, BenchmarkFigures figures) {
        if (errors.isArray() && !errors.isEmpty()) {
            if (figures.get(BenchmarkFigures.NUM_PROMPTS).isEmpty()) {
                figures.put(BenchmarkFigures.NUM_PROMPTS, errors.size(), null);
            }
            figures.addErrors(Streams.stream(errors)
                    .flatMap(error -> Streams.findLast(error.asText("").strip().lines()).stream())
                    .toList());
        }
    }
}
