package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollectiveJobTest {
    private static final String TIMED = "cvs-collective bytes=1000000000 seconds=0.500000000 done\n";

    private final FakeOrchestrator cluster = FakeOrchestrator.of("n[1-2]")
            .reply("/proc/net/tcp", FakeReply.ok())
            .reply("- --survey", FakeReply.printing("torch=2.9\ngpus=2\n"))
            .replyOn("n1", "'--first=0'", FakeReply.printing(ranks(0, 0) + TIMED))
            .replyOn("n2", "'--first=2'", FakeReply.printing(ranks(2, 0)));

    private static String ranks(int first, int wrong) {
        return "cvs-collective rank=%d wrong=0 done\ncvs-collective rank=%d wrong=%d done\n"
                .formatted(first, first + 1, wrong);
    }

    private JobResult run(TorchCollectiveConfig.Builder config) {
        JobSpec job = JobSpec.builder("gate", new TorchCollectiveJobFactory(), config.build())
                .build();
        return cluster.runner().run(Suite.of("suite", List.of(job))).jobs().get(0);
    }

    @ParameterizedTest
    @CsvSource({"ALL_REDUCE, 3, 12", "BROADCAST, 2, 6", "GATHER, 6, 6", "ALL_GATHER, 6, 24", "ROUND_ROBIN, 2, 2"})
    void derivesTheBandwidths(TorchCollectiveConfig.Operation operation, double bus, double total) {
        JobResult result = run(TorchCollectiveConfig.builder().operation(operation));

        assertThat(result.verdict()).isEqualTo(Verdict.PASS);
        assertThat(result.measurements()).extracting(Measurement::value).containsExactly(0.5, 2.0, bus, total);
    }

    @Test
    void wrongDataFailsTheJobAndBlamesNoNode() {
        cluster.replyOn("n2", "'--first=2'", FakeReply.printing(ranks(2, 5)));

        JobResult result = run(TorchCollectiveConfig.builder());

        assertThat(lines(result.findings())).containsExactly("nobody FAIL rank 3 on n2 received 5 wrong values");
        assertThat(result.measurements()).isEmpty();
    }

    @Test
    void aNodeThatHasLostAGpuDoesNotPassWithTheRest() {
        cluster.replyOn("n2", "- --survey", FakeReply.printing("torch=2.9\ngpus=1\n"))
                .replyOn("n2", "'--first=2'", FakeReply.printing("cvs-collective rank=2 wrong=0 done\n"));

        JobResult result = run(TorchCollectiveConfig.builder());

        assertThat(result.findings()).extracting(Finding::code).containsExactly("gpu-count");
        assertThat(result.nodes().values()).containsExactly(Verdict.PASS, Verdict.ERROR);
    }

    @Test
    void aSilentRankIsNoPass() {
        cluster.replyOn("n2", "'--first=2'", FakeReply.printing("cvs-collective rank=2 wrong=0 done\n"));

        assertThat(lines(run(TorchCollectiveConfig.builder()).findings()))
                .containsExactly("nobody ERROR not every rank confirmed its data");
    }

    @ParameterizedTest
    @CsvSource({"1000, 0.000000000", "0, 0.5"})
    void noBandwidthIsNoPass(String bytes, String seconds) {
        String timed = "cvs-collective bytes=" + bytes + " seconds=" + seconds + " done\n";
        cluster.replyOn("n1", "'--first=0'", FakeReply.printing(ranks(0, 0) + timed));

        assertThat(lines(run(TorchCollectiveConfig.builder()).findings()))
                .containsExactly("nobody ERROR no bandwidth was measured");
    }

    @ParameterizedTest
    @CsvSource({
        "active, IB, PASS",
        "active, Socket, ERROR",
        "down, Socket, ERROR",
        "off, Socket, PASS",
        "none, Socket, PASS"
    })
    void tcpBetweenNodesWithRdmaIsNoPass(String rdma, String network, Verdict verdict) {
        String channel = "n2:7:7 [0] NCCL INFO Channel 00/0 : 3[1] -> 0[0] [send] via NET/" + network + "/0\n";
        cluster.reply("\nsurvey_rdma\n", FakeReply.printing("cvs-rdma " + rdma + "\ntorch=2.9\ngpus=2\n"))
                .replyOn("n2", "\nwatch_nccl\n", FakeReply.printing(channel + ranks(2, 0)));

        JobResult result = run(TorchCollectiveConfig.builder());

        assertThat(result.verdict()).isEqualTo(verdict);
        assertThat(result.facts()).containsEntry("network", network);
    }

    @Test
    void aCrashEndsTheOthersAtOnce() {
        cluster.replyOn("n1", "'--first=0'", FakeReply.ok().hang())
                .replyOn(
                        "n2",
                        "'--first=2'",
                        FakeReply.printing("cvs-collective failed: rank 2: out of memory\n")
                                .exit(1));

        JobResult result = run(TorchCollectiveConfig.builder());

        assertThat(lines(result.findings()))
                .containsExactly("nobody FAIL the ranks on n2 exited with 1: rank 2: out of memory");
        assertThat(result.seconds()).isLessThan(60);
    }

    @Test
    void withinNodesEachIsJudgedAloneAndNoGpuIsAnError() {
        cluster.replyOn("n2", "- --survey", FakeReply.printing("torch=2.9\ngpus=0\n"));

        JobResult result = run(TorchCollectiveConfig.builder().topology(TorchCollectiveConfig.Topology.INTRANODE));

        assertThat(lines(result.findings())).containsExactly("n2 ERROR PyTorch sees no GPU");
        assertThat(result.nodes().values()).containsExactly(Verdict.PASS, Verdict.ERROR);
    }
}
