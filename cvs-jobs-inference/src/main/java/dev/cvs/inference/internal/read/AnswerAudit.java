package dev.cvs.inference.internal.read;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.cvs.Numbers;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * Holds what a client calls a success against the answers themselves and the server's counters. The engines' clients take
 * nearly any stream with HTTP 200 for one, and SGLang's credits an answer without text with all the tokens that it asked for.
 *
 * @param minTokens the fewest tokens of one answer, if the server had to generate them all
 * @param trained false for a model with random weights, whose text means nothing
 * @param warmUpTokens what the server generated beside the measured answers
 */
public record AnswerAudit(OptionalInt minTokens, boolean trained, int warmUpTokens) {
    public static final String EMPTY = "empty-answers";
    public static final String JUNK = "junk-answers";

    /** So few answers can all be alike by chance. */
    private static final int MIN_ALIKE = 4;

    private static final double MAX_TOKEN_ZERO_SHARE = 0.05;

    /** Tokenising the text again gives within 1% of the count in published runs; special tokens can make it less. */
    private static final double DOUBTFUL_TEXT_SHARE = 0.8;

    private static final double MIN_TEXT_SHARE = 0.6;

    /**
     * A request that its client took for a success.
     *
     * @param text the start of the answer
     * @param ttftMs 0 if no token was seen to arrive
     */
    public record Entry(String text, long tokens, double ttftMs) {}

    /** Takes the requests that did not really complete out of the client's figures, and returns how many are left. */
    long discount(BenchmarkFigures figures, long completed, OptionalDouble sent) {
        List<Entry> claimed = figures.answers();
        boolean counted = figures.get(BenchmarkFigures.SERVER_TOKENS).isPresent();
        double missing = figures.get(InferenceMetrics.OUTPUT_TOKENS).orElse(0)
                + warmUpTokens
                - figures.get(BenchmarkFigures.SERVER_TOKENS).orElse(0);
        List<Entry> whole = claimed.stream()
                .filter(answer ->
                        answer.tokens() > 0 && answer.tokens() >= minTokens.orElse(0) * RequestGate.MIN_OUTPUT_SHARE)
                // An answer of special tokens has no text either, but then the server has counted them.
                .filter(answer -> answer.ttftMs() > 0
                        || (counted ? 2 * missing < answer.tokens() : answer.tokens() < AnswerText.MIN_TOKENS))
                .toList();
        long left = claimed.isEmpty() ? completed : Math.min(completed, whole.size());
        if (left < completed) {
            figures.addErrors(Collections.nCopies((int) (completed - left), "the answer was empty or cut off"));
            scale(
                    figures,
                    (double) tokens(whole) / Math.max(1, tokens(claimed)),
                    InferenceMetrics.OUTPUT_TOKENS,
                    InferenceMetrics.OUTPUT_THROUGHPUT);
        }
        figures.answers(whole);
        if (claimed.stream().anyMatch(answer -> answer.ttftMs() == 0)) {
            figures.restateLatency(
                    "ttft", whole.stream().mapToDouble(Entry::ttftMs).filter(time -> time > 0));
        }
        double all =
                sent.orElse(completed + figures.get(InferenceMetrics.FAILED).orElse(0));
        long lost = (long) Math.min(
                (double) left, figures.get(BenchmarkFigures.SERVER_FAILURES).orElse(0) - Math.max(0, all - left));
        if (lost > 0) {
            figures.addErrors(Collections.nCopies((int) lost, "the server counted it as aborted or failed"));
            left -= lost;
        }
        if (left < completed) {
            figures.put(
                    InferenceMetrics.FAILED,
                    figures.get(InferenceMetrics.FAILED).orElse(0) + completed - left);
            scale(
                    figures,
                    (double) left / completed,
                    InferenceMetrics.INPUT_TOKENS,
                    InferenceMetrics.REQUEST_THROUGHPUT,
                    InferenceMetrics.GOODPUT);
            figures.put(InferenceMetrics.COMPLETED, (double) left);
            figures.remove(InferenceMetrics.TOTAL_THROUGHPUT);
        }
        return left;
    }

