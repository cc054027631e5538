package dev.cvs.inference.internal.read;

import dev.cvs.inference.FailureLimit;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** What the counters of a {@code /metrics} page say of the requests. */
public final class RequestCounters {
    private static final String FINISHED = "vllm:request_success_total";

    /** A client that hangs up causes an abort too, so a server's whole life may hold a few. */
    private static final FailureLimit USUAL_ABORTS = new FailureLimit(5, true);

    private RequestCounters() {}

    /** Adds to a run's figures what the counters grew by during it. Nobody else used the server, and nobody hung up. */
    public static void addGrowth(MetricsPage growth, BenchmarkFigures figures) {
        figures.put(BenchmarkFigures.SERVER_FAILURES, lost(growth), null);
        tokens(growth, "generation").ifPresent(tokens -> figures.put(BenchmarkFigures.SERVER_TOKENS, tokens, null));
    }

    /** Judges everything since the server started. */
    static BenchmarkFigures of(MetricsPage page, FailureLimit limit) {
        long finished = (long) page.sum(FINISHED).orElse(total(page, "sglang:num_requests_total"));
        long failed = (long) failed(page);
        long aborted = (long) aborted(page);
        double completed = Math.max(0, finished - lost(page));
        BenchmarkFigures figures = new BenchmarkFigures();
        figures.put(InferenceMetrics.COMPLETED, completed);
        tokens(page, "prompt").ifPresent(tokens -> figures.put(InferenceMetrics.INPUT_TOKENS, tokens));
        tokens(page, "generation").ifPresent(tokens -> figures.put(InferenceMetrics.OUTPUT_TOKENS, tokens));
        page.addTimes(figures);
        if (!limit.allows(failed, finished)) {
            figures.add(Finding.fail(RequestGate.FAILED_REQUESTS, "the server counted " + failed + " failed requests"));
        } else if (completed == 0) {
            figures.add(Finding.error(RequestGate.NONE_COMPLETED, "the page counts no completed request"));
        }
        if (aborted > 0) {
            boolean few = USUAL_ABORTS.allows(aborted, finished) || limit.allows(failed + aborted, finished);
            figures.add(Finding.of(
                    few ? Verdict.PASS : Verdict.FAIL,
                    "aborted-requests",
                    "the server counted " + aborted + " aborted requests among " + Math.max(aborted, finished)));
        }
        return figures;
    }

    private static double lost(MetricsPage page) {
        return failed(page) + aborted(page);
    }

    /** vLLM calls a request corrupted if its logits held a NaN. */
    private static double failed(MetricsPage page) {
        return page.sum(FINISHED, "finished_reason=\"error\"").orElse(0)
                + total(
                        page,
                        "vllm:corrupted_requests_total",
                        "sglang:num_bootstrap_failed_reqs_total",
                        "sglang:num_transfer_failed_reqs_total",
                        "sglang:num_retraction_aborted_requests_total");
    }

    private static double aborted(MetricsPage page) {
        return page.sum(FINISHED, "finished_reason=\"abort\"").orElse(total(page, "sglang:num_aborted_requests_total"));
    }

    private static OptionalDouble tokens(MetricsPage page, String kind) {
        OptionalDouble vllm = page.sum("vllm:" + kind + "_tokens_total");
        return vllm.isPresent() ? vllm : page.sum("sglang:" + kind + "_tokens_total");
    }

    private static double total(MetricsPage page, String... names) {
        return Stream.of(names).mapToDouble(name -> page.sum(name).orElse(0)).sum();
    }
}
