package dev.cvs.inference.internal.read;

import static dev.cvs.inference.Results.findings;
import static dev.cvs.inference.Results.values;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cvs.inference.Results;
import dev.cvs.jobs.internal.GpuSample;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SavedOutputTest {
    private static final String SUMMARY = """
            Namespace(num_prompts=10, dataset_name='random', random_input_len=100, random_output_len=20, seed=0)
            Starting main benchmark run...
            Maximum request concurrency: 4
            ============ Serving Benchmark Result ============
            Successful requests:                     10
            Benchmark duration (s):                  2.00
            Total input tokens:                      1000
            Total generated tokens:                  200
            Peak output token throughput (tok/s):    180.00
            Output token throughput (tok/s):         100.00
            ---------------Time to First Token----------------
            Mean TTFT (ms):                          50.00
            P99.9 TTFT (ms):                         70.00
            Median E2E Latency (ms):                 400.00
            ==================================================
            """;

    private static final String RECORD = """
            {"num_prompts": 10, "completed": 10, "request_rate": Infinity, "output_throughput": 100.0,
             "itls": [[1, 2]], "total_output_tokens": 200, "mean_ttft_ms": 50.0, "request_goodput:": 4}
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"", "0: ", "[pod/bench] 2026-01-01T00:00:00Z ", "\033[32m(Client pid=7)\033[0m "})
    void aSummaryReadsTheSameBehindAnyPrefix(String prefix) {
        JobResult job =
                verify(SUMMARY.lines().map(line -> prefix + line + "  \r\n\r\n").collect(joining()), "gpus=4");

        assertThat(job.findings()).isEmpty();
        assertThat(job.measurements())
                .isNotEmpty()
                .allMatch(value ->
                        value.labels().equals(Map.of("input_len", "100", "output_len", "20", "concurrency", "4")))
                .extracting(Measurement::metric, Measurement::value)
                .contains(
                        tuple("output_throughput", 100.0),
                        tuple("output_throughput_per_gpu", 25.0),
                        tuple("total_token_throughput", 600.0),
                        tuple("failed", 0.0),
                        tuple("p99.9_ttft_ms", 70.0),
                        tuple("p50_e2el_ms", 400.0));
    }

    @Test
    void noCutPasses() {
        for (int length = 0; length < SUMMARY.lastIndexOf("\n=") + 20; length += 7) {
            assertThat(verify(SUMMARY.substring(0, length)).verdict())
                    .as("cut at %s", length)
                    .isEqualTo(Verdict.ERROR);
        }
        for (int length = 1; length < RECORD.length() - 1; length += 7) {
            assertThat(verify(RECORD + RECORD.substring(0, length)).verdict())
                    .as("cut at %s", length)
                    .isEqualTo(Verdict.ERROR);
        }
    }

    @Test
    void aRunThatPrintedNoSummaryIsNotHiddenByTheOthers() {
        String lost = SUMMARY.substring(0, SUMMARY.indexOf("Maximum"));

        assertThat(findings(verify(SUMMARY + lost + SUMMARY))).containsExactly("ERROR incomplete -");
        assertThat(findings(verify(SUMMARY + lost))).containsExactly("ERROR incomplete -");
        assertThat(findings(verify(lost.substring(0, lost.indexOf("Starting")) + SUMMARY)))
                .containsExactly("ERROR incomplete -");
    }

    @Test
    void eachRecordIsJudgedOnItsOwn() {
        String lossy = RECORD.replace("\"completed\": 10", "\"completed\": 9");

        for (String file : List.of(RECORD + lossy, "[" + RECORD + "," + lossy + "]")) {
            JobResult job = verify(file);

            assertThat(values(job, "failed")).containsExactly(0.0, 1.0);
            assertThat(values(job, "request_goodput")).containsExactly(4.0, 4.0);
            assertThat(job.findings()).extracting(Finding::labels).containsExactly(Map.of("run", "2"));
            assertThat(verify(file, "max_failed=10%").verdict()).isEqualTo(Verdict.PASS);
        }
    }

    @Test
    void withoutACountOfRequestsOtherEvidenceOfFailuresIsUsed() {
        String bare = SUMMARY.substring(SUMMARY.indexOf("Starting"));
        String record = RECORD.replace("\"num_prompts\": 10,", "");

        assertThat(findings(verify(bare))).containsExactly("PASS failures-unknown -");
        assertThat(findings(verify(record.replace("\"completed\"", "\"max_concurrency\": 64, \"completed\""))))
                .containsExactly("ERROR failures-unknown -");
        assertThat(findings(verify(bare, "max_failed=0"))).containsExactly("ERROR failures-unknown -");
        assertThat(findings(verify(record, "max_failed=1%"))).containsExactly("ERROR failures-unknown -");
        assertThat(findings(verify(bare, "num_prompts=11"))).containsExactly("FAIL failed-requests -");
        assertThat(findings(verify("#Input tokens: 1000\n" + bare))).isEmpty();
        assertThat(findings(verify("#Input tokens: 1100\n" + bare))).containsExactly("FAIL failed-requests -");
        assertThat(verify(record.replace(
                                "\"itls\"",
                                "\"errors\": [" + "\"\", ".repeat(10) + "\"Trace\\nTimeoutError\"], \"itls\""))
                        .findings())
                .extracting(Finding::message)
                .containsExactly("1 of 11 requests failed, and max_failed is 0; most often: TimeoutError");
    }

    @Test
    void aSummaryHidesNeitherItsOwnRecordNorAnotherNorAMetricsPage() {
        String bare = SUMMARY.substring(SUMMARY.indexOf("Starting"));
        String whole = RECORD.replace("\n", "") + "\n";
        String lossy = whole.replace("\"num_prompts\": 10", "\"num_prompts\": 1000");
        String page = "vllm:request_success_total{finished_reason=\"error\"} 2\n";

        assertThat(findings(verify(bare + whole))).isEmpty();
        assertThat(values(verify(bare + lossy), "failed")).containsExactly(990.0);
        assertThat(values(verify(bare + whole + lossy), "failed")).containsExactly(0.0, 990.0);
        assertThat(findings(verify(bare + lossy))).containsExactly("FAIL failed-requests -");
        assertThat(findings(verify(SUMMARY + whole.substring(0, whole.length() - 9))))
                .containsExactly("ERROR unreadable -");
        assertThat(findings(verify(SUMMARY + page))).containsExactly("FAIL failed-requests -");
    }

    @Test
    void abortedRequestsAreNotCompleted() {
        String aborts = "vllm:request_success_total{finished_reason=\"abort\"} 500\n";

        assertThat(verify(aborts).verdict()).isEqualTo(Verdict.FAIL);
        assertThat(verify("sglang:num_requests_total 5\nsglang:num_aborted_requests_total 5\n")
                        .verdict())
                .isEqualTo(Verdict.FAIL);
        assertThat(values(verify(aborts + "vllm:request_success_total{finished_reason=\"stop\"} 7\n"), "completed"))
                .containsExactly(7.0);
    }

    @Test
    void damageIsNamed() {
        assertThat(verify(SUMMARY.replace("50.00", "50,00")).findings())
                .extracting(Finding::message)
                .containsExactly("mean_ttft_ms is '50,00', which is not a number like 1234.5");
        assertThat(findings(verify(RECORD, "output_len=30"))).containsExactly("FAIL short-output -");
        assertThat(findings(verify("{\"other\": 1}"))).containsExactly("ERROR unreadable -");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INFO vLLM API server version 1.2;INFO: Application startup complete.;ValueError: one request | PASS no-benchmark -  | 0
            INFO vLLM API server version 1.2;INFO loading                                                | ERROR incomplete -   | 2
            server_args=ServerArgs(x);INFO: Application startup complete.                                | ERROR incomplete -   | 2
            ERROR WorkerProc failed to start.;ERROR KeyError: 'w';RuntimeError: Engine core initialization failed | FAIL crash - | 2
            INFO: Application startup complete.;ERROR EngineCore encountered a fatal error.;RuntimeError: CUDA error: an illegal memory access | FAIL gpu-error - | 3
            ValueError: Free memory on device (1/80 GiB) on startup is less than desired                 | ERROR gpu-busy -     | 1
            INFO: Application startup complete.;INFO: Shutting down;ERROR Engine core proc died unexpectedly | PASS no-benchmark - | 0
            RuntimeError: NCCL error: unhandled (run with NCCL_DEBUG=INFO for details)                   | FAIL collective-error - | 1
            INFO: Application startup complete.;Fatal Python error: Segmentation fault                   | FAIL segfault -      | 2
            INFO: Application startup complete.;Watchdog caught collective;Fatal Python error: Aborted   | FAIL collective-timeout - | 2
            INFO: Application startup complete.;run.sh: line 3:  71 Killed     vllm serve m              | FAIL killed -        | 2
            INFO: Application startup complete.;Bus error (core dumped)                                  | FAIL segfault -      | 2
            OSError: Cannot access gated repo for url                                                    | ERROR gated-model - | 1
            """)
    void aServerLogIsJudgedByItsRootCause(String lines, String finding, long line) {
        JobResult job = verify(lines.replace(';', '\n'));

        assertThat(findings(job)).containsExactly(finding);
        assertThat(job.findings().get(0).evidence().map(LogLine::line).orElse(0L))
                .isEqualTo(line);
    }

    @Test
    void serverTimesAreSummedAcrossLabelsAndTakenOverTheInterval() {
        String page = """
                vllm:request_queue_time_seconds_bucket{engine="%1$s",le="0.3"} %2$d
                vllm:request_queue_time_seconds_bucket{engine="%1$s",le="0.5"} %3$d
                vllm:request_queue_time_seconds_bucket{engine="%1$s",le="+Inf"} %4$d
                vllm:request_queue_time_seconds_sum{engine="%1$s"} %5$d
                """;
        MetricsPage before = MetricsPage.of(List.of(page.formatted("a", 5, 5, 5, 1)));
        MetricsPage after = MetricsPage.of(List.of(page.formatted("a", 7, 9, 9, 2) + page.formatted("b", 0, 4, 6, 4)));
        BenchmarkFigures busy = new BenchmarkFigures();
        BenchmarkFigures idle = new BenchmarkFigures();

        after.since(before).orElseThrow().addTimes(busy);
        MetricsPage.of(List.of(page.formatted("a", 1000, 1000, 1000, 1))).addTimes(idle);

        assertThat(Stream.of("mean", "p50", "p95")
                        .map(name -> busy.get(name + "_queue_time_ms").orElseThrow()))
                .containsExactly(500.0, 400.0, 500.0);
        assertThat(idle.get("p50_queue_time_ms"))
                .as("not half of the first bucket")
                .hasValue(2);
        assertThat(before.since(after)).isEmpty();
    }

    @Test
    void bothVendorsGpuSamplesAreRead() {
        GpuSample expected = new GpuSample(30, OptionalDouble.of(50), OptionalDouble.empty());

        assertThat(GpuSample.parse("nvidia-smi 10, 0, [N/A];20, 100, [N/A]")).hasValue(expected);
        assertThat(GpuSample.parse("""
                amd-smi [{"usage":{"gfx_activity":0},"used_vram":10},{"gfx_activity":{"value":100},"used_vram":{"value":20}}]""")).hasValue(expected);
        assertThat(GpuSample.parse("nvidia-smi [N/A], 0, 0")).isEmpty();
    }

    private JobResult verify(String content, String... settings) {
        return Results.verify(Results.write(folder.resolve("output"), content), settings);
    }
}
