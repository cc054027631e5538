package dev.cvs.inference.internal.load;

import dev.cvs.inference.Goodput;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Sums up a cell's answers by the definitions of {@code vllm bench serve}.
 *
 * @param inputLen the length that prompts were meant to have
 */
public record LoadStatistics(List<Double> percentiles, Optional<Goodput> goodput, int inputLen) {
    /** Wide, since a chat template adds tokens and lengths may be drawn from a range. */
    private static final double INPUT_TOLERANCE = 2;

    private static final int TEMPLATE_TOKENS = 64;

    BenchmarkFigures of(List<RequestResult> all, double seconds) {
        List<RequestResult> good =
                all.stream().filter(answer -> answer.error().isEmpty()).toList();
        long input = good.stream()
                .mapToLong(answer ->
                        answer.usage().map(RequestResult.Usage::inputTokens).orElse((long) inputLen))
                .sum();
        long output = good.stream().mapToLong(RequestResult::outputTokens).sum();
        BenchmarkFigures figures = new BenchmarkFigures();
        figures.addErrors(
                all.stream().flatMap(answer -> answer.error().stream()).toList());
        figures.answers(good.stream().map(RequestResult::entry).toList());
        figures.put(InferenceMetrics.COMPLETED, good.size());
        figures.put(InferenceMetrics.FAILED, all.size() - good.size());
        figures.put(InferenceMetrics.DURATION, seconds);
        figures.put(InferenceMetrics.INPUT_TOKENS, (double) input);
        figures.put(InferenceMetrics.OUTPUT_TOKENS, (double) output);
        figures.put(InferenceMetrics.REQUEST_THROUGHPUT, good.size() / seconds);
        figures.put(InferenceMetrics.OUTPUT_THROUGHPUT, output / seconds);
        figures.put(InferenceMetrics.TOTAL_THROUGHPUT, (input + output) / seconds);
        goodput.ifPresent(limits -> figures.put(
                InferenceMetrics.GOODPUT,
                good.stream().filter(answer -> meets(answer, limits)).count() / seconds));
        figures.putLatency("ttft", good.stream().mapToDouble(RequestResult::ttftMs), percentiles);
        figures.putLatency("tpot", good.stream().flatMapToDouble(answer -> answer.tpotMs().stream()), percentiles);
        figures.putLatency("itl", good.stream().flatMapToDouble(RequestResult::itlsMs), percentiles);
        figures.putLatency("e2el", good.stream().mapToDouble(RequestResult::e2elMs), percentiles);
        doubts(good, input).forEach(figures::add);
        return figures;
    }

    private static boolean meets(RequestResult answer, Goodput limits) {
        return answer.ttftMs() <= limits.ttftMs().orElse(Double.MAX_VALUE)
                && answer.tpotMs().orElse(0) <= limits.tpotMs().orElse(Double.MAX_VALUE)
                && answer.e2elMs() <= limits.e2elMs().orElse(Double.MAX_VALUE);
    }

    private List<Finding> doubts(List<RequestResult> good, long input) {
        List<Finding> doubts = new ArrayList<>();
        if (good.stream().anyMatch(answer -> answer.usage().isEmpty())) {
            doubts.add(Finding.warning("no-usage", "the server did not count tokens, so each chunk was taken for one"));
        }
        double each = (double) input / good.size();
        if (each > inputLen * INPUT_TOLERANCE + TEMPLATE_TOKENS || each < inputLen / INPUT_TOLERANCE) {
            doubts.add(Finding.warning(
                    "input-length",
                    "prompts had " + Math.round(each) + " tokens on average, not " + inputLen
                            + "; set vocab_size for exact lengths"));
        }
        long cached = good.stream()
                .flatMap(answer -> answer.usage().stream())
                .mapToLong(RequestResult.Usage::cachedTokens)
                .sum();
        if (cached > input / 2 && cached > (long) TEMPLATE_TOKENS * good.size()) {
            doubts.add(Finding.warning(
                    "cached-prompts",
                    "the server had " + 100 * cached / Math.max(1, input)
                            + "% of the prompts in its cache; change seed"));
        }
        return doubts;
    }
}
