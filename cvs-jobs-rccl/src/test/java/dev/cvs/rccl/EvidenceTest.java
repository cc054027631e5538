package dev.cvs.rccl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ByteSize;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.LogVerifier;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a run must show to pass, and which failures are the set-up's. */
class EvidenceTest {
    private static final String TABLE = Outputs.table("all_reduce", "float", 4);
    private static final String ON_TWO_NODES = TABLE.replace("9node device 3", "other device 3");
    private static final String NO_BANDWIDTH = TABLE.replaceAll("\\d\\d\\.00", "0.00");
    private static final String IN_PLACE_UNCHECKED = TABLE.replace(".00  0\n", ".00  N/A\n");
    private static final String SOCKET = "Using network Socket";
    private static final String CHANNEL = "Channel 00/0 : 1[1] -> 2[0] via ";

    @TempDir
    Path folder;

    private final RcclConfig.Builder config =
            RcclConfig.builder().ranksPerNode(2).maxSize(new ByteSize(4096));

    static Stream<Arguments> savedLogs() {
        return Stream.of(
                Arguments.of(Outputs.table("broadcast", "float", 1), "ERROR too-few-ranks"),
                Arguments.of(NO_BANDWIDTH.replace("23.3", "0"), "ERROR no-throughput"),
                Arguments.of(NO_BANDWIDTH.replace("23.3", "0.002"), ""),
                Arguments.of(
                        TABLE.replace("# Out", "1048576 1 float sum -1 9e6 0.00 0.00 0 9e6 0.00 0.00 0\n# Out"),
                        "FAIL no-throughput"),
                Arguments.of(IN_PLACE_UNCHECKED, "ERROR unvalidated"),
                Arguments.of(IN_PLACE_UNCHECKED.replace("all_reduce", "alltoall"), ""),
                Arguments.of(IN_PLACE_UNCHECKED.replace("all_reduce", "sendrecv"), ""),
                Arguments.of(TABLE.replace(" #wrong", "").replace(".00  0", ".00"), "ERROR unvalidated"),
                Arguments.of(TABLE.replace("  sum  ", "  "), ""),
                Arguments.of(
                        TABLE.replace("#wrong", "#wrong i_min i_max i_p99 i_cv%")
                                .replace(".00  0", ".00  0  7.1  7.9  7.9  2.00"),
                        ""),
                Arguments.of(logged(TABLE, SOCKET), ""),
                Arguments.of(logged(ON_TWO_NODES, SOCKET), "PASS tcp-fallback"),
                Arguments.of(logged(ON_TWO_NODES, "NCCL_IB_DISABLE set by environment to 1.", SOCKET), ""),
                Arguments.of(
                        logged(ON_TWO_NODES, "NET/IB : Unable to open device mlx5_0", SOCKET), "FAIL tcp-fallback"));
    }

    @ParameterizedTest
    @MethodSource("savedLogs")
    void aSavedLogMustShowACheckedTransfer(String log, String findings) throws IOException {
        JobResult result = LogVerifier.of(new RcclJobFactory(), Map.of())
                .verify(List.of(Files.writeString(folder.resolve("saved.log"), log)))
                .jobs()
                .get(0);

        assertThat(summary(result)).isEqualTo(findings);
        assertThat(SavedOutputTest.values(result, "bus_bw")).hasSizeGreaterThanOrEqualTo(6);
    }

    static Stream<Arguments> liveLogs() {
        String ofi = "NET/OFI Selected provider is ";
        return Stream.of(
                Arguments.of("active", logged(TABLE, "Using network IBext_v8"), ""),
                Arguments.of("active", logged(TABLE, ofi + "efa", CHANNEL + "NET/AWS Libfabric/0"), ""),
                Arguments.of("active", logged(TABLE, ofi + "tcp", CHANNEL + "NET/Libfabric/0"), "ERROR tcp-fallback"),
                Arguments.of("active", logged(TABLE, SOCKET, CHANNEL + "P2P/MNNVL"), ""),
                Arguments.of(
                        "active",
                        logged(TABLE, CHANNEL + "P2P/IPC", "Ring 00 : 1 -> 2 [send] via NET/Socket/0"),
                        "ERROR tcp-fallback"),
                Arguments.of("active", TABLE, "ERROR no-transport"),
                Arguments.of("none", logged(TABLE, SOCKET), "PASS tcp-fallback"),
                Arguments.of("none", TABLE.replace("validation: 1", "validation: 0"), "ERROR unvalidated"),
                Arguments.of("none", TABLE.replace(".00  0", ".00  N/A"), "ERROR unvalidated"));
    }

    @ParameterizedTest
    @MethodSource("liveLogs")
    void aLiveRunMustShowItsChecksAndItsTransport(String rdma, String log, String findings) {
        assertThat(summary(run(cluster("a,b", "cvs-rdma " + rdma, FakeReply.printing(log)))))
                .isEqualTo(findings);
    }

