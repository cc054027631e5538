package dev.cvs.inference;

import static dev.cvs.inference.FakeEngine.CLIENT;
import static dev.cvs.inference.FakeEngine.SERVER;
import static dev.cvs.inference.FakeEngine.number;
import static dev.cvs.inference.FakeEngine.ran;
import static dev.cvs.inference.Results.findings;
import static dev.cvs.inference.Results.values;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.base.Strings;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is run for each cell, and how its result is judged. */
class SweepTest {
    private static final String THREE_CELLS = "sweep: {concurrency: [1, 2, 4]}";

    @TempDir
    Path folder;

    private final FakeOrchestrator cluster = FakeEngine.on("n1");

    @Test
    void aServerIsReusedWhileItsArgumentsStayTheSameAndEachUseGetsItsContext() {
        JobResult job = vllm(
                "sweep: [{input_len: 128, output_len: 32, concurrency: [1, 2]}, {concurrency: 1}], range_ratio: 0.5");

        assertThat(job.verdict()).isEqualTo(Verdict.PASS);
        assertThat(ran(cluster, SERVER))
                .extracting(server -> number(server, "--max-model-len"))
                .containsExactly(512, 3080);
        assertThat(ran(cluster, SERVER))
                .isNotEmpty()
                .allMatch(server -> server.script().contains("--no-enable-prefix-caching"));
        assertThat(job.seconds())
                .as("three minutes of load, and no fixed sleep")
                .isLessThan(190);
        assertThat(job.measurements().stream().map(Measurement::labels).distinct())
                .hasSize(3)
                .contains(Map.of("input_len", "128", "output_len", "32", "concurrency", "2"));
        assertThat(values(job, "startup_time")).hasSize(3);
    }

