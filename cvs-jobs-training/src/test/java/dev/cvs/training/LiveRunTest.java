package dev.cvs.training;

import static dev.cvs.training.Logs.DONE;
import static dev.cvs.training.Logs.assertPassed;
import static dev.cvs.training.Logs.fault;
import static dev.cvs.training.Logs.megatron;
import static dev.cvs.training.Logs.steps;
import static dev.cvs.training.Logs.torchrunSummary;
import static dev.cvs.training.Logs.values;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.cvs.Secret;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Series;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Following, stopping and blaming, on two fake nodes in virtual time. Megatron's steps are on the last. */
class LiveRunTest {
    private static final String TRAIN = "exec bash \"$CVS_WORK_DIR\"/main.sh";
    private static final String PEER_LOST = "[rank0]: RuntimeError: Connection closed by peer [10.0.0.2]:1\n";
    private static final String TIMEOUT =
            "[rank0]:[E102] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL\n";
    private static final FakeReply QUIET = FakeReply.ok().hang();
    private static final FakeReply BEGUN = FakeReply.printing(megatron(1, 4, 10));
    private static final FakeReply FINISHED = FakeReply.printing(megatron(1, 10, 10));

    private final FakeOrchestrator cluster = FakeOrchestrator.of("n[1-2]")
            .reply("", FakeReply.ok())
            .reply("bash check.sh", FakeReply.printing("cvs-training 0 8\n"));
    private final MegatronConfig.Builder config =
            MegatronConfig.builder().model(MegatronConfig.Model.LLAMA3).modelSize("8");
    private final List<String> statuses = new ArrayList<>();

    @AfterEach
    void nothingIsLeftRunning() {
        assertThat(cluster.running()).isEmpty();
    }

    @Test
    void aSoundRunPassesEveryNodeAndShowsItsProgress() {
        JobResult job = run(FakeReply.printing(DONE), BEGUN.pause(ofSeconds(3)).print(megatron(5, 10, 10)));

        assertPassed(job);
        assertThat(job.nodes().values()).containsOnly(Verdict.PASS);
        assertThat(values(job))
                .contains(
                        entry("last_step", 10.0), entry("tokens_per_gpu", 16_384.0), entry("tokens_total", 262_144.0));
        assertThat(statuses).contains("step 4/10, loss 9.600, 400 TFLOP/s/GPU, 3s left");
        assertThat(job.series()).extracting(Series::name).contains("loss", "step_time", "tflops_per_gpu");
    }

