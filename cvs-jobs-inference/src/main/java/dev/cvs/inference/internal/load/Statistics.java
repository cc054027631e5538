package dev.cvs.inference.internal.load;

import dev.cvs.inference.Goodput;
import dev.cvs.inference.internal.read.Figures;
import dev.cvs.inference.internal.read.Metrics;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Sums up a cell's answers by the definitions of {@code vllm bench serve}.
 *
 * @param inputLen the length that prompts were meant to have
 */
public record Statistics(List<Double> percentiles, Optional<Goodput> goodput, int inputLen) {
    /** Wide, since a chat template adds tokens and lengths may be drawn from a range. */
    private static final double INPUT_TOLERANCE = 2;

    private static final int TEMPLATE_TOKENS = 64;

    Figures of(List<Answer> all, double seconds) {
        List<Answer> good =
                all.stream().filter(answer -> answer.error().isEmpty()).toList();
        long input = good.stream()
                .mapToLong(
                        answer -> answer.usage().map(Answer.Usage::inputTokens).orElse((long) inputLen))
                .sum();
        long output = good.stream().mapToLong(Answer::outputTokens).sum();
        Figures figures = new Figures();
        figures.addErrors(
                all.stream().flatMap(answer -> answer.error().stream()).toList());
        figures.answers(good.stream().map(Answer::entry).toList());
        figures.put(Metrics.COMPLETED, good.size());
        figures.put(Metrics.FAILED, all.size() - good.size());
        figures.put(Metrics.DURATION, seconds);
        figures.put(Metrics.INPUT_TOKENS, (double) input);
        figures.put(Metrics.OUTPUT_TOKENS, (double) output);
        figures.put(Metrics.REQUEST_THROUGHPUT, good.size() / seconds);
        figures.put(Metrics.OUTPUT_THROUGHPUT, output / seconds);
        figures.put(Metrics.TOTAL_THROUGHPUT, (input + output) / seconds);
        goodput.ifPresent(limits -> figures.put(
                Metrics.GOODPUT,
                good.stream().filter(answer -> meets(answer, limits)).count() / seconds));
        figures.putLatency("ttft", good.stream().mapToDouble(Answer::ttftMs), percentiles);
        figures.putLatency("tpot", good.stream().flatMapToDouble(answer -> answer.tpotMs().stream()), percentiles);
        figures.putLatency("itl", good.stream().flatMapToDouble(Answer::itlsMs), percentiles);
        figures.putLatency("e2el", good.stream().mapToDouble(Answer::e2elMs), percentiles);
        doubts(good, input).forEach(figures::add);
        return figures;
    }

    private static boolean meets(Answer answer, Goodput limits) {
        return answer.ttftMs() <= limits.ttftMs().orElse(Double.MAX_VALUE)
                && answer.tpotMs().orElse(0) <= limits.tpotMs().orElse(Double.MAX_VALUE)
                && answer.e2elMs() <= limits.e2elMs().orElse(Double.MAX_VALUE);
    }

    private List<Finding> doubts(List<Answer> good, long input) {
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
                .mapToLong(Answer.Usage::cachedTokens)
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
