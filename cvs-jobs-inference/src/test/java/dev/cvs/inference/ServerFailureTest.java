package dev.cvs.inference;

import static dev.cvs.inference.FakeEngine.CLIENT;
import static dev.cvs.inference.FakeEngine.SERVER;
import static dev.cvs.inference.FakeEngine.ran;
import static dev.cvs.inference.Results.findings;
import static dev.cvs.inference.Results.values;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Servers that do not start, die or hang, and who is blamed for it. */
class ServerFailureTest {
    private static final String OUT_OF_MEMORY = """
            ERROR EngineCore failed to start.
            ERROR torch.OutOfMemoryError: HIP out of memory.
            RuntimeError: Engine core initialization failed.
            """;

    private static final Duration HALF_A_CELL = Duration.ofSeconds(30);

    @TempDir
    Path folder;

    @Test
    void aServerKilledMidSweepFailsThatCellAtOnceAndTheNextCellGetsANewOne() {
        AtomicInteger starts = new AtomicInteger();
        FakeOrchestrator cluster = FakeEngine.on("n1")
                .reply("--max-concurrency 2", FakeReply.ok().hang())
                .reply(
                        command -> command.script().contains(SERVER),
                        command -> starts.incrementAndGet() == 1
                                ? FakeReply.ok().pause(Duration.ofSeconds(90)).exit(137)
                                : FakeReply.ok().hang());

        JobResult job = vllm(cluster, "sweep: {concurrency: [1, 2, 4]}");

        assertThat(findings(job)).containsExactly("FAIL killed n1");
        assertThat(job.findings().get(0).message())
                .isEqualTo("the server on n1 exited with 137 (SIGKILL): it was killed");
        assertThat(job.findings().get(0).labels()).containsEntry("concurrency", "2");
        assertThat(values(job, "mean_ttft_ms")).containsExactly(10.0, 40.0);
        assertThat(job.seconds()).isLessThan(160);
    }

    @Test
    void aModelThatFitsNowhereBlamesNoNodeAndIsNotTriedAgain() {
        FakeOrchestrator cluster = neverReady("n[1-2]")
                .reply(SERVER, FakeReply.printing(OUT_OF_MEMORY).hang());

        JobResult job = vllm(cluster, "sweep: {concurrency: [1, 2]}");

        assertThat(findings(job))
                .containsExactly(
                        "FAIL out-of-memory -", "ERROR not-run n1", "FAIL out-of-memory -", "ERROR not-run n2");
        assertThat(job.findings().get(0).evidence().orElseThrow().line()).isEqualTo(2);
        assertThat(ran(cluster, SERVER)).hasSize(2);
        assertThat(job.seconds()).isLessThan(5);
    }