    @Test
    void withPrefixCachingNoCellReplaysAnothersPrompts() {
        vllm("prefix_caching: true, seed: 7, " + THREE_CELLS);

        assertThat(ran(cluster, CLIENT))
                .extracting(client -> number(client, "--seed"))
                .containsExactly(7, 8, 9);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ValueError: Initial test run failed             | 1 | client-failed
            ==== Serving Benchmark Result ====              | 0 | client-failed
            cvs-result                                      | 1 | client-failed
            cvs-result;{"completed": 20, "output_through    | 0 | unreadable
            cvs-result;{"output_throughput": 5}             | 0 | unreadable
            cvs-result;{"completed": 20} {"completed": 20}  | 0 | client-failed
            """)
    void aClientWithoutAFreshResultFailsOnlyItsOwnCellAndEndsReuse(String output, int exit, String code) {
        cluster.reply(
                "--max-concurrency 2",
                FakeReply.printing(output.replace(';', '\n') + "\n").exit(exit));

        JobResult job = vllm(THREE_CELLS);

        assertThat(findings(job)).containsExactly("ERROR " + code + " n1");
        assertThat(job.findings().get(0).labels()).containsEntry("concurrency", "2");
        assertThat(values(job, "mean_ttft_ms")).containsExactly(10.0, 40.0);
        assertThat(ran(cluster, SERVER)).hasSize(2);
        assertThat(ran(cluster, CLIENT).get(2).script()).contains("mkdir cell-3 || exit", "--result-dir cell-3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0    | 1   |                               | FAIL failed-requests -
            0    | 1   | ,"errors": ["Bad Request"]    | ERROR failed-requests n1
            0    | 2   | ,"errors": ["Bad Request"]    | FAIL failed-requests -
            1%   | 1   |                               | PASS failed-requests n1
            1%   | 2   |                               | FAIL failed-requests -
            0    | 0   | ,"failed": 3                  | FAIL failed-requests -
            100% | 100 |                               | FAIL no-requests -
            0    | 0   | ,"total_output_tokens": 50000 | FAIL short-output -
            0    | 0   | ,"mean_ttft_ms": NaN          | FAIL not-finite n1
            0    | -1  |                               | ERROR other-run n1
            """)
    void requestCountsAlwaysGate(String limit, int lost, String more, String finding) {
        cluster.reply(
                command -> command.script().contains(CLIENT),
                command -> FakeEngine.result(command, lost, Strings.nullToEmpty(more)));

        assertThat(findings(vllm("max_failed: " + limit + ", sweep: {concurrency: 10}")))
                .contains(finding);
    }

    @ParameterizedTest
    @CsvSource({"vllm, 0.8, 950, PASS", "vllm, 0.8, 600, FAIL", "sglang, 0.2, 560, PASS", "sglang, 0.2, 400, FAIL"})
    void lengthsDrawnFromARangeMustComeNearTheirMean(String type, double ratio, int mean, Verdict verdict) {
        cluster.reply(
                command -> command.script().contains("--num-prompts"),
                command -> FakeEngine.result(command, 0, ", \"total_output_tokens\": " + 400 * mean));
        String config = "model: m, range_ratio: " + ratio + ", sweep: {output_len: 1000, num_prompts: 400}";

        JobResult job = FakeEngine.run(cluster, folder, "type: " + type + ", config: {" + config + "}");

        assertThat(job.verdict()).isEqualTo(verdict);
        assertThat(findings(job).contains("FAIL short-output -")).isEqualTo(verdict == Verdict.FAIL);
    }

    @Test
    void tracebacksOfSingleRequestsAreNotJudged() {
        String traceback = "Traceback (most recent call last):\nValueError: Failed to parse\n";
        cluster.reply(
                SERVER,
                FakeReply.ok().pause(Duration.ofSeconds(30)).print(traceback).hang());

        assertThat(vllm(THREE_CELLS).findings()).isEmpty();
    }

    @Test
    void aGatedMetricThatWasNotReportedIsNoPass() {
        JobResult job = FakeEngine.run(
                cluster, folder, "type: vllm, config: {model: m}, thresholds: [{metric: p95_queue_time_ms, max: 9}]");

        assertThat(findings(job)).containsExactly("ERROR missing-metric -");
    }

    @Test
    void serverTimesThatOneCellLacksCannotPassAGate() {
        AtomicInteger scrapes = new AtomicInteger();
        cluster.reply(command -> FakeEngine.calls(command, "/metrics"), command -> {
            int count = scrapes.incrementAndGet() == 4 ? 0 : scrapes.get();
            return FakeEngine.answers(command, path -> """
                    200 OK\r\n\r
                    vllm:request_queue_time_seconds_bucket{le="+Inf"} %1$d
                    vllm:request_queue_time_seconds_sum %1$d
                    """.formatted(count));
        });

        JobResult job = FakeEngine.run(
                cluster,
                folder,
                "type: vllm, config: {model: m, " + THREE_CELLS
                        + "}, thresholds: [{metric: mean_queue_time_ms, max: 9999}]");

        assertThat(findings(job)).containsExactly("PASS counter-reset n1", "ERROR missing-metric n1");
        assertThat(job.findings().get(1).labels()).containsEntry("concurrency", "2");
        assertThat(values(job, "mean_queue_time_ms")).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mean_ttft_ms, max: 99                          | ERROR missing-metric n1
            mean_ttft_ms, max: 99, where: {concurrency: 4} |
            output_throughput, min: 1                      |
            """)
    void aGateDoesNotPassACellThatLacksItsMetric(String threshold, String finding) {
        cluster.reply(
                command -> command.script().contains("--max-concurrency 2"),
                command -> FakeEngine.result(command, 0, ", \"mean_ttft_ms\": 0"));

        JobResult job = gated(cluster, THREE_CELLS, threshold);

        assertThat(findings(job)).isEqualTo(Stream.ofNullable(finding).toList());
    }

    @Test
    void aGateDoesNotPassAServerOfSeveralNodesThatLacksItsMetric() {
        FakeOrchestrator two = FakeEngine.on("n[1-4]")
                .reply(
                        command ->
                                command.node().equals("n1") && command.script().contains(CLIENT),
                        command -> FakeEngine.result(command, 0, ", \"p99_ttft_ms\": 5"));

        JobResult job = gated(two, "pipeline_parallel: 2", "p99_ttft_ms, max: 9");

        assertThat(findings(job)).containsExactly("ERROR missing-metric -");
        assertThat(job.findings().get(0).labels()).containsEntry("server", "n[3-4]");
        assertThat(job.nodes()).containsEntry("n3", Verdict.ERROR);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mean_tpot_ms", "request_goodput"})
    void aCellNeedNotGiveAMetricThatMeansNothingInIt(String metric) {
        cluster.reply(
                command -> command.script().contains("--goodput"),
                command -> FakeEngine.result(command, 0, ", \"" + metric + "\": 5"));

        JobResult job = gated(cluster, "sweep: [{output_len: 1}, {goodput: {ttft_ms: 9}}]", metric + ", min: 1");

        assertThat(job.verdict()).isEqualTo(Verdict.PASS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            output_throughput, min: 1           | a b
            accuracy                            | a b
            accuracy, max: 1, where: {eval: a}  | b
            accuracy, max: 1                    | ''
            """)
    void anEvaluationThatNoThresholdLimitsIsPointedOutOnce(String threshold, String ungated) {
        FakeOrchestrator two = FakeEngine.on("n[1-2]")
                .reply(
                        "lm_eval --model",
                        FakeReply.printing("cvs-result\n{\"results\": {\"t\": {\"acc,none\": 0.1}}}\n"));

        JobResult job = gated(two, "sweep: {concurrency: 1}, accuracy: [{task: a}, {task: b}]", threshold);

        assertThat(job.verdict()).isEqualTo(Verdict.PASS);
        assertThat(job.findings()).allMatch(finding -> finding.code().equals("ungated"));

        assertThat(job.findings().stream()
                        .map(finding -> finding.labels().get("eval"))
                        .collect(joining(" ")))
                .isEqualTo(ungated);
    }

    @ParameterizedTest
    @CsvSource({"5, 0", "20, 2", "1000, 4"})
    void theHighestConcurrencyWithinTheLimitsIsReported(int limit, double best) {
        JobResult job = vllm("latency_limits: {mean_ttft_ms: " + limit + "}, " + THREE_CELLS);

        assertThat(job.verdict()).isEqualTo(best > 0 ? Verdict.PASS : Verdict.FAIL);
        assertThat(job.measurements())
                .filteredOn(value -> value.metric().equals("max_concurrency_within_limits"))
                .extracting(Measurement::value, Measurement::labels)
                .containsExactly(tuple(best, Map.of("input_len", "1024", "output_len", "1024")));
    }

    @Test
    void aLimitOnALatencyThatWasNotReportedIsAnError() {
        assertThat(findings(vllm("latency_limits: {p99_itl_ms: 50}"))).contains("ERROR missing-metric n1");
    }

    @Test
    void mfuCountsTwoOperationsForEachParameter() {
        JobResult job = vllm(
                "model_parameters: 1e9, peak_tflops: 1, sweep: {input_len: 200, output_len: 40, num_prompts: 100}");

        // 400 tokens a second on 8 GPUs, of the 500 that each could do.
        assertThat(values(job, "mfu")).containsExactly(0.1);
    }

    @Test
    void accuracyHasAContextOfItsOwnAndABetterScoreThanTheLimitPasses() {
        cluster.reply("lm_eval --model", FakeReply.printing("""
                cvs-result
                {"results": {"gsm8k": {"exact_match,strict-match": 0.2, "exact_match,flexible-extract": 0.99}}}
                """));
        String job = "type: vllm, config: {model: m, sweep: {input_len: 8, output_len: 8}, accuracy: {task: gsm8k}},"
                + " thresholds: [{metric: accuracy, min: 0.5, where: {filter: %s}}]";

        assertThat(findings(FakeEngine.run(cluster, folder, job.formatted("flexible-extract"))))
                .isEmpty();
        assertThat(ran(cluster, SERVER))
                .extracting(server -> number(server, "--max-model-len"))
                .containsExactly(512, 4104);
        assertThat(ran(cluster, "lm_eval --model").get(0).script())
                .contains("http://127.0.0.1:", "tokenized_requests=True");
        assertThat(findings(FakeEngine.run(cluster, folder, job.formatted("strict-match"))))
                .containsExactly("FAIL threshold n1");
    }

    @Test
    void theTokenIsInNoScript() {
        vllm("hf_token: hf_secret");

        assertThat(cluster.commands()).noneMatch(command -> command.script().contains("hf_secret"));
        assertThat(ran(cluster, SERVER).get(0).env()).containsEntry("HF_TOKEN", "hf_secret");
    }

    private JobResult gated(FakeOrchestrator nodes, String keys, String threshold) {
        return FakeEngine.run(
                nodes,
                folder,
                "type: vllm, config: {model: m, " + keys + "}, thresholds: [{metric: " + threshold + "}]");
    }

    private JobResult vllm(String keys) {
        return FakeEngine.run(cluster, folder, "type: vllm, config: {model: m, " + keys + "}");
    }

    @ParameterizedTest
    @CsvSource({"accuracy, ERROR", "'accuracy, min: 0', PASS"})
    void aModelThatGetsNothingRightPassesOnlyIfThatIsMeant(String threshold, Verdict verdict) {
        FakeOrchestrator one = FakeEngine.on("n1")
                .reply(
                        "lm_eval --model",
                        FakeReply.printing("cvs-result\n{\"results\": {\"t\": {\"acc,none\": 0}}}\n"));

        assertThat(gated(one, "sweep: {concurrency: 1}, accuracy: {task: a}", threshold)
                        .verdict())
                .isEqualTo(verdict);
    }
}