    @Test
    void aNodeThatLeftLongBeforeTheTrainingEndedTookNoPart() {
        Finding fault = fault(run(FakeReply.ok(), BEGUN.pause(ofSeconds(30)).print(megatron(5, 10, 10))));

        assertThat(fault.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(fault.node()).contains("n1");
    }

    @Test
    void aSlowSetupIsNoFaultOfTheNode() {
        cluster.reply("bash check.sh", QUIET);

        assertThat(run(QUIET, QUIET).verdict()).isEqualTo(Verdict.ERROR);
    }

    @Test
    void aSetupHasTimeToInstallPackages() {
        config.setup("pip install a-large-package");
        cluster.reply("bash check.sh", FakeReply.ok().pause(ofMinutes(20)).print("cvs-training 0 8\n"));

        assertPassed(run(FakeReply.ok(), FINISHED));
    }

    @Test
    void theFinalStepDoesNotExcuseABadExit() {
        Finding fault = fault(run(FakeReply.ok().pause(ofSeconds(9)).exit(3), FINISHED));

        assertThat(fault.message()).isEqualTo("a process failed; n1 failed first with exit code 3");
        assertThat(fault.node()).contains("n1");
    }

    @Test
    void aCleanExitDoesNotExcuseMissingSteps() {
        JobResult job = run(FakeReply.ok(), BEGUN.print("throughput per GPU: 400\n"));

        assertThat(fault(job).message()).contains("exited with 0, but the log stops at step 4");
        assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void aCleanExitWithNoStepsIsNoPass() {
        assertThat(fault(run(FakeReply.ok(), FakeReply.ok())).code()).isEqualTo("no-steps");
    }

    @Test
    void aScriptThatHidesACrashAfterTheFinalStepFails() {
        JobResult job =
                run(FakeReply.printing("[rank2]: OSError: disk full\n" + torchrunSummary("inner", 2, 2, 1)), FINISHED);

        assertThat(fault(job).message())
                .isEqualTo("crash: OSError: disk full; rank 2 on n1 failed first with exit code 1");
    }

    @ParameterizedTest
    @CsvSource({"0, PASS", "20, FAIL"})
    void anExceptionAfterTheFinalStepFailsEvenWithACleanExit(int printedAt, Verdict verdict) {
        JobResult job = run(
                FakeReply.ok()
                        .pause(ofSeconds(printedAt))
                        .print("OSError: no space left\n")
                        .pause(ofSeconds(10)),
                BEGUN.pause(ofSeconds(10)).print(megatron(5, 10, 10)));

        assertThat(job.verdict()).isEqualTo(verdict);
        assertThat(job.findings())
                .filteredOn(finding -> !finding.code().equals("not-measured"))
                .singleElement()
                .satisfies(finding -> assertThat(finding.message()).endsWith("OSError: no space left"));
    }

    @Test
    void aNanStopsAllRanksAtOnceAndBlamesNobody() {
        JobResult job =
                run(QUIET, BEGUN.print(megatron(5, 10).replace("1.500", "nan")).hang());

        assertThat(job.findings()).extracting(Finding::code).containsOnly("not-finite");
        assertThat(job.seconds()).isLessThan(1);
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void aGpuHangOnANodeThatLogsNoStepsIsSeenWhileItRuns() {
        JobResult job = run(
                FakeReply.printing("HW Exception by GPU node-3 reason :GPU Hang\n")
                        .hang(),
                BEGUN.hang());

        assertThat(fault(job).code()).isEqualTo("gpu-hang");
        assertThat(job.nodes()).containsExactly(entry("n1", Verdict.FAIL), entry("n2", Verdict.ERROR));
        assertThat(job.seconds()).isLessThan(5);
    }

    @Test
    void aKilledRankIsBlamedThoughItsVictimSpokeAndExitedFirst() {
        JobResult job = run(
                FakeReply.printing(PEER_LOST + torchrunSummary("a", 0, 0, 1)).exit(1),
                BEGUN.pause(ofSeconds(6)).print(torchrunSummary("b", 11, 3, -9)).exit(1));

        assertThat(fault(job).message()).startsWith("killed").endsWith("rank 11 on n2 failed first with exit code -9");
        assertThat(job.nodes()).containsExactly(entry("n1", Verdict.ERROR), entry("n2", Verdict.FAIL));
    }

    @Test
    void aNodeThatTimesOutIsNotBlamedNorIsOneThatItTakesDown() {
        JobResult job = run(
                FakeReply.printing(TIMEOUT + torchrunSummary("a", 0, 0, -6)).exit(1),
                BEGUN.pause(ofSeconds(2)).exit(1));

        assertThat(fault(job).code()).isEqualTo("collective-timeout");
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void theSameCrashOnEveryNodeIsNoNodesFault() {
        String crash = "[rank%d]: torch.OutOfMemoryError: HIP out of memory.\n";

        JobResult job = run(
                FakeReply.printing(crash.formatted(0)).exit(1),
                FakeReply.ok().pause(ofSeconds(2)).print(crash.formatted(8)).exit(1));

        assertThat(fault(job).message()).isEqualTo("out of memory; on n[1-2], none of them alone or clearly first");
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void ofTwoDifferentCrashesTheClearlyEarlierCounts() {
        JobResult job = run(
                FakeReply.ok()
                        .pause(ofSeconds(2))
                        .print("[rank0]: KeyError: 'late'\n")
                        .exit(1),
                FakeReply.printing("[rank9]: OSError: early\n").exit(1));

        assertThat(fault(job).node()).contains("n2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FileNotFoundError: index.npy",
                "RuntimeError: Rank 9: found NaN in local forward loss calculation."
            })
    void aFailureThatNeedNotBeTheNodesOwnSaysWhereButBlamesNobody(String exception) {
        JobResult job = run(QUIET, BEGUN.print("[rank9]: " + exception + "\n").exit(1));

        assertThat(fault(job).message()).endsWith("rank 9 on n2 failed first");
        assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "[rank9]: AssertionError: global batch size (100) is not divisible | global_batch_size, micro_batch_size",
                "[rank9]: ModuleNotFoundError: No module named 'megatron' | root, setup",
                "[rank9]: huggingface_hub.errors.GatedRepoError: 401 Client Error. | hf_token, hf_token_file",
                "pretrain_gpt.py: error: unrecognized arguments: --fp4 | model, model_size"
            })
    void aMistakeBeforeTheFirstStepIsAnErrorThatNamesKeysEvenIfOneNodeMetItFirst(String line, String keys) {
        JobResult job = run(QUIET, FakeReply.printing(line + "\n").exit(1));

        assertThat(job.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(fault(job).node()).isEmpty();
        assertThat(fault(job).message()).startsWith("the run did not start: ").endsWith("; check " + keys);
    }

    @Test
    void aNodeThatAloneCannotUseItsDeviceFailsEvenBeforeTheFirstStep() {
        JobResult job = run(
                QUIET,
                FakeReply.printing("[rank9]: RuntimeError: device init failed\n")
                        .exit(1));

        assertThat(job.nodes()).containsExactly(entry("n1", Verdict.ERROR), entry("n2", Verdict.FAIL));
    }

    @Test
    void theSignalWithWhichTheEngineEndsARunBlamesNobody() {
        cluster.replyOn("n1", TRAIN, QUIET)
                .replyOn(
                        "n2",
                        TRAIN,
                        BEGUN.pause(ofSeconds(19))
                                .print("Received 15 death signal\n")
                                .hang());

        assertThat(fault(run(spec().timeout(ofSeconds(20)))).code()).isEqualTo(Finding.TIMEOUT);
    }

    @Test
    void aLostNodeIsAnErrorAndItsVictimsAreNotBlamed() {
        cluster.cutOff("n2", ofSeconds(5));

        JobResult job = run(FakeReply.ok().pause(ofSeconds(5)).print(PEER_LOST).exit(1), BEGUN.hang());

        assertThat(job.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(fault(job).node()).contains("n2");
    }

    @ParameterizedTest
    @CsvSource({"startup_timeout, 0, 120", "step_timeout, 4, 30", "step_timeout, 10, 30"})
    void aRunThatChattersButMakesNoStepIsStopped(String key, int steps, int seconds) {
        config.startupTimeout(ofMinutes(2)).stepTimeout(ofSeconds(30));
        FakeReply chatter = FakeReply.printing(megatron(1, steps, 10));
        for (int count = 0; count < 100; count++) {
            chatter = chatter.pause(ofSeconds(5)).print("still waiting\n");
        }

        JobResult job = run(QUIET, chatter);

        assertThat(fault(job).message()).contains("(" + key + ")");
        assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(job.seconds()).isBetween((double) seconds, seconds + 2.0);
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource({"20, 3600, (timeout)", "3600, 20, (idle_timeout)"})
    void theEnginesDeadlinesTakeEffect(int timeout, int idle, String named) {
        cluster.replyOn("n1", TRAIN, QUIET)
                .replyOn("n2", TRAIN, BEGUN.print("ValueError: stuck\n").hang());

        JobResult job = run(spec().timeout(ofSeconds(timeout)).idleTimeout(ofSeconds(idle)));

        assertThat(fault(job).message()).contains(named, "the last step was 4", "ValueError: stuck");
        assertThat(job.seconds()).isBetween(20.0, 22.0);
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "using world size: 8, data-parallel size: 8 | the number of GPUs is 8, not 16",
                "fp8 ............ hybrid | fp8 is hybrid, not None",
                "tensor_model_parallel_size ...... 8 | tensor_model_parallel_size is 8, not 1",
                "seq_length ...... 2048 | the sequence length is 2048, not 8192"
            })
    void aScriptThatRanSomethingElseDoesNotPass(String line, String message) {
        assertThat(fault(run(FakeReply.printing(line + "\n"), FINISHED)).message())
                .endsWith(message);
    }

    @Test
    void aReleaseWithoutTheAskedPrecisionDoesNotPass() {
        config.precision(Precision.MXFP4);

        assertThat(fault(run(FakeReply.printing("  fp8 ......... None\n"), FINISHED))
                        .message())
                .endsWith("fp4 is None, not e2m1");
    }

    @Test
    void whereEveryNodeLogsEveryNodeMustFinish() {
        cluster.replyOn("n1", TRAIN, FakeReply.printing(steps(0, 9, Logs::maxText)))
                .replyOn("n2", TRAIN, FakeReply.ok());

        JobResult job = run(JobSpec.builder(
                "train",
                new MaxTextJobFactory(),
                MaxTextConfig.builder().model("m").build()));

        assertThat(fault(job).node()).contains("n2");
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource({"0, 8, 7, FAIL, n2", "0, 7, 7, ERROR, n1 n2", "8, 8, 9, ERROR, n2", "8, 4, 4, ERROR, n1 n2"})
    void aWrongGpuCountStopsTheLaunch(int given, int first, int second, Verdict verdict, String named) {
        config.gpusPerNode(given);
        cluster.replyOn("n1", "bash check.sh", FakeReply.printing("cvs-training 0 " + first + "\n"))
                .replyOn("n2", "bash check.sh", FakeReply.printing("cvs-training 0 " + second + "\n"));

        JobResult job = run(spec());

        assertThat(job.verdict()).isEqualTo(verdict);
        assertThat(job.findings().stream()
                        .map(finding -> finding.node().orElseThrow())
                        .collect(joining(" ")))
                .isEqualTo(named);
        assertThat(cluster.commands()).noneMatch(command -> command.script().contains(TRAIN));
    }

    @Test
    void sizesAddressesAndVariablesThatDoNotFitAreRefusedBeforeAnyCommand() {
        config.gpusPerNode(8)
                .tensorParallel(2)
                .microBatchSize(3)
                .globalBatchSize(32)
                .masterAddress("127.0.0.1");

        assertThat(run(spec().putEnv("MBS", "1")).findings())
                .extracting(Finding::message)
                .satisfiesExactly(
                        message -> assertThat(message).startsWith("global_batch_size 32 is not a multiple of 24"),
                        message -> assertThat(message).contains("cannot reach the head at 127.0.0.1"),
                        message -> assertThat(message).startsWith("env cannot set MBS"));
        assertThat(cluster.commands()).isEmpty();
    }

    @Test
    void aRunOverTcpSaysSo() {
        cluster.reply("bash check.sh", FakeReply.printing("cvs-rdma off\ncvs-training 0 8\n"))
                .replyOn("n1", TRAIN, FakeReply.printing("n1:1:1 [0] NCCL INFO Using network Socket\n"))
                .replyOn("n2", TRAIN, FINISHED);

        JobResult job = run(spec().putEnv("NCCL_IB_DISABLE", "1"));

        assertPassed(job);
        assertThat(job.findings()).extracting(Finding::code).containsExactly("transport", "not-measured");
        assertThat(job.facts()).containsEntry("network", "Socket");
    }

    @Test
    void theNodeWhoseRdmaIsDownIsNamedWhenTheRunTakesTcp() {
        cluster.replyOn("n1", "bash check.sh", FakeReply.printing("cvs-rdma active\ncvs-training 0 8\n"))
                .replyOn("n2", "bash check.sh", FakeReply.printing("cvs-rdma down\ncvs-training 0 8\n"));

        JobResult job = run(FakeReply.printing("n1:1:1 [0] NCCL INFO Using network Socket\n"), FINISHED);

        assertThat(fault(job).code()).isEqualTo("tcp-fallback");
        assertThat(job.nodes()).containsExactly(entry("n1", Verdict.ERROR), entry("n2", Verdict.FAIL));
    }

    @Test
    void theTokenIsOnlyInTheTrainingProcesssEnvironment() {
        config.hfToken(Secret.parse("hf_secret"));

        run(FakeReply.ok(), FINISHED);

        assertThat(cluster.commands()).isNotEmpty().allSatisfy(command -> {
            assertThat(command.script() + command.stdin()).doesNotContain("hf_secret");
            assertThat(command.env().containsValue("hf_secret"))
                    .isEqualTo(command.script().contains(TRAIN));
        });
        assertThat(Suite.of("s", List.of(spec().build())).toYaml() + config.build())
                .doesNotContain("hf_secret");
    }

    private JobResult run(FakeReply first, FakeReply last) {
        cluster.replyOn("n1", TRAIN, first).replyOn("n2", TRAIN, last);
        return run(spec());
    }

    private JobSpec.Builder spec() {
        return JobSpec.builder("train", new MegatronJobFactory(), config.build());
    }

    private JobResult run(JobSpec.Builder spec) {
        RunListener listener = new RunListener() {
            @Override
            public void jobPolled(JobSpec job, String status, Duration elapsed) {
                statuses.add(status);
            }
        };
        return cluster.runner()
                .withListener(listener)
                .run(Suite.of("suite", List.of(spec.build())))
                .jobs()
                .get(0);
    }
}
