package dev.cvs.inference.internal.read;

import dev.cvs.Numbers;
import dev.cvs.inference.FailureLimit;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/**
 * Judges the requests of one run, and adds the figures that follow from the client's.
 *
 * @param requested how many were to be sent, if that is known apart from the client's output
 * @param maxFailed if given, failures that cannot be counted are an error
 * @param leastMeanOutput the fewest tokens that answers can have on average, if the server had to generate them all
 * @param answers what each answer is held to
 */
public record RequestGate(
        OptionalInt requested, Optional<FailureLimit> maxFailed, OptionalInt leastMeanOutput, AnswerAudit answers) {
    public static final String NONE_COMPLETED = "no-requests";
    public static final String SHORT_OUTPUT = "short-output";
    public static final String FAILED_REQUESTS = "failed-requests";
    static final String UNREADABLE = "unreadable";

    /** A refusal, as our client and the engines' word it, or a want of the client's own machine. */
    private static final Pattern NOT_THE_SERVERS = Pattern.compile(
            "^(HTTP 4\\d\\d|Bad Request|Unauthorized|Forbidden|Not Found|Unprocessable|Too Many Requests)\\b"
                    + "|Too many open files|Cannot assign requested address");

    /** A client that counts by tokenising the text again gets a few fewer than were generated. */
    public static final double MIN_OUTPUT_SHARE = 0.95;

    /** Adds its findings to the figures. */
    public void judge(BenchmarkFigures figures) {
        OptionalDouble count = figures.get(InferenceMetrics.COMPLETED);
        if (count.isEmpty()
                || !isCount(count.getAsDouble())
                || !isCount(figures.get(InferenceMetrics.FAILED).orElse(0))) {
            figures.add(Finding.error(UNREADABLE, "the result does not say how many requests completed and failed")
                    .shownBy(figures.lineOf(InferenceMetrics.COMPLETED)));
            return;
        }
        OptionalDouble sent = requested.isPresent()
                ? OptionalDouble.of(requested.getAsInt())
                : figures.get(BenchmarkFigures.NUM_PROMPTS);
        long completed = answers.discount(figures, (long) count.getAsDouble(), sent);
        countFailures(figures, completed, sent);
        if (completed == 0) {
            figures.dropLatencies("");
            figures.add(lost(figures, NONE_COMPLETED, "no request completed")
                    .shownBy(figures.lineOf(InferenceMetrics.COMPLETED)));
            return;
        }
        checkFailures(figures, completed);
        checkOutput(figures, completed);
        derive(figures);
    }

    private void countFailures(BenchmarkFigures figures, long completed, OptionalDouble sent) {
        double planned = figures.get(BenchmarkFigures.PLANNED_INPUT_TOKENS).orElse(Double.NaN);
        if (sent.isPresent()) {
            figures.put(
                    InferenceMetrics.FAILED,
                    Math.max(figures.get(InferenceMetrics.FAILED).orElse(0), sent.getAsDouble() - completed));
        } else if (figures.get(InferenceMetrics.FAILED).isEmpty()
                && planned <= figures.get(InferenceMetrics.INPUT_TOKENS).orElse(-1)) {
            figures.put(InferenceMetrics.FAILED, 0);
        }
        figures.get(InferenceMetrics.FAILED)
                .ifPresent(failed -> figures.derive(
                        InferenceMetrics.SUCCESS_RATE,
                        OptionalDouble.of((double) completed),
                        OptionalDouble.of(completed + failed)));
    }

    private void checkFailures(BenchmarkFigures figures, long completed) {
        LogLine line = Optional.ofNullable(figures.lineOf(InferenceMetrics.FAILED))
                .orElse(figures.lineOf(InferenceMetrics.COMPLETED));
        if (figures.get(InferenceMetrics.FAILED).isEmpty()) {
            figures.add(uncounted(figures).shownBy(line));
            return;
        }
        long failed = (long) figures.get(InferenceMetrics.FAILED).getAsDouble();
        String message = failed + " of " + (completed + failed) + " requests failed";
        if (!limit().allows(failed, completed + failed)) {
            figures.add(lost(figures, FAILED_REQUESTS, message + ", and max_failed is " + limit())
                    .about(InferenceMetrics.FAILED)
                    .withValue(
                            (double) failed,
                            limit().percent() ? limit().amount() * (completed + failed) / 100 : limit().amount())
                    .shownBy(line));
        } else if (failed > 0) {
            figures.add(Finding.warning(FAILED_REQUESTS, message + ", which max_failed allows" + reason(figures))
                    .shownBy(line));
        }
        if (completed > requested.orElse(Integer.MAX_VALUE)) {
            figures.add(Finding.error(
                            "other-run", completed + " requests completed, but num_prompts is " + requested.getAsInt())
                    .shownBy(line));
        }
    }

    /** Requests that were all refused, or never left the client, have not tested the server. */
    private static Finding lost(BenchmarkFigures figures, String code, String message) {
        long excused = figures.errorsLike(NOT_THE_SERVERS);
        return excused > 0 && excused >= figures.get(InferenceMetrics.FAILED).orElse(0)
                ? Finding.error(code, message + reason(figures))
                : Finding.fail(code, message + reason(figures));
    }

    private Finding uncounted(BenchmarkFigures figures) {
        OptionalDouble planned = figures.get(BenchmarkFigures.PLANNED_INPUT_TOKENS);
        OptionalDouble served = figures.get(InferenceMetrics.INPUT_TOKENS);
        if (planned.isEmpty() || served.isEmpty()) {
            String unknown =
                    "the output does not say how many requests were sent, so failures cannot be counted; set num_prompts";
            // A client that was to keep so many under way was hardly given fewer.
            boolean tooFew = figures.get(InferenceMetrics.COMPLETED).orElse(0)
                    < Double.parseDouble(figures.labels().getOrDefault(InferenceMetrics.CONCURRENCY, "0"));
            return maxFailed.isPresent() || tooFew
                    ? Finding.error("failures-unknown", unknown)
                    : Finding.warning("failures-unknown", unknown);
        }
        String message = "requests failed: only " + Numbers.format(served.getAsDouble()) + " of "
                + Numbers.format(planned.getAsDouble()) + " input tokens were served; set num_prompts to count them";
        return limit().amount() == 0 ? Finding.fail(FAILED_REQUESTS, message) : Finding.error(FAILED_REQUESTS, message);
    }

    private void checkOutput(BenchmarkFigures figures, long completed) {
        OptionalDouble tokens = figures.get(InferenceMetrics.OUTPUT_TOKENS);
        if (figures.get(InferenceMetrics.OUTPUT_THROUGHPUT).isEmpty()
                && figures.get(InferenceMetrics.REQUEST_THROUGHPUT).isEmpty()) {
            figures.add(Finding.error(UNREADABLE, "the result has no throughput"));
        } else if (tokens.isEmpty() && leastMeanOutput.isPresent()) {
            figures.add(Finding.error(UNREADABLE, "the result does not say how many tokens were generated"));
        }
        double each = tokens.orElse(Double.NaN) / completed;
        double generated = figures.get(BenchmarkFigures.SERVER_TOKENS).orElse(Double.NaN);
        if (each == 0 || each < leastMeanOutput.orElse(0) * MIN_OUTPUT_SHARE) {
            figures.add(Finding.fail(
                            SHORT_OUTPUT,
                            "answers had " + Numbers.format(each) + " tokens on average, but at least "
                                    + leastMeanOutput.orElse(1) + " were expected")
                    .withValue(each, leastMeanOutput.orElse(1))
                    .shownBy(figures.lineOf(InferenceMetrics.OUTPUT_TOKENS)));
        } else if (generated < tokens.orElse(0) * MIN_OUTPUT_SHARE) {
            figures.add(Finding.fail(
                            SHORT_OUTPUT,
                            "the server generated " + Numbers.format(generated) + " tokens, but the client reports "
                                    + Numbers.format(tokens.orElse(0)))
                    .shownBy(figures.lineOf(InferenceMetrics.OUTPUT_TOKENS)));
        } else {
            answers.judge(figures, completed)
                    .ifPresent(finding -> figures.add(finding.shownBy(figures.lineOf(InferenceMetrics.OUTPUT_TOKENS))));
        }
    }

    private FailureLimit limit() {
        return maxFailed.orElse(FailureLimit.NONE);
    }

    private static void derive(BenchmarkFigures figures) {
        for (String time : List.of("ttft", "tpot", "itl", "e2el")) {
            if (figures.get(InferenceMetrics.latency("mean", time)).orElse(-1) == 0) {
                figures.dropLatencies(time);
            }
            figures.derive(
                    InferenceMetrics.latency("p50", time),
                    figures.get(InferenceMetrics.latency("median", time)),
                    OptionalDouble.of(1));
        }
        OptionalDouble duration = figures.get(InferenceMetrics.DURATION);
        OptionalDouble input = figures.get(InferenceMetrics.INPUT_TOKENS);
        figures.derive(InferenceMetrics.REQUEST_THROUGHPUT, figures.get(InferenceMetrics.COMPLETED), duration);
        figures.get(InferenceMetrics.OUTPUT_TOKENS)
                .ifPresent(output -> figures.derive(
                        InferenceMetrics.TOTAL_THROUGHPUT,
                        input.stream().map(in -> in + output).findAny(),
                        duration));
        figures.derive(InferenceMetrics.DECODE_RATIO, figures.get("p99_itl_ms"), figures.get("median_itl_ms"));
        figures.derive(InferenceMetrics.DECODE_SPEED, OptionalDouble.of(1000), figures.get("median_tpot_ms"));
    }

    private static boolean isCount(double value) {
        return value >= 0 && value == Math.rint(value) && Double.isFinite(value);
    }

    private static String reason(BenchmarkFigures figures) {
        return figures.commonestError().map(error -> "; most often: " + error).orElse("");
    }
}
