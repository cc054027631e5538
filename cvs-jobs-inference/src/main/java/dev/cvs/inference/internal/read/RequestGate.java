package dev.cvs.inference.internal.read;

import dev.cvs.Numbers;
import dev.cvs.inference.FailureLimit;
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
        OptionalInt requested, Optional<FailureLimit> maxFailed, OptionalInt leastMeanOutput, Answers answers) {
    public static final String NONE_COMPLETED = "no-requests";
    public static final String SHORT_OUTPUT = "short-output";
    public static final String FAILED_REQUESTS = "failed-requests";
    static final String UNREADABLE = "unreadable";

    /** A refusal, as our client and the engines' word it, or a want of the client's own machine. */
    private static final Pattern NOT_THE_SERVERS = Pattern.compile(
            "^(HTTP 4\\d\\d|Bad Request|Unauthorized|Forbidden|Not Found|Unprocessable|Too Many Requests)\\b"
                    + "|Too many open files|Cannot assign requested address");

    /** A client that counts by tokenising the text again gets a few fewer than were generated. */
    public static final double LEAST_OUTPUT_SHARE = 0.95;

    /** Adds its findings to the figures. */
    public void judge(Figures figures) {
        OptionalDouble count = figures.get(Metrics.COMPLETED);
        if (count.isEmpty()
                || !isCount(count.getAsDouble())
                || !isCount(figures.get(Metrics.FAILED).orElse(0))) {
            figures.add(Finding.error(UNREADABLE, "the result does not say how many requests completed and failed")
                    .shownBy(figures.lineOf(Metrics.COMPLETED)));
            return;
        }
        OptionalDouble sent =
                requested.isPresent() ? OptionalDouble.of(requested.getAsInt()) : figures.get(Figures.NUM_PROMPTS);
        long completed = answers.discount(figures, (long) count.getAsDouble(), sent);
        countFailures(figures, completed, sent);
        if (completed == 0) {
            figures.dropLatencies("");
            figures.add(
                    lost(figures, NONE_COMPLETED, "no request completed").shownBy(figures.lineOf(Metrics.COMPLETED)));
            return;
        }
        checkFailures(figures, completed);
        checkOutput(figures, completed);
        derive(figures);
    }

    private void countFailures(Figures figures, long completed, OptionalDouble sent) {
        double planned = figures.get(Figures.PLANNED_INPUT_TOKENS).orElse(Double.NaN);
        if (sent.isPresent()) {
            figures.put(
                    Metrics.FAILED, Math.max(figures.get(Metrics.FAILED).orElse(0), sent.getAsDouble() - completed));
        } else if (figures.get(Metrics.FAILED).isEmpty()
                && planned <= figures.get(Metrics.INPUT_TOKENS).orElse(-1)) {
            figures.put(Metrics.FAILED, 0);
        }
        figures.get(Metrics.FAILED)
                .ifPresent(failed -> figures.derive(
                        Metrics.SUCCESS_RATE,
                        OptionalDouble.of((double) completed),
                        OptionalDouble.of(completed + failed)));
    }

    private void checkFailures(Figures figures, long completed) {
        LogLine line = Optional.ofNullable(figures.lineOf(Metrics.FAILED)).orElse(figures.lineOf(Metrics.COMPLETED));
        if (figures.get(Metrics.FAILED).isEmpty()) {
            figures.add(uncounted(figures).shownBy(line));
            return;
        }
        long failed = (long) figures.get(Metrics.FAILED).getAsDouble();
        String message = failed + " of " + (completed + failed) + " requests failed";
        if (!limit().allows(failed, completed + failed)) {
            figures.add(lost(figures, FAILED_REQUESTS, message + ", and max_failed is " + limit())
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
    private static Finding lost(Figures figures, String code, String message) {
        long excused = figures.errorsLike(NOT_THE_SERVERS);
        return excused > 0 && excused >= figures.get(Metrics.FAILED).orElse(0)
                ? Finding.error(code, message + reason(figures))
                : Finding.fail(code, message + reason(figures));
    }

    private Finding uncounted(Figures figures) {
        OptionalDouble planned = figures.get(Figures.PLANNED_INPUT_TOKENS);
        OptionalDouble served = figures.get(Metrics.INPUT_TOKENS);
        if (planned.isEmpty() || served.isEmpty()) {
            String unknown =
                    "the output does not say how many requests were sent, so failures cannot be counted; set num_prompts";
            return maxFailed.isPresent()
                    ? Finding.error("failures-unknown", unknown)
                    : Finding.warning("failures-unknown", unknown);
        }
        String message = "requests failed: only " + Numbers.format(served.getAsDouble()) + " of "
                + Numbers.format(planned.getAsDouble()) + " input tokens were served; set num_prompts to count them";
        return limit().amount() == 0 ? Finding.fail(FAILED_REQUESTS, message) : Finding.error(FAILED_REQUESTS, message);
    }

    private void checkOutput(Figures figures, long completed) {
        OptionalDouble tokens = figures.get(Metrics.OUTPUT_TOKENS);
        if (figures.get(Metrics.OUTPUT_THROUGHPUT).isEmpty()
                && figures.get(Metrics.REQUEST_THROUGHPUT).isEmpty()) {
            figures.add(Finding.error(UNREADABLE, "the result has no throughput"));
        } else if (tokens.isEmpty() && leastMeanOutput.isPresent()) {
            figures.add(Finding.error(UNREADABLE, "the result does not say how many tokens were generated"));
        }
        double each = tokens.orElse(Double.NaN) / completed;
        double generated = figures.get(Figures.SERVER_TOKENS).orElse(Double.NaN);
        if (each == 0 || each < leastMeanOutput.orElse(0) * LEAST_OUTPUT_SHARE) {
            figures.add(Finding.fail(
                            SHORT_OUTPUT,
                            "answers had " + Numbers.format(each) + " tokens on average, but at least "
                                    + leastMeanOutput.orElse(1) + " were expected")
                    .shownBy(figures.lineOf(Metrics.OUTPUT_TOKENS)));
        } else if (generated < tokens.orElse(0) * LEAST_OUTPUT_SHARE) {
            figures.add(Finding.fail(
                            SHORT_OUTPUT,
                            "the server generated " + Numbers.format(generated) + " tokens, but the client reports "
                                    + Numbers.format(tokens.orElse(0)))
                    .shownBy(figures.lineOf(Metrics.OUTPUT_TOKENS)));
        } else {
            answers.judge(figures, completed)
                    .ifPresent(finding -> figures.add(finding.shownBy(figures.lineOf(Metrics.OUTPUT_TOKENS))));
        }
    }

    private FailureLimit limit() {
        return maxFailed.orElse(FailureLimit.NONE);
    }

    private static void derive(Figures figures) {
        for (String time : List.of("ttft", "tpot", "itl", "e2el")) {
            if (figures.get(Metrics.latency("mean", time)).orElse(-1) == 0) {
                figures.dropLatencies(time);
            }
            figures.derive(
                    Metrics.latency("p50", time), figures.get(Metrics.latency("median", time)), OptionalDouble.of(1));
        }
        OptionalDouble duration = figures.get(Metrics.DURATION);
        OptionalDouble input = figures.get(Metrics.INPUT_TOKENS);
        figures.derive(Metrics.REQUEST_THROUGHPUT, figures.get(Metrics.COMPLETED), duration);
        figures.get(Metrics.OUTPUT_TOKENS)
                .ifPresent(output -> figures.derive(
                        Metrics.TOTAL_THROUGHPUT,
                        input.stream().map(in -> in + output).findAny(),
                        duration));
        figures.derive(Metrics.DECODE_RATIO, figures.get("p99_itl_ms"), figures.get("median_itl_ms"));
        figures.derive(Metrics.DECODE_SPEED, OptionalDouble.of(1000), figures.get("median_tpot_ms"));
    }

    private static boolean isCount(double value) {
        return value >= 0 && value == Math.rint(value) && Double.isFinite(value);
    }

    private static String reason(Figures figures) {
        return figures.commonestError().map(error -> "; most often: " + error).orElse("");
    }
}
