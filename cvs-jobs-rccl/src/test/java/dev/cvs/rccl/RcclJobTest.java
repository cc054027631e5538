package dev.cvs.rccl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ByteSize;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RcclJobTest {
    private static final String TABLE = Outputs.table("all_reduce", "float", 4);

    private final RcclConfig.Builder config =
            RcclConfig.builder().ranksPerNode(2).maxSize(new ByteSize(4096));
    private final FakeOrchestrator cluster = FakeOrchestrator.of("a,b").reply("exec ", FakeReply.printing(TABLE));

    @BeforeEach
    void everyNodeHasTheProgramsAndTheyWriteNoJson() {
        buildsAnswer("none");
    }

    @Test
    void launchesEachCollectiveAndTypeAndVetsAllNodes() {
        cluster.reply(
                command -> command.script().contains("_perf -b"),
                command -> FakeReply.printing(Outputs.table(
                        command.script().contains("alltoall") ? "alltoall" : "all_reduce",
                        command.script().contains("half") ? "half" : "float",
                        4)));

        JobResult result =
                run(config.collectives(List.of("all_reduce_perf", "AllToAll")).types(List.of("float", "half")));

        assertThat(result.nodes().values()).containsOnly(Verdict.PASS);
        assertThat(result.measurements())
                .filteredOn(measurement -> measurement.metric().equals("ranks"))
                .extracting(measurement -> measurement.labels().toString())
                .containsExactly(
                        "{collective=all_reduce, type=float}",
                        "{collective=all_reduce, type=half}",
                        "{collective=alltoall, type=float}",
                        "{collective=alltoall, type=half}");
    }

    @Test
    void eachRankSourcesTheScriptAndThenGetsTheSuitesVariables() {
        run(config.envScript("~/env.sh")
                .testsDir("/opt/my tests")
                .threadsPerRank(2)
                .gpusPerThread(3)
                .validate(false));

        assertThat(cluster.commands().get(2).script())
                .startsWith("source \"$HOME\"/env.sh\nset +eu\nexport NCCL_ALGO=Tree; ")
                .endsWith(
                        "\nexec '/opt/my tests/all_reduce_perf' -b 1024 -e 4096 -f 2 -t 2 -g 3 -w 5 -n 20 -c 0 -d float");
    }

    static Stream<Arguments> badLaunches() {
        return Stream.of(
                Arguments.of(FakeReply.printing(TABLE).exit(1), Verdict.FAIL, "exit-code"),
                Arguments.of(FakeReply.printing(TABLE).hang(), Verdict.FAIL, "timeout"),
                Arguments.of(FakeReply.printing(Outputs.table("all_reduce", "float", 2)), Verdict.FAIL, "ranks"),
                Arguments.of(
                        FakeReply.printing(
                                Outputs.table("all_reduce", "float", 1).repeat(4)),
                        Verdict.ERROR,
                        "ranks"),
                Arguments.of(FakeReply.printing(Outputs.table("all_gather", "float", 4)), Verdict.FAIL, "other-run"),
                Arguments.of(FakeReply.printing(TABLE.replace(Outputs.row(1024, "float"), "")), Verdict.FAIL, "sizes"),
                Arguments.of(
                        FakeReply.printing(TABLE.replace(
                                Outputs.row(4096, "float"), "# Reducing maxBytes to 3000 due to memory limitation\n")),
                        Verdict.ERROR,
                        "sizes"),
                Arguments.of(FakeReply.ok(), Verdict.ERROR, "no-results"),
                Arguments.of(
                        FakeReply.printing("ops@b: Permission denied (publickey).\n")
                                .exit(255),
                        Verdict.ERROR,
                        "not-run"));
    }

    @ParameterizedTest
    @MethodSource("badLaunches")
    void aBadLaunchPassesNoNodeAndBlamesNone(FakeReply reply, Verdict verdict, String code) {
        cluster.reply("_perf -b", reply);

        JobResult result = run(config);

        assertThat(result.verdict()).isEqualTo(verdict);
        assertThat(result.findings()).extracting(Finding::code).containsExactly(code);
        assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void theJsonFileGivesTheExactFiguresAndNoLaunchIsJudgedOnAnothersFile() {
        buildsAnswer("-X");
        cluster.reply("all_gather_perf -b", FakeReply.printing(Outputs.table("all_gather", "float", 4)))
                .reply("cat all_", FakeReply.ok().exit(1))
                .reply(
                        "cat all_reduce-float.json",
                        FakeReply.printing(Outputs.array(Outputs.records("AllReduce", "float"))));

        JobResult result = run(config.collectives(List.of("all_reduce", "all_gather")));

        assertThat(cluster.commands().get(2).script()).endsWith("-Z json -X \"$CVS_WORK_DIR\"/all_reduce-float.json");
        assertThat(SavedOutputTest.values(result, "peak_bus_bw")).startsWith(40.004, 41.004);
        assertThat(result.findings())
                .extracting(Finding::message)
                .containsExactly("the benchmark did not write all_gather-float.json");
    }

    @Test
    void aNodeWithoutTheProgramIsNamedBeforeAnythingIsLaunched() {
        cluster.replyOn(
                "b",
                "check()",
                FakeReply.ok().printError("all_reduce_perf is missing\n").exit(1));

        assertThat(run(config).findings())
                .containsExactly(Finding.error("missing-tool", "all_reduce_perf is missing")
                        .on("b"));
        assertThat(cluster.commands()).hasSize(2);
    }

    @Test
    void aSizeThatTheCollectiveRoundedDownKeepsTheLabelThatWasAskedFor() {
        cluster.reply("_perf -b", FakeReply.printing(TABLE.replace("  4096  ", "  4080  ")));

        assertThat(run(config).measurements())
                .map(measurement -> measurement.labels().get("size"))
                .contains("4096")
                .doesNotContain("4080");
    }

    @Test
    void aSlowCheckBeforeTheLaunchIsNoFaultOfTheNode() {
        cluster.replyOn("b", "check()", FakeReply.ok().hang());

        assertThat(run(config).verdict()).isEqualTo(Verdict.ERROR);
    }

    @Test
    void refusesASweepThatMeasuresNothing() {
        assertThatThrownBy(() -> RcclConfig.builder().collectives(List.of()).build())
                .hasMessage("collectives is empty");
        assertThatThrownBy(() -> RcclConfig.builder().maxSize(new ByteSize(8)).build())
                .hasMessage("min_size is above max_size");
        assertThatThrownBy(() -> RcclConfig.builder().addTypes("flaot").build())
                .hasMessageContaining("unknown data type 'flaot'");
    }

    private void buildsAnswer(String flag) {
        FakeBuilds.answer(cluster, flag);
    }

    private JobResult run(RcclConfig.Builder settings) {
        JobSpec job = JobSpec.builder("rccl", new RcclJobFactory(), settings.build())
                .putEnv("NCCL_ALGO", "Tree")
                .build();
        return cluster.runner().run(Suite.of("s", List.of(job))).jobs().get(0);
    }
}