    @Test
    void aNodeThatAloneRunsOutOfMemoryIsNamedAndTheOthersGoOn() {
        FakeOrchestrator cluster = FakeEngine.on("n[1-4]")
                .replyOn("n2", SERVER, FakeReply.printing(OUT_OF_MEMORY).exit(1))
                .replyOn("n2", "cvs-http", FakeReply.ok().hang())
                .replyOn(
                        "n3",
                        "need_cached_model",
                        FakeReply.ok().printError("the model m is missing\n").exit(1));

        JobResult job = vllm(cluster, "sweep: {concurrency: [1, 2]}");

        assertThat(job.nodes().values()).containsExactly(Verdict.PASS, Verdict.FAIL, Verdict.ERROR, Verdict.PASS);
        assertThat(ran(cluster, SERVER)).extracting(FakeCommand::node).containsExactly("n1", "n2", "n4");
        assertThat(values(job, "completed")).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            failed to load model | 134 | ERROR model-not-loaded n1 | ERROR model-not-loaded n2
            INFO loading         | 132 | FAIL killed -  | FAIL killed -
            INFO loading         | 137 | FAIL killed -  | FAIL killed -
            """)
    void aSignalThatEndsEveryServerWhileLoadingFailsNoNode(String line, int exit, String first, String second) {
        JobResult job = vllm(
                neverReady("n[1-2]")
                        .reply(SERVER, FakeReply.printing(line + "\n").exit(exit)),
                "");

        assertThat(findings(job)).containsExactly(first, second);
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource({
        "Fatal Python error: Segmentation fault, FAIL segfault n1",
        "Watchdog caught collective, FAIL collective-timeout n1"
    })
    void aServerThatLingersAfterItsEndIsReportedAtOnce(String line, String finding) {
        FakeOrchestrator cluster = FakeEngine.on("n1")
                .reply(
                        SERVER,
                        FakeReply.ok().pause(HALF_A_CELL).print(line + "\n").hang());

        JobResult job = vllm(cluster, "");

        assertThat(findings(job)).containsExactly(finding);
        assertThat(job.seconds()).isLessThan(50);
    }

    @Test
    void aSlowNodeIsAnOutlier() {
        FakeOrchestrator cluster = FakeEngine.on("n[1-3]")
                .reply(
                        command ->
                                command.node().equals("n3") && command.script().contains(CLIENT),
                        command -> FakeEngine.result(command, 0, ", \"output_throughput\": 500"));

        JobResult job = FakeEngine.run(
                cluster,
                folder,
                "type: vllm, config: {model: m}, thresholds: [{metric: output_throughput, outlier: 10%}]");

        assertThat(findings(job)).containsExactly("FAIL outlier n3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RuntimeError: NCCL error: remote process exited | Memory access fault by GPU node-3       | 134 | FAIL gpu-error n2
            RuntimeError: NCCL error: remote process exited | INFO running                            | 137 | FAIL killed n2
            EngineDeadError: EngineCore encountered an issue | IndexError: list index out of range    | 1   | FAIL crash n2
            RuntimeError: NCCL error: remote process exited | Watchdog caught collective timeout      | 134 | FAIL peer-lost -
            (RayWorkerWrapper pid=1, ip=10.0.0.2) Memory access fault by GPU | Connection reset by peer | 1 | FAIL gpu-error -
            """)
    void theRankThatFailedIsNamedEvenIfItsVictimIsHeardFirst(String head, String worker, int exit, String finding) {
        FakeOrchestrator cluster = FakeEngine.on("n[1-2]")
                .replyOn(
                        "n1",
                        SERVER,
                        FakeReply.ok().pause(HALF_A_CELL).print(head + "\n").exit(1))
                .replyOn(
                        "n2",
                        SERVER,
                        FakeReply.ok()
                                .pause(HALF_A_CELL.plusSeconds(1))
                                .print(worker + "\n")
                                .exit(exit));

        JobResult job = vllm(cluster, "pipeline_parallel: 2");

        assertThat(findings(job)).containsExactly(finding);
        assertThat(job.nodes()).containsEntry("n1", Verdict.ERROR);
    }

    @Test
    void aHeadlessRankIsWatchedWhileTheHeadIsAwaited() {
        FakeOrchestrator cluster = neverReady("n[1-2]")
                .replyOn(
                        "n2",
                        SERVER,
                        FakeReply.printing("vllm: error: unrecognized arguments: --headless\n")
                                .exit(2));

        JobResult job = vllm(cluster, "pipeline_parallel: 2");

        assertThat(findings(job)).containsExactly("ERROR bad-arguments n2");
        assertThat(ran(cluster, "cvs-http")).extracting(FakeCommand::node).containsOnly("n1");
    }

    @Test
    void aBannerIsNotReadiness() {
        FakeOrchestrator cluster = neverReady("n1")
                .reply(
                        SERVER,
                        FakeReply.printing("INFO: Application startup complete.\n")
                                .hang());

        JobResult job = vllm(cluster, "startup_timeout: 10m");

        assertThat(job.findings())
                .extracting(Finding::message)
                .containsExactly("the server was not ready after 10m (startup_timeout)");
        assertThat(ran(cluster, CLIENT)).isEmpty();
    }

