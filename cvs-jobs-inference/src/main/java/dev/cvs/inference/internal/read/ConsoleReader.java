package dev.cvs.inference.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.cvs.Numbers;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the summaries that both benchmark clients print, whatever stands before each line. */
final class ConsoleReader {
    private static final ImmutableMap<String, Metric> FIGURES = ImmutableMap.<String, Metric>builder()
            .put("successful requests", InferenceMetrics.COMPLETED)
            .put("failed requests", InferenceMetrics.FAILED)
            .put("benchmark duration (s)", InferenceMetrics.DURATION)
            .put("total input tokens", InferenceMetrics.INPUT_TOKENS)
            .put("total generated tokens", InferenceMetrics.OUTPUT_TOKENS)
            .put("total generated tokens (retokenized)", Metric.neutral(BenchmarkFigures.RETOKENIZED, ""))
            .put("request throughput (req/s)", InferenceMetrics.REQUEST_THROUGHPUT)
            .put("request goodput (req/s)", InferenceMetrics.GOODPUT)
            .put("output token throughput (tok/s)", InferenceMetrics.OUTPUT_THROUGHPUT)
            .put("total token throughput (tok/s)", InferenceMetrics.TOTAL_THROUGHPUT)
            .put("peak output token throughput (tok/s)", InferenceMetrics.PEAK_THROUGHPUT)
            .put("peak concurrent requests", InferenceMetrics.PEAK_REQUESTS)
            .buildOrThrow();

    /** Each label starts with a capital, which keeps "Peak output token..." from reading as "Output token...". */
    private static final Pattern FIGURE = Pattern.compile("(?=[A-Z])(?i:("
            + FIGURES.keySet().stream().map(Pattern::quote).collect(joining("|")) + ")):\\h*(.*?)\\h*$");

    private static final Pattern LATENCY = Pattern.compile(
            "\\b(Mean|Median|Std|P\\d+(?:\\.\\d+)?) (TTFT|TPOT|ITL|E2EL|E2E Latency) \\(ms\\):\\h*(.*?)\\h*$");
    private static final Pattern SETTING = Pattern.compile(
            "(Max(?:imum)? request concurrency|Traffic request rate|Request rate configured \\(RPS\\)|#Input tokens):\\h*(\\S+)");
    private static final Pattern ARGUMENT = Pattern.compile("[( ](\\w+)='?([\\w.-]+)'?(?=[,)])");
    private static final Pattern CLOSING = Pattern.compile("(^|[^=\\w])={30,}\\h*$");

    /** What a run prints, in order. Any may be missing, but one that does not follow the last belongs to another run. */
    private static final ImmutableList<String> MILESTONES = ImmutableList.of(
            "benchmark_args=Namespace(",
            "Namespace(",
            "Starting initial single prompt test run",
            "Starting warmup with",
            "Starting main benchmark run",
            "= Serving Benchmark Result =",
            "Successful requests:");

    private static final int SUMMARY = MILESTONES.size() - 2;

    private final List<BenchmarkFigures> runs = new ArrayList<>();
    private BenchmarkFigures next = new BenchmarkFigures();
    private @Nullable LogLine begun;
    private int reached = -1;

    void accept(LogLine line) {
        String text = line.text();
        int milestone = Iterables.indexOf(MILESTONES, text::contains);
        boolean namespace = text.contains("Namespace(");
        // A server prints its arguments in the same way.
        if (milestone >= 0 && (!namespace || text.contains("num_prompts="))) {
            if (milestone <= reached) {
                abandon();
            }
            reached = milestone;
            begun = line;
            if (namespace) {
                arguments(line);
            }
        }
        if (reached >= SUMMARY && CLOSING.matcher(text).find()) {
            runs.add(next);
            reset();
        } else if (text.indexOf(':') >= 0) {
            setting(line);
            figure(line);
        }
    }

    /** Every run that was begun. One without its whole summary has no figures, and a finding that says so. */
    List<BenchmarkFigures> finish() {
        if (begun != null) {
            abandon();
        }
        return List.copyOf(runs);
    }

    private void abandon() {
        BenchmarkFigures lost = new BenchmarkFigures();
        lost.add(Finding.error(
                        "incomplete",
                        reached >= SUMMARY ? "the summary is cut short" : "a benchmark began, but printed no summary")
                .shownBy(begun));
        runs.add(lost);
        reset();
    }

    private void reset() {
        next = new BenchmarkFigures();
        begun = null;
        reached = -1;
    }

    private void arguments(LogLine line) {
        Map<String, String> given = new HashMap<>();
        ARGUMENT.matcher(line.text()).results().forEach(found -> given.putIfAbsent(found.group(1), found.group(2)));
        String dataset = given.getOrDefault("dataset_name", "");
        if (dataset.startsWith("random")) {
            next.label(InferenceMetrics.INPUT_LEN, given.getOrDefault("random_input_len", ""));
            next.label(InferenceMetrics.OUTPUT_LEN, given.getOrDefault("random_output_len", ""));
        }
        // SGLang's shared-prefix data set has a size of its own.
        List<String> factors = dataset.equals("generated-shared-prefix")
                ? List.of("gsp_num_groups", "gsp_prompts_per_group")
                : List.of(BenchmarkFigures.NUM_PROMPTS);
        double requests = factors.stream()
                .mapToDouble(key -> Numbers.parse(given.getOrDefault(key, "")).orElse(Double.NaN))
                .reduce(1, (product, factor) -> product * factor);
        if (Double.isFinite(requests)) {
            next.put(BenchmarkFigures.NUM_PROMPTS, requests, line);
        }
    }

    private void setting(LogLine line) {
        Matcher setting = SETTING.matcher(line.text());
        if (!setting.find()) {
            return;
        }
        if (setting.group(1).startsWith("#")) {
            next.parse(BenchmarkFigures.PLANNED_INPUT_TOKENS, setting.group(2), line);
        } else {
            next.label(
                    setting.group(1).startsWith("Max") ? InferenceMetrics.CONCURRENCY : InferenceMetrics.REQUEST_RATE,
                    setting.group(2));
        }
    }

    private void figure(LogLine line) {
        if (reached < SUMMARY) {
            return;
        }
        Matcher figure = FIGURE.matcher(line.text());
        Matcher latency = LATENCY.matcher(line.text());
        if (figure.find()) {
            take(requireNonNull(FIGURES.get(Ascii.toLowerCase(figure.group(1)))), figure.group(2), line);
        } else if (latency.find()) {
            String statistic = Ascii.toLowerCase(latency.group(1)).replaceFirst("\\.0+$", "");
            String time = Ascii.toLowerCase(latency.group(2)).replace("e2e latency", "e2el");
            take(InferenceMetrics.latency(statistic, time), latency.group(3), line);
        }
    }

    private void take(Metric metric, String text, LogLine line) {
        if (next.get(metric).isPresent()) {
            next.add(
                    Finding.error(RequestGate.UNREADABLE, metric.name() + " is given twice, so two summaries are mixed")
                            .shownBy(line));
        } else {
            next.parse(metric.name(), text, line);
        }
    }
}
