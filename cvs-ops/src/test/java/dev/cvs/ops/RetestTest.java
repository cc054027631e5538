package dev.cvs.ops;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.cvs.internal.RandomTokens;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import dev.cvs.testkit.FakeJob;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetestTest {

    private static final Suite COLLECTIVE =
            Suite.parse("jobs: [{type: rccl, thresholds: {metric: peak_bus_bw, min: 300}}]");

    @TempDir
    Path folder;

    private static RunResult earlier() {
        FakeOrchestrator cluster =
                FakeOrchestrator.of("n[1-6]").job("command", FakeJob.ok().failOn("n[1-2]", "broken", "it is broken"));
        return cluster.runner().run(Suite.parse("jobs: [{type: command, config: {run: x}}]"));
    }

    @ParameterizedTest
    @CsvSource({"n2, ERROR, FAIL", "n6, PASS, PASS"})
    void aCollectiveTakesGoodPartnersWhoAreNotInTheResult(String slow, Verdict node, Verdict run) {
        FakeOrchestrator cluster = FakeOrchestrator.of("n[1-6]")
                .job("rccl", FakeJob.ok().measure("peak_bus_bw", 330).measureOn(slow, "peak_bus_bw", 100));

        RunResult result =
                cluster.runner().withNodes(List.of("n2")).withPeers(earlier()).run(COLLECTIVE);

        assertThat(result.nodes()).isEqualTo(Map.of("n2", node));
        assertThat(result.verdict()).isEqualTo(run);
        assertThat(result.jobs().get(0).facts()).containsEntry(JobResult.PARTNERS, "n[3-5]");
    }

    @Test
    void aloneANodeCannotPassACollective() {
        FakeOrchestrator cluster =
                FakeOrchestrator.of("n[1-6]").job("rccl", FakeJob.ok().measure("peak_bus_bw", 330));

        assertThat(cluster.runner().withNodes(List.of("n2")).run(COLLECTIVE).nodes())
                .isEqualTo(Map.of("n2", Verdict.ERROR));
    }

    @Test
    void aFaultThatShowedOnlyBesideOthersShowsInTheRetestToo() {
        GpuServers.Build odd = GpuServers.Build.of("nvidia");
        odd.model = "NVIDIA A100-SXM4-80GB";
        SuiteRunner runner = new GpuServers(folder, "n[1-5]")
                .add("n1", odd)
                .add("n[2-5]", GpuServers.Build.of("nvidia"))
                .cluster
                .runner();
        Suite health = Suite.parse("jobs: [{type: health, config: {checks: gpu}}]");
        RunResult first = runner.run(health);

        assertThat(runner.withNodes(first.failedNodes())
                        .withPeers(first)
                        .run(health)
                        .nodes())
                .isEqualTo(Map.of("n1", Verdict.FAIL));
    }

    @Test
    void slowNodesAreNotComparedOnlyWithEachOther() {
        FakeOrchestrator cluster = FakeOrchestrator.of("n[01-16]")
                .reply(
                        command -> true,
                        command -> FakeReply.printing(
                                command.env().get("CVS_NODES").matches(".*n0[1-3].*") ? "50\n" : "100\n"));
        Suite search = Suite.parse("""
                jobs: [{type: command, locate: {metric: v}, config: {run: x, metrics: {name: v, pattern: '(.+)', better: higher}}}]
                """);
        RunResult first = cluster.runner().run(search);

        assertThat(cluster.runner()
                        .withNodes(first.failedNodes())
                        .withPeers(first)
                        .run(search)
                        .failedNodes())
                .containsExactly("n01", "n02", "n03");
    }

    @Test
    void aRepairedNodeIsHeldToItsPeersPartsAndDoesNotPassIfTheyAreSilent() {
        GpuServers servers = new GpuServers(folder, "n[1-4]").add("n[1-4]", GpuServers.Build.of("nvidia"));
        Suite health = Suite.parse("jobs: [{type: health, config: {checks: gpu}}]");
        SuiteRunner retest = servers.cluster
                .runner()
                .withNodes(List.of("n1"))
                .withPeers(servers.cluster.runner().run(health));

        assertThat(retest.run(health).jobs().get(0).facts()).containsEntry(JobResult.PARTNERS, "n[2-4]");
        List.of("n2", "n3", "n4").forEach(node -> servers.cluster.cutOff(node, Duration.ZERO));
        assertThat(retest.run(health).nodes()).isEqualTo(Map.of("n1", Verdict.ERROR));
    }

    private static final String RATE = "run: x, metrics: {name: v, pattern: '(.+)', better: higher}";
    private static final Suite OUTLIERS = Suite.parse(
            "{name: a, jobs: [{type: command, thresholds: {metric: v, outlier: 10%}, config: {" + RATE + "}}]}");

    /** Node n1 prints the first rate, and so on. A dash is a failure. */
    private static SuiteRunner measuring(String rates) {
        List<String> each = Splitter.on(' ').splitToList(rates);
        return FakeOrchestrator.of("n[1-" + each.size() + "]")
                .reply(command -> true, command -> {
                    String rate = each.get(Integer.parseInt(command.node().substring(1)) - 1);
                    return rate.equals("-") ? FakeReply.ok().exit(1) : FakeReply.printing(rate + "\n");
                })
                .runner();
    }

    @Test
    void theNodesUnderTestDoNotOutvoteTheGoodOnes() {
        RunResult first = measuring("500 500 500 - - - - -").run(OUTLIERS);

        RunResult again = measuring("500 500 500 400 400 400 400 495")
                .withNodes(first.failedNodes())
                .withPeers(first)
                .run(OUTLIERS);

        assertThat(again.failedNodes()).containsExactly("n4", "n5", "n6", "n7");
        assertThat(again.nodes()).containsEntry("n8", Verdict.PASS);
    }

    @Test
    void norDoTheyOutvoteTheirPartners() {
        GpuServers.Build odd = GpuServers.Build.of("nvidia");
        odd.model = "NVIDIA A100-SXM4-80GB";
        Suite health = Suite.parse("jobs: [{type: health, config: {checks: gpu}}]");
        RunResult first = servers("n1", "n[2-4]", GpuServers.Build.of("nvidia"))
                .withNodes(List.of("n1"))
                .run(health);

        assertThat(servers("n1", "n[2-4]", odd)
                        .withNodes(List.of("n2", "n3", "n4"))
                        .withPeers(first)
                        .run(health)
                        .nodes()
                        .values())
                .containsOnly(Verdict.ERROR);
    }

    @Test
    void theValuesOfAnotherSuiteAreNoStandard() {
        RunResult other = measuring("150 150 150 150 150").run(Suite.of("b", OUTLIERS.jobs()));

        assertThat(measuring("500 500 500 500 200")
                        .withNodes(List.of("n5"))
                        .withPeers(other)
                        .run(OUTLIERS)
                        .failedNodes())
                .containsExactly("n5");
    }

    @Test
    void suspectsCannotPassAComparisonIfTheEarlierRunHasNoGoodNode() {
        RunResult first = measuring("- - - - - -").run(OUTLIERS);
        SuiteRunner retest = measuring("500 500 500 500 500 500").withPeers(first);

        assertThat(retest.withNodes(List.of("n4", "n5", "n6")).run(OUTLIERS).verdict())
                .isEqualTo(Verdict.ERROR);
        assertThat(retest.withNodes(first.failedNodes()).run(OUTLIERS).verdict())
                .isEqualTo(Verdict.PASS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"- 1 1 1", "1 1 1 1"})
    void aJobOfTheHeadAloneShowsNothingForAnotherNode(String rates) {
        RunResult first = measuring("1 1 - 1").run(OUTLIERS);
        Suite head = Suite.parse("jobs: [{type: command, config: {run_on: head, " + RATE + "}}]");

        assertThat(measuring(rates)
                        .withNodes(List.of("n3"))
                        .withPeers(first)
                        .run(head)
                        .verdict())
                .isEqualTo(Verdict.ERROR);
    }

    @Test
    void aNodeThatLostAGpuInItsRepairDoesNotPass() {
        Suite compute = Suite.parse("jobs: [{type: health, config: {checks: gpu-compute}}]");
        GpuServers.Build seven = GpuServers.Build.of("nvidia");
        seven.gpus = 7;
        RunResult first = servers("n[1-3]", "n4", GpuServers.Build.of("nvidia")).run(compute);

        assertThat(servers("n[1-3]", "n4", seven)
                        .withNodes(List.of("n4"))
                        .withPeers(first)
                        .run(compute)
                        .failedNodes())
                .containsExactly("n4");
    }

    @ParameterizedTest
    @CsvSource({
        // Peers that were all slow excuse nobody.
        "300 300 300 - - - - -, 300 300 300 300 500 500 500 500, n4, FAIL",
        // One peer may be lucky.
        "700 500 500 500, 700 500 500 500, n2, ERROR"
    })
    void aRetestIsNeitherLaxerNorSurerThanAWholeRun(String then, String now, String node, Verdict verdict) {
        RunResult first = measuring(then).run(OUTLIERS);

        assertThat(retest(measuring(now), first).run(OUTLIERS).nodes()).containsEntry(node, verdict);
    }

    private static SuiteRunner retest(SuiteRunner runner, RunResult first) {
        return runner.withNodes(Maps.filterValues(first.nodes(), verdict -> verdict != Verdict.PASS)
                        .keySet())
                .withPeers(first);
    }

    @Test
    void partnersThatHaveSlowedDownDoNotLowerTheBar() {
        Suite suite = Suite.parse(
                "jobs: [{type: health, config: {checks: gpu-compute}, thresholds: {metric: gpu_matmul, outlier: 20%}}]");
        GpuServers.Build slow = GpuServers.Build.of("nvidia");
        slow.tflops = 450;
        RunResult first = servers("n[1-3]", "n4", slow).run(suite);

        assertThat(retest(servers("n1", "n[2-4]", slow), first).run(suite).failedNodes())
                .containsExactly("n4");
    }

    /** Four servers, of which some are odd. */
    private SuiteRunner servers(String usual, String others, GpuServers.Build odd) {
        return new GpuServers(folder.resolve(RandomTokens.next()), "n[1-4]")
                .add(usual, GpuServers.Build.of("nvidia"))
                .add(others, odd)
                .cluster
                .runner();
    }

    @Test
    void partnersThatMeasureNothingAreNoStandard() {
        RunResult other = measuring("300 300 300 500 500 500 500 500").run(Suite.of("b", OUTLIERS.jobs()));

        assertThat(retest(measuring("300 300 300 - - - - -"), other)
                        .run(OUTLIERS)
                        .nodes()
                        .values())
                .containsOnly(Verdict.ERROR);
    }

    @Test
    void aClusterFileWithOnlyTheNodeDoesNotLetItPassACollectiveAlone() {
        FakeJob good = FakeJob.ok().measure("peak_bus_bw", 330);
        RunResult first =
                FakeOrchestrator.of("n[1-4]").job("rccl", good).runner().run(COLLECTIVE);

        assertThat(FakeOrchestrator.of("n3")
                        .job("rccl", good)
                        .runner()
                        .withNodes(List.of("n3"))
                        .withPeers(first)
                        .run(COLLECTIVE)
                        .verdict())
                .isEqualTo(Verdict.ERROR);
    }

    @Test
    void aRetestOfAllNodesIsAWholeRunEvenIfOneDropsOut() {
        Suite suite = Suite.parse("jobs: [{name: up, type: command, config: {run: x}},"
                + " {type: command, needs: up, thresholds: {metric: v, outlier: 10%}, config: {" + RATE + "}}]");

        RunResult again =
                retest(measuring("5 5 5 -"), measuring("- - - -").run(suite)).run(suite);

        assertThat(again.nodesThatAre(Verdict.PASS)).containsExactly("n1", "n2", "n3");
        assertThat(again.facts()).doesNotContainKey(RunResult.ONLY_NODES);
    }

    @Test
    void aPeerThatHasGoneBadIsNoPartnerInTheJobsThatNeedGoodNodes() {
        Suite suite = Suite.parse("jobs: [{name: one, type: rccl}, {name: two, type: rccl, needs: one}]");
        FakeJob good = FakeJob.ok().measure("peak_bus_bw", 330);
        FakeOrchestrator cluster = FakeOrchestrator.of("n[1-6]")
                .job("one", good.failOn("n3", "hot", "it is hot"))
                .job("two", good);

        assertThat(cluster.runner()
                        .withNodes(List.of("n2"))
                        .withPeers(earlier())
                        .run(suite)
                        .jobs())
                .extracting(job -> job.facts().get(JobResult.PARTNERS))
                .containsExactly("n[3-5]", "n[4-6]");
    }

    @Test
    void suspectsThatPassedBesideEachOtherCannotVouchForADrainedNode() {
        SuiteRunner runner = measuring("500 500 500 500 500 300 300 300");
        RunResult whole = runner.run(OUTLIERS);
        Map<String, String> drained =
                Map.of("n6", new Vetting.Result(whole, 1).faults().get("n6"));
        RunResult suspects = runner.withNodes(List.of("n6", "n7", "n8")).run(OUTLIERS);

        RunResult again = runner.withNodes(List.of("n6")).withPeers(suspects).run(OUTLIERS);
        RunResult mended = measuring("500 500 500 500 500 500 300 300")
                .withNodes(List.of("n6"))
                .withPeers(whole)
                .run(OUTLIERS);

        assertThat(DrainReason.objection(drained, "n6", again)).isPresent();
        assertThat(DrainReason.objection(drained, "n6", mended)).isEmpty();
    }
}
