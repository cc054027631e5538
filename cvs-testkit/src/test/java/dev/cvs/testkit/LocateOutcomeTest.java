package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.internal.shared.HostList;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Location;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Locate;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the engine concludes on simulated clusters. */
class LocateOutcomeTest {
    private final Locate.Builder options = Locate.by(SimulatedCluster.METRIC);

    @ParameterizedTest
    @CsvSource({"3,n1", "4,n1", "4,n4", "7,n5", "8,n1", "9,n9", "64,n17"})
    void aSlowNodeFailsAndItsPartnersPass(int count, String slow) {
        RunResult result = cluster(count, 0).slow(slow, 0.3).run(options.build());

        JobResult job = result.jobs().get(0);
        assertThat(result.failedNodes()).containsExactly(slow);
        assertThat(result.nodesThatAre(Verdict.PASS)).hasSize(count - 1);
        assertThat(codes(result)).containsExactly("faulty-node");
        Location location = job.location().orElseThrow();
        assertThat(HostList.expand(location.healthy())).isEqualTo(result.nodesThatAre(Verdict.PASS));
        assertThat(location.groups())
                .isNotEmpty()
                .allMatch(group ->
                        (group.verdict() == Verdict.FAIL) == group.nodes().contains(slow)
                                && group.figure().isPresent());
        assertThat(job.measurements())
                .hasSize(count)
                .allMatch(value ->
                        value.value() < 80 == value.node().orElseThrow().equals(slow));
    }

    @Test
    void aHealthyClusterPassesInTheTimeOfTwoRuns() {
        RunResult result = cluster(128, 16).run(options.build());

        assertThat(result.nodesThatAre(Verdict.PASS)).hasSize(128);
        assertThat(result.jobs().get(0).findings()).isEmpty();
        assertThat(result.seconds()).isBetween(120.0, 122.0);
    }

