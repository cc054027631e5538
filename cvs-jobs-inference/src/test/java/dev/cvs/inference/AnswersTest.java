package dev.cvs.inference;

import static dev.cvs.inference.FakeEngine.CLIENT;
import static dev.cvs.inference.Results.findings;
import static dev.cvs.inference.Results.values;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.FakeOrchestrator;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A client's word is held against the answers' text and the server's counters. Each run has 20 requests of 100 tokens. */
class AnswersTest {
    private static final int REQUESTS = 20;
    private static final String WORDS = "the the the cat sat";

    @TempDir
    Path folder;

    private final FakeOrchestrator cluster = FakeEngine.on("n[1-2]");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            !     | 20 | FAIL junk-answers n2
            !     | 2  | FAIL junk-answers n2
            !     | 1  |
            <unk> | 3  | FAIL junk-answers n2
            .     | 20 | FAIL junk-answers n2
            .     | 19 |
            0     | 20 |
            ''    | 10 | FAIL empty-answers n2
            ''    | 9  |
            """)
    void junkAndEmptyAnswersFailTheirNodeButAFewOddOnesDoNot(String unit, int count, String finding) {
        answer(index -> index < count ? unit.repeat(100) : WORDS, index -> 100, index -> 0.1);

        assertThat(findings(run(""))).isEqualTo(Stream.ofNullable(finding).toList());
    }

    @Test
    void theTextOfDummyWeightsIsNotJudged() {
        answer(index -> "!".repeat(100), index -> 100, index -> 0.1);

        assertThat(run(", server_args: [--load-format dummy]").verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void anAnswerThatWasCutOffIsAFailedRequestAndItsTokensDoNotCount() {
        answer(index -> WORDS, index -> index == 0 ? 40 : 100, index -> 0.1);

        JobResult job = run("");

        assertThat(findings(job)).containsExactly("FAIL failed-requests n2");
        assertThat(values(job, "failed")).containsExactly(0.0, 1.0);
        assertThat(values(job, "total_output_tokens")).containsExactly(2000.0, 1900.0);
    }

    @Test
    void anAnswerWithoutAFirstTokenIsAFailedRequestThoughTheClientCreditsItsFullLength() {
        answer(index -> index < 5 ? "" : WORDS, index -> 100, index -> index < 5 ? 0 : 0.1);

        JobResult job = run(", max_failed: 5");

        assertThat(findings(job)).containsExactly("PASS failed-requests n2");
        assertThat(values(job, "output_throughput")).containsExactly(800.0, 600.0);
        assertThat(values(job, "mean_ttft_ms")).last().isEqualTo(100.0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vllm:request_success_total{finished_reason="abort"}  | 1    | FAIL failed-requests n2
            vllm:request_success_total{finished_reason="error"}  | 1    | FAIL failed-requests n2
            vllm:request_success_total{finished_reason="length"} | 20   |
            vllm:corrupted_requests_total                        | 1    | FAIL failed-requests n2
            sglang:num_aborted_requests_total                    | 1    | FAIL failed-requests n2
            sglang:num_aborted_requests_total                    | 0    |
            vllm:generation_tokens_total                         | 1800 | FAIL short-output n2
            vllm:generation_tokens_total                         | 2000 |
            """)
    void whatTheServerCountedDuringTheCellIsBelieved(String counter, int growth, String finding) {
        AtomicInteger scrapes = new AtomicInteger();
        cluster.reply(command -> command.node().equals("n2") && FakeEngine.calls(command, "/metrics"), command -> {
            String page = counter + " " + (7 + growth * scrapes.getAndIncrement()) + "\n";
            return FakeEngine.answers(command, path -> "200 OK\r\n\r\n" + page);
        });

        assertThat(findings(run(""))).isEqualTo(Stream.ofNullable(finding).toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n2     | z | -9.5  | FAIL | junk-answers
            n[1-2] | z | -0.01 | FAIL | junk-answers
            n[1-2] | ! | -9.5  | FAIL | junk-answers
            n[1-2] | z | -9.5  | PASS | untrained
            """)
    void oneCharacterForAPlainQuestionPassesOnlyIfEveryServerIsGuessing(
            String nodes, String character, double logprob, Verdict verdict, String code) {
        String repeated = """
                {"data": [{"id": "m"}], "choices": [{"text": "%s", "logprobs": {"token_logprobs": [%s]}}]}""".formatted(character.repeat(32), logprob);
        cluster.reply(
                command -> command.node().matches(nodes) && FakeEngine.calls(command, "/v1/"),
                command -> FakeEngine.answers(command, path -> "200 OK\r\n\r\n" + repeated));

        JobResult job = run("");

        assertThat(job.verdict()).isEqualTo(verdict);
        assertThat(job.findings())
                .isNotEmpty()
                .allMatch(finding -> finding.code().equals(code));
    }

    @ParameterizedTest
    @CsvSource({"0, PASS", "5, PASS", "6, FAIL", "100, FAIL"})
    void aSavedPageMayHoldAFewAborts(int aborted, Verdict verdict) {
        String page = """
                # TYPE vllm:request_success_total counter
                vllm:request_success_total{finished_reason="length"} %d
                vllm:request_success_total{finished_reason="abort"} %d
                """.formatted(100 - aborted, aborted);

        assertThat(saved("metrics", page).verdict()).isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource({"2000, PASS", "1500, ERROR", "1000, FAIL", "0, FAIL"})
    void withoutDetailsTheTextMustHoldTheTokensThatSglangReports(int found, Verdict verdict) {
        String result = """
                {"num_prompts": 20, "completed": 20, "output_throughput": 800, "total_output_tokens": 2000,
                 "total_output_tokens_retokenized": %d}""".formatted(found);

        assertThat(saved("sglang.json", result).verdict()).isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource({
        "Failed to get kvcache from prefill instance, FAIL kv-transfer -",
        "Aborted by AbortReq, PASS no-benchmark -"
    })
    void aFailedKvTransferFailsALogUnlessTheClientHungUp(String reason, String finding) {
        String log = """
                [2026-01-02 03:04:05] server_args=ServerArgs(model_path='m')
                [2026-01-02 03:04:06] The server is fired up and ready to roll!
                [2026-01-02 03:04:07 TP0] Decode transfer failed for request rank=0 decode_req.req.rid='a' with exception %s
                [2026-01-02 03:04:07] INFO:     10.0.0.1:1 - "POST /generate HTTP/1.1" 200 OK
                """.formatted(reason);

        assertThat(findings(saved("sglang.log", log))).containsExactly(finding);
    }

    /** Gives the client of n2 these details, by the request's number. */
    private void answer(IntFunction<String> text, IntFunction<Integer> tokens, IntFunction<Number> ttft) {
        String details =
                ", \"generated_texts\": %s, \"output_lens\": %s, \"ttfts\": %s, \"errors\": %s, \"total_output_tokens\": %d"
                        .formatted(
                                each(index -> '"' + text.apply(index) + '"'),
                                each(tokens),
                                each(ttft),
                                Collections.nCopies(REQUESTS, "\"\""),
                                IntStream.range(0, REQUESTS).map(tokens::apply).sum());
        cluster.reply(
                command -> command.node().equals("n2") && command.script().contains(CLIENT),
                command -> FakeEngine.result(command, 0, details));
    }

    private static String each(IntFunction<?> value) {
        return IntStream.range(0, REQUESTS).mapToObj(value).map(String::valueOf).collect(joining(", ", "[", "]"));
    }

    private JobResult run(String keys) {
        return FakeEngine.run(
                cluster,
                folder,
                "type: vllm, config: {model: m, sweep: {output_len: 100, num_prompts: 20}" + keys + "}");
    }

    private JobResult saved(String name, String content) {
        return Results.verify(Results.write(folder.resolve(name), content));
    }
}