    @Test
    void theRouterIsAwaitedToo() {
        FakeOrchestrator cluster =
                FakeEngine.on("n[1-2]").reply("/readiness", FakeReply.ok().hang());

        JobResult job = FakeEngine.run(cluster, folder, "type: sglang, config: {model: m, prefill: {}, decode: {}}");

        assertThat(job.findings())
                .extracting(Finding::message)
                .containsExactly("the router was not ready after 30m (startup_timeout)");
    }

    @Test
    void aServerThatDetachesIsToldNotTo() {
        assertThat(vllm(neverReady("n1").reply(SERVER, FakeReply.ok()), "").findings())
                .singleElement()
                .satisfies(finding -> assertThat(finding.message()).endsWith("it must stay in the foreground"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            chat        | 200 | {"choices": [{"message": {"content": ""}}]}      | FAIL smoke-test -
            chat        | 200 | {"choices": [{"finish_reason": "length", "message": {"content": null, "reasoning": "Hm"}}]} |
            chat        | 400 | no chat template                                 | ERROR smoke-test n1
            json        | 200 | {"choices": [{"message": {"content": "A book"}}]} | FAIL smoke-test -
            completions | 500 | oops                                             | FAIL smoke-test -
            """)
    void theSmokeTestNeedsASensibleAnswer(String test, int status, String body, String finding) {
        FakeOrchestrator cluster = FakeEngine.on("n1")
                .reply(
                        command -> FakeEngine.calls(command, "/v1/models"),
                        command -> FakeEngine.answers(
                                command,
                                path -> path.equals("/v1/models")
                                        ? "200 OK\r\n\r\n" + FakeEngine.SENSIBLE
                                        : status + " X\r\n\r\n" + body));

        assertThat(findings(vllm(cluster, "smoke: " + test)))
                .isEqualTo(Stream.ofNullable(finding).toList());
    }

    @Test
    void aServerThatIsUnhealthyAfterItsLoadFailsTheCell() {
        FakeOrchestrator cluster = FakeEngine.on("n1");
        cluster.reply(
                command -> FakeEngine.calls(command, "/metrics")
                        && !ran(cluster, CLIENT).isEmpty(),
                command -> FakeEngine.answers(command, path -> "503 X\r\n\r\n"));

        JobResult job = vllm(cluster, "");

        assertThat(findings(job)).containsExactly("FAIL unhealthy -");
        assertThat(values(job, "output_throughput")).isEmpty();
    }

    @Test
    void aCellThatHangsMeetsItsOwnDeadlineOrTheJobs() {
        FakeOrchestrator cluster =
                FakeEngine.on("n1").reply("--max-concurrency 1 ", FakeReply.ok().hang());
        String config = "type: vllm, config: {model: m, cell_timeout: 5m, sweep: {concurrency: [1, 2]}}";

        JobResult own = FakeEngine.run(cluster, folder, config);
        JobResult jobs = FakeEngine.run(cluster, folder, "timeout: 3m, " + config);

        assertThat(findings(own)).containsExactly("FAIL timeout -");
        assertThat(values(own, "completed")).containsExactly(20.0);
        assertThat(findings(jobs)).containsExactly("FAIL timeout -", "ERROR unfinished -");
    }

    @Test
    void aLostNodeIsAnErrorAndAPortThatStaysOpenIsReported() {
        FakeOrchestrator cluster = FakeEngine.on("n[1-2]")
                .cutOff("n2", HALF_A_CELL)
                .reply(
                        "await_free 30",
                        FakeReply.ok().printError("port 1 is in use\n").exit(1));

        assertThat(findings(vllm(cluster, ""))).containsExactly("ERROR cleanup n1", "ERROR unreachable n2");
    }

    private static FakeOrchestrator neverReady(String nodes) {
        return FakeEngine.on(nodes).reply("cvs-http", FakeReply.ok().hang());
    }

    private JobResult vllm(FakeOrchestrator cluster, String keys) {
        return FakeEngine.run(cluster, folder, "type: vllm, config: {model: m, " + keys + "}");
    }
}