    /** What the text of the completed answers says against the server. */
    Optional<Finding> judge(BenchmarkFigures figures, long completed) {
        List<Entry> answers = figures.answers();
        if (answers.isEmpty()) {
            return withoutDetails(figures, completed);
        }
        return trained ? empty(answers).or(() -> junk(answers)) : Optional.empty();
    }

    /** Some models follow an early end with nothing but special tokens, so a few such answers are no fault. */
    private Optional<Finding> empty(List<Entry> answers) {
        List<Entry> blank =
                answers.stream().filter(answer -> answer.text().isEmpty()).toList();
        long lengthy = blank.stream()
                .filter(answer -> answer.tokens() >= AnswerText.MIN_TOKENS)
                .count();
        // A reasoning parser swallows the first few tokens of every answer.
        boolean swallowed = minTokens.isPresent() && blank.stream().allMatch(answer -> answer.ttftMs() > 0);
        boolean all = blank.size() == answers.size() && answers.size() >= MIN_ALIKE && !swallowed;
        return all || 2 * lengthy >= answers.size()
                ? Optional.of(Finding.fail(EMPTY, blank.size() + " of " + answers.size() + " answers held no text"))
                : Optional.empty();
    }

    /** A random prompt can set a healthy model repeating a dot or a digit, but not the same sign for every prompt. */
    private static Optional<Finding> junk(List<Entry> answers) {
        Map<String, Long> repeats = answers.stream()
                .flatMap(answer -> AnswerText.repeated(answer.text()).stream())
                .collect(groupingBy(unit -> unit, TreeMap::new, counting()));
        int all = answers.size();
        return repeats.entrySet().stream()
                .filter(unit -> AnswerText.isTokenZero(unit.getKey())
                        ? unit.getValue() == all || unit.getValue() > Math.max(1, MAX_TOKEN_ZERO_SHARE * all)
                        : unit.getValue() == all
                                && all >= MIN_ALIKE
                                && !Character.isLetterOrDigit(unit.getKey().codePointAt(0)))
                .findFirst()
                .map(unit -> Finding.fail(
                        JUNK, unit.getValue() + " of " + all + " answers held nothing but '" + unit.getKey() + "'"));
    }

    /** SGLang's summary has the tokens that its client found in the text, and a TTFT of 0 for each answer without any. */
    private Optional<Finding> withoutDetails(BenchmarkFigures figures, long completed) {
        double claimed = figures.get(InferenceMetrics.OUTPUT_TOKENS).orElse(0);
        double found = figures.get(BenchmarkFigures.RETOKENIZED).orElse(Double.NaN);
        boolean lengthy = claimed >= AnswerText.MIN_TOKENS * (double) completed && !Double.isNaN(found);
        String message = "the answers' text held " + Numbers.format(found) + " of the " + Numbers.format(claimed)
                + " tokens that the client reports";
        if (found == 0
                || (lengthy && figures.get("median_ttft_ms").orElse(1) == 0)
                || (lengthy && trained && found < MIN_TEXT_SHARE * claimed)) {
            return Optional.of(Finding.fail(EMPTY, message));
        }
        return lengthy && trained && found < DOUBTFUL_TEXT_SHARE * claimed
                ? Optional.of(Finding.error(EMPTY, message + "; only --output-details shows whether some were empty"))
                : Optional.empty();
    }

    private static long tokens(List<Entry> answers) {
        return answers.stream().mapToLong(Entry::tokens).sum();
    }

    private static void scale(BenchmarkFigures figures, double factor, Metric... metrics) {
        for (Metric metric : metrics) {
            figures.get(metric)
                    .ifPresent(value ->
                            figures.put(metric, metric.unit().isEmpty() ? Math.rint(value * factor) : value * factor));
        }
    }
}