    @Test
    void withTwoNodesNobodyIsBlamed() {
        RunResult result = cluster(2, 0).slow("n2", 0.5).run(options.build(), atLeast(90));

        assertThat(result.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void twoNodesWithoutALimitPassAsUngated() {
        JobResult job = cluster(2, 0).run(options.build()).jobs().get(0);

        assertThat(job.gated()).isFalse();
        assertThat(job.findings()).extracting(Finding::code).containsExactly("one-group");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 32})
    void whenEveryGroupIsBadNoNodeIsBlamed(int count) {
        RunResult result = cluster(count, 0).run(options.build(), atLeast(200));

        assertThat(result.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
        assertThat(result.jobs().get(0).findings())
                .singleElement()
                .extracting(Finding::message)
                .asString()
                .contains("every group is bad", "below the limit of 200");
    }

    @Test
    void mostNodesBeingSlowDoesNotMakeSlowNormal() {
        SimulatedCluster cluster = cluster(16, 0);
        List<String> slow = HostList.expand("n[1-6]");
        slow.forEach(node -> cluster.slow(node, 0.4));

        assertThat(cluster.run(options.build()).failedNodes()).isEqualTo(slow);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 9, 10, 11})
    void aFewFastGroupsShowThatTheRestAreSlow(int count) {
        SimulatedCluster cluster = cluster(16, 0);
        List<String> slow = HostList.expand("n[1-" + count + "]");
        slow.forEach(node -> cluster.slow(node, 0.8));

        RunResult result = cluster.run(options.build());

        assertThat(result.nodesThatAre(Verdict.PASS)).doesNotContainAnyElementsOf(slow);
        assertThat(result.failedNodes()).isSubsetOf(slow);
    }

    @Test
    void anOutlierGateNeedsThreeNodesHoweverOftenTheyRan() {
        Threshold outlier =
                Threshold.on(SimulatedCluster.METRIC).outlier(new Percent(25)).build();

        assertThat(codes(cluster(2, 0).run(options.rounds(4).build(), outlier)))
                .containsExactly("too-few-values", "one-group");
    }

    @Test
    void aNodeThatPassesSometimesIsStillNamed() {
        RunResult result = cluster(32, 0)
                .intermittent("n9", SimulatedCluster.DEAD, 0.5)
                .run(options.rounds(10).build());

        assertThat(result.failedNodes()).containsExactly("n9");
        assertThat(codes(result)).containsExactly("intermittent-node");
    }

    @Test
    void aFailureThatNeverReturnsIsNoPassAndNoBlame() {
        AtomicBoolean struck = new AtomicBoolean();
        RunResult result = cluster(16, 0)
                .fault(group -> group.contains("n3") && !struck.getAndSet(true), SimulatedCluster.DEAD, 1)
                .run(options.build());

        assertThat(result.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(codes(result)).containsExactly("unexplained");
        assertThat(result.nodesThatAre(Verdict.ERROR)).hasSize(2).contains("n3");
        assertThat(result.nodesThatAre(Verdict.PASS)).hasSize(14);
    }

    @Test
    void aBadUplinkNamesTheRackAndADeadNodeBehindItIsStillFound() {
        RunResult result = cluster(40, 8)
                .slowUplink("r2", 0.5)
                .slow("n11", SimulatedCluster.DEAD)
                .run(options.build());

        assertThat(codes(result)).containsExactly("bad-uplink", "faulty-node");
        assertThat(result.jobs().get(0).findings().get(0).labels()).containsEntry("rack", "r2");
        assertThat(result.failedNodes()).containsExactly("n11");
        assertThat(HostList.fold(result.nodesThatAre(Verdict.PASS))).isEqualTo("n[1-8,17-40]");
    }

    @Test
    void betweenTwoRacksNeitherUplinkIsBlamed() {
        RunResult result = cluster(16, 8).slowUplink("r1", 0.5).run(options.build());

        assertThat(result.jobs().get(0).findings())
                .singleElement()
                .extracting(Finding::message)
                .asString()
                .contains("no single uplink");
        assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 10})
    void anExhaustiveSearchNamesABadPair(int count) {
        RunResult result = cluster(count, 0)
                .fault(group -> group.containsAll(List.of("n2", "n5")), 0.5, 1)
                .run(options.exhaustive(true).build());

        assertThat(result.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(codes(result)).containsExactly("bad-pair");
        assertThat(result.nodesThatAre(Verdict.ERROR)).containsExactly("n2", "n5");
        assertThat(result.failedNodes()).isEmpty();
    }

    @Test
    void aFaultThatOnlyManyNodesShowIsNarrowedByHalving() {
        RunResult result = cluster(64, 0)
                .fault(group -> group.size() >= 8 && group.contains("n43"), SimulatedCluster.DEAD, 1)
                .run(options.atScale(true).build());

        assertThat(codes(result)).containsExactly("fault-at-scale");
        assertThat(HostList.fold(result.nodesThatAre(Verdict.ERROR))).isEqualTo("n[41-48]");
        assertThat(result.nodesThatAre(Verdict.PASS)).hasSize(56);
    }

    @Test
    void figuresTooNoisyToShowASlowNodeAreCalledThat() {
        RunResult result = cluster(16, 0).noise(0.35).run(options.build());

        assertThat(codes(result)).contains("noisy");
        assertThat(result.nodesThatAre(Verdict.PASS)).isEmpty();
    }

    @Test
    void anOutlierGateIsAppliedAcrossTheGroups() {
        Threshold outlier =
                Threshold.on(SimulatedCluster.METRIC).outlier(new Percent(10)).build();

        RunResult result = cluster(16, 0)
                .slow("n4", 0.2)
                .run(options.tolerance(new Percent(50)).build(), outlier);

        assertThat(result.failedNodes()).containsExactly("n4");
        assertThat(result.nodesThatAre(Verdict.PASS)).hasSize(15);
    }

    private static SimulatedCluster cluster(int count, int rackSize) {
        return SimulatedCluster.of(LocateCampaign.nodes(count, rackSize), 1).noise(0.01);
    }

    private static Threshold atLeast(double speed) {
        return Threshold.on(SimulatedCluster.METRIC).min(speed).build();
    }

    private static List<String> codes(RunResult result) {
        return result.jobs().get(0).findings().stream()
                .filter(Finding::blocks)
                .map(Finding::code)
                .toList();
    }
}