    @ParameterizedTest
    @CsvSource({"down, FAIL", "none, ERROR", "off, ERROR"})
    void theNodeThatForcedTheOthersOntoTcpIsNamed(String rdma, Verdict verdict) {
        FakeOrchestrator cluster = cluster("a,b", "cvs-rdma active", FakeReply.printing(logged(TABLE, SOCKET)))
                .replyOn("b", "check()", FakeReply.printing("cvs-rdma " + rdma + "\ncvs-rccl all_reduce none\n"));

        JobResult result = run(cluster);

        assertThat(summary(result)).isEqualTo(verdict + " tcp-fallback");
        assertThat(result.findings().get(0).node()).contains("b");
        assertThat(result.nodes().values()).doesNotContain(Verdict.PASS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | tcp_interface  | No network interfaces were found for out-of-band communications. We require
            5 | ranks_per_node | Invalid number of GPUs: 2 requested but only 1 were found.
            2 | ranks_per_node | b: Test HIP failure common.cu:1 'invalid device ordinal'
            3 | ranks_per_node | b:7:7 [0] init.cc:1 NCCL WARN Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 5000
            2 | max_size       | b: Test CUDA failure common.cu:1 'out of memory'
            1 | pml            | No components were able to be opened in the pml framework.
            1 | ucx_tls        | [b:7:0]  ucp_context.c:1276 UCX  ERROR no usable transports/devices (asked bogus)
            1 | mca            | A requested component was not found, or was unable to be opened.  This
            1 | mpi_dir        | bash: line 1: prted: command not found
            0 | cycles         | all_reduce_perf: invalid option -- 'N'
            0 | extra_args     | all_reduce_perf: unrecognized option '--fast'
            """)
    void aMistakeInTheSetUpIsAnErrorThatNamesItsKey(int exitCode, String key, String line) {
        JobResult result =
                run(cluster("a,b", "", FakeReply.printing(line + "\n").exit(exitCode)));

        assertThat(summary(result)).isEqualTo("ERROR not-run");
        assertThat(result.findings().get(0).message()).contains(key).endsWith(line);
    }

    @Test
    void aTypeThatTheBuildLacksIsAnError() {
        config.types(List.of("fp8_e4m3"));
        String log = "invalid type fp8_e4m3, defaulting to float .. \n" + TABLE;

        assertThat(run(cluster("a,b", "", FakeReply.printing(log))).findings())
                .singleElement()
                .matches(finding ->
                        finding.verdict() == Verdict.ERROR && finding.message().contains("check types"));
    }

    @Test
    void aNodeWithTooFewGpusForTheRanksThatWereAskedForIsNamed() {
        FakeReply refusal = FakeReply.printing("Invalid number of GPUs: 2 requested but only 1 were found.\n")
                .exit(5);
        FakeOrchestrator cluster = cluster("a,b", "cvs-gpus 2", refusal)
                .replyOn("b", "check()", FakeReply.printing("cvs-gpus 1\ncvs-rccl all_reduce none\n"));

        assertThat(run(cluster).findings())
                .filteredOn(Finding::blocks)
                .flatMap(finding -> finding.node().stream().toList())
                .containsExactly("b");
    }

    @ParameterizedTest
    @CsvSource({"1, 1, ERROR too-few-ranks", "4, 3, ERROR gpu-count", "4, 2, ''"})
    void theRanksFollowFromTheGpus(int gpus, int perRank, String findings) {
        config.ranksPerNode(0).gpusPerThread(perRank);

        assertThat(summary(run(cluster("a", "cvs-gpus " + gpus, FakeReply.printing(TABLE)))))
                .isEqualTo(findings);
    }

    @ParameterizedTest
    @CsvSource({"-i 1M, step_factor", "--minbytes=8, min_size", "-g2, gpus_per_thread"})
    void anOptionThatWouldOverrideAKeyIsRefused(String words, String key) {
        assertThatThrownBy(config.addExtraArgs(words.split(" ", -1))::build).hasMessageContaining(key);
    }

    private static String logged(String table, String... texts) {
        return table.replace(
                "#    out-of-place",
                "a:7:7 [0] NCCL INFO " + String.join("\na:7:7 [0] NCCL INFO ", texts) + "\n#    out-of-place");
    }

    private static FakeOrchestrator cluster(String nodes, String survey, FakeReply launch) {
        return FakeOrchestrator.of(nodes)
                .reply("exec ", launch)
                .reply("check()", FakeReply.printing(survey + "\ncvs-rccl all_reduce none\n"));
    }

    private static String summary(JobResult result) {
        return String.join(
                ", ",
                result.findings().stream()
                        .map(finding -> finding.verdict() + " " + finding.code())
                        .toList());
    }

    private JobResult run(FakeOrchestrator cluster) {
        JobSpec job =
                JobSpec.builder("rccl", new RcclJobFactory(), config.build()).build();
        return cluster.runner().run(Suite.of("s", List.of(job))).jobs().get(0);
    }
}
