package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static dev.cvs.burnin.Outputs.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PerftestJobTest {
    private static final String OUTLIER = "thresholds: {metric: bandwidth, outlier: 10%}";
    private static final FakeFabric.Speed HEALTHY = (client, server, rail) -> 390;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"2, 2", "3, 3", "4, 2", "7, 3"})
    void everyNodeIsClientOnceAndServerOnce(int count, int rounds) {
        FakeOrchestrator cluster = FakeFabric.of("n[1-" + count + "]", HEALTHY);

        JobResult job = run(cluster, "");

        assertThat(job.nodes().values()).hasSize(count).containsOnly(Verdict.PASS);
        assertThat(cluster.commands().stream().filter(FakeFabric::isClient).map(FakeCommand::node))
                .hasSize(count)
                .doesNotHaveDuplicates();
        assertThat(job.seconds()).as("clients wait 3 s for their servers").isBetween(13.0 * rounds, 15.0 * rounds);
        assertThat(job.facts()).containsEntry("perftest", "6.23");
        assertThat(cluster.running()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 5, 8})
    void aRailThatIsSlowInEitherDirectionIsNamedAndItsPartnersAreNot(int count) {
        for (int index = 1; index <= count; index++) {
            String slow = "n" + index;
            for (String roles : List.of("client", "server", "client server")) {
                FakeFabric.Speed speed = (client, server, rail) -> rail.equals("mlx5_1")
                                && ((client.equals(slow) && roles.contains("client"))
                                        || (server.equals(slow) && roles.contains("server")))
                        ? 190
                        : 390;

                JobResult job = run(FakeFabric.of("n[1-" + count + "]", speed), OUTLIER);

                assertThat(blame(job)).as("%s as %s", slow, roles).containsExactly("FAIL outlier " + slow + " mlx5_1");
            }
        }
    }

    @Test
    void aDeviceAtATenthOfTheSpeedFailsWithoutAThresholdAndOneAtHalfDoesNot() {
        assertThat(blame(run(FakeFabric.of("n[1-4]", slow(38, "n2")), "")))
                .containsExactly("FAIL slow-device n2 mlx5_1");
        assertThat(blame(run(FakeFabric.of("n[1-4]", slow(190, "n2")), ""))).isEmpty();
        assertThat(blame(run(FakeFabric.of("n[1-4]", slow(98, "n2")), "thresholds: {metric: bandwidth, min: 90}")))
                .isEmpty();
    }

    @Test
    void aGoodNodeBetweenTwoSlowOnesIsCleared() {
        JobResult job =
                run(FakeFabric.of("n[1-6]", slow(190, "n2", "n4")), "thresholds: {metric: bandwidth, min: 350}");

        assertThat(blame(job)).containsExactly("FAIL threshold n2 mlx5_1", "FAIL threshold n4 mlx5_1");
    }

    @Test
    void latencyIsJudgedTheOtherWayRound() {
        JobResult job = run(
                FakeFabric.of("n[1-4]", slow(100, "n3")),
                "config: {tests: ib_write_lat}, thresholds: {metric: latency, max: 3}");

        assertThat(blame(job)).containsExactly("FAIL threshold n3 mlx5_1");
        assertThat(values(job, "latency", "mlx5_1", "2B")).contains(8.0).hasSize(4);
    }

    @Test
    void locateNamesTheNodeAndTheDevice() {
        JobResult job = run(FakeFabric.of("n[1-5]", slow(190, "n5")), "locate: {metric: bandwidth}");

        assertThat(blame(job)).containsExactly("FAIL faulty-node n5 mlx5_1");
    }

    @ParameterizedTest
    @CsvSource({"0, transfer-failed", "-1, hung"})
    void aRailThatBreaksOrHangsIsNamed(double speed, String code) {
        JobResult job = run(FakeFabric.of("n[1-4]", slow(speed, "n2")), "");

        assertThat(blame(job)).containsExactly("FAIL " + code + " n2 mlx5_1");
    }

    @Test
    void ofTwoNodesNeitherIsBlamed() {
        JobResult job = run(FakeFabric.of("n[1-2]", slow(190, "n2")), "thresholds: {metric: bandwidth, min: 350}");

        assertThat(blame(job)).containsExactly("FAIL threshold - mlx5_1");
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void aRailThatBreaksEverywhereBlamesNobody() {
        assertThat(blame(run(FakeFabric.of("n[1-4]", (client, server, rail) -> rail.equals("mlx5_0") ? 0 : 390), "")))
                .containsExactly("FAIL transfer-failed - mlx5_0");
    }

    @Test
    void aSlowPathBetweenGoodNodesIsNoPass() {
        FakeFabric.Speed speed = (client, server, rail) -> (client + server + rail).equals("n1n2mlx5_0") ? 40 : 390;

        assertThat(blame(run(FakeFabric.of("n[1-4]", speed), OUTLIER)))
                .containsExactly("ERROR bad-pair n1 mlx5_0", "ERROR bad-pair n2 mlx5_0");
    }

    @Test
    void aPortThatIsDownFailsItsNodeAndTheOthersFindNewPartners() {
        FakeOrchestrator cluster = FakeFabric.of("n[1-4]", HEALTHY)
                .replyOn(
                        "n1",
                        "/sys/class/infiniband",
                        FakeReply.printing(FakeFabric.PORTS.replace("mlx5_1 1 ACTIVE", "mlx5_1 1 DOWN")));

        JobResult job = run(cluster, "");

        assertThat(blame(job)).containsExactly("FAIL rail-down n1 mlx5_1");
        assertThat(values(job, "bandwidth", "mlx5_1")).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"port mlx5_1 1 DOWN 8-15 /pci1/b/nic", ""})
    void aRailThatMostNodesHaveLostIsNoPassForThem(String port) {
        FakeOrchestrator cluster = FakeFabric.of("n[1-7]", HEALTHY);
        List<String> bereft = List.of("n1", "n2", "n4", "n6");
        for (String node : bereft) {
            cluster = cluster.replyOn(
                    node,
                    "/sys/class/infiniband",
                    FakeReply.printing(FakeFabric.PORTS.replaceFirst("port mlx5_1.*", port)));
        }

        JobResult job = run(cluster, "");

        assertThat(blame(job)).isEqualTo(Lists.transform(bereft, node -> "ERROR rail-down " + node + " mlx5_1"));
        assertThat(values(job, "bandwidth", "mlx5_1")).hasSize(3);
    }

    @Test
    void aPortThatIsDownEverywhereIsAWarning() {
        FakeOrchestrator cluster = FakeFabric.of("n[1-3]", HEALTHY)
                .replyOn(
                        "n1",
                        "/sys/class/infiniband",
                        FakeReply.printing(FakeFabric.PORTS + "port mlx5_2 1 DOWN 0-7 /pci2/nic\n"));

        assertThat(run(cluster, "").findings())
                .extracting(Finding::message)
                .containsExactly("mlx5_2 is active on no node");
    }

    @ParameterizedTest
    @CsvSource({"min: 360, FAIL", "min: 300, PASS", "outlier: 10%, FAIL", "outlier: 30%, PASS"})
    void aPathThatLagsALittleIsHeldToTheLimits(String limit, Verdict expected) {
        FakeFabric.Speed speed = (client, server, rail) -> (client + server + rail).equals("n1n2mlx5_0") ? 310 : 390;

        JobResult job = run(FakeFabric.of("n[1-4]", speed), "thresholds: {metric: bandwidth, " + limit + "}");

        assertThat(job.verdict()).isEqualTo(expected);
        assertThat(job.nodes()).doesNotContainValue(Verdict.FAIL);
        assertThat(values(job, "bandwidth", "mlx5_0")).containsOnlyOnce(310.0);
        assertThat(job.findings())
                .filteredOn(finding -> finding.code().equals("slow-pair"))
                .extracting(finding -> finding.node().orElseThrow())
                .containsExactly("n1", "n2");
    }

    @Test
    void aDeviceWithAnotherNameKeepsItsName() {
        FakeOrchestrator cluster = FakeFabric.of("n[1-4]", slow(190, "n3"))
                .replyOn(
                        "n3",
                        "/sys/class/infiniband",
                        FakeReply.printing(FakeFabric.PORTS.replace("mlx5_1", "rocep9s0")));

        assertThat(blame(run(cluster, OUTLIER))).containsExactly("FAIL outlier n3 rocep9s0");
    }

    @Test
    void aNodeThatIsLostOrLacksTheToolDoesNotStopTheRest() {
        FakeOrchestrator cluster = FakeFabric.of("n[1-6]", HEALTHY)
                .replyOn(
                        "n1",
                        "/sys/class/infiniband",
                        FakeReply.ok()
                                .printError("ib_write_bw is not installed\n")
                                .exit(1))
                .cutOff("n4", Duration.ofSeconds(5));

        assertThat(blame(run(cluster, OUTLIER))).containsExactly("ERROR missing-tool n1 -", "ERROR unreachable n4 -");
    }

    @Test
    void neitherOneNodeNorAMissedDeadlinePasses() {
        assertThat(blame(run(FakeFabric.of("n1", HEALTHY), ""))).containsExactly("ERROR too-few-nodes - -");
        assertThat(blame(run(FakeFabric.of("n[1-4]", HEALTHY), "timeout: 20s")))
                .containsExactlyInAnyOrder("ERROR unfinished - -", "FAIL timeout - -");
    }

    @Test
    void eachDeviceUsesItsNearestGpu() {
        FakeOrchestrator cluster = FakeFabric.of("n[1-2]", HEALTHY);

        run(cluster, "config: {gpu_memory: rocm, gid_index: 3, port: 1516, bidirectional: true}");

        assertThat(FakeFabric.railLines(cluster.commands().stream()
                        .filter(FakeFabric::isClient)
                        .findFirst()
                        .orElseThrow()))
                .containsExactly(
                        "rail mlx5_0 1516 0-7 130 ib_write_bw -F -s 1048576 --report_gbits -q 4 -D 10 -b -x 3 -d mlx5_0 -i 1 -p 1516 '--use_rocm=1' --use_rocm_dmabuf n2",
                        "rail mlx5_1 1517 8-15 130 ib_write_bw -F -s 1048576 --report_gbits -q 4 -D 10 -b -x 3 -d mlx5_1 -i 1 -p 1517 '--use_rocm=0' --use_rocm_dmabuf n2");
    }

    @Test
    void gpuMemoryThatWasNotUsedIsNoPass() {
        String log = Outputs.section("mlx5_0", Outputs.bandwidth(1 << 20, 390), 0);
        FakeOrchestrator cluster =
                FakeFabric.of("n[1-2]", HEALTHY).reply(FakeFabric::isClient, command -> FakeReply.printing(log));

        assertThat(blame(run(cluster, "config: {gpu_memory: cuda, devices: mlx5_0}")))
                .containsExactly("ERROR no-gpu-memory - mlx5_0");
    }

    @ParameterizedTest
    @CsvSource({"cuda, 64, true", "cuda, 65, false", "rocm, 2, true", "none, 2, false"})
    void smallMessagesAreNotScatteredIntoGpuMemory(String memory, int size, boolean off) {
        FakeOrchestrator cluster = FakeFabric.of("n[1-2]", HEALTHY);

        run(cluster, "config: {tests: ib_send_lat, gpu_memory: " + memory + ", sizes: " + size + "}");

        assertThat(cluster.commands())
                .filteredOn(command -> !FakeFabric.railLines(command).isEmpty())
                .hasSize(4)
                .allMatch(command -> command.script().contains("export MLX5_SCATTER_TO_CQE") == off);
    }

    @Test
    void withRdmaCmEachRailHasItsOwnAddressesAndAnOldPerftestItsRouteChecked() {
        String addresses = FakeFabric.PORTS + "address mlx5_0 1 eth0 10.0.0.N\naddress mlx5_1 1 eth1 10.0.1.N\n";
        FakeOrchestrator cluster = FakeFabric.of("n[1-2]", HEALTHY)
                .replyOn("n1", "/sys/class/infiniband", FakeReply.printing(addresses.replace(".N", ".1") + "binds\n"))
                .replyOn("n2", "/sys/class/infiniband", FakeReply.printing(addresses.replace(".N", ".2")));

        assertThat(run(cluster, "config: {rdma_cm: true, port: 1516}").verdict())
                .isEqualTo(Verdict.PASS);

        List<String> clients = cluster.commands().stream()
                .filter(FakeFabric::isClient)
                .map(FakeCommand::script)
                .toList();
        assertThat(clients.get(0))
                .contains(
                        "-R -d mlx5_0 -i 1 -p 1516 '--bind_source_ip=10.0.0.1' 10.0.0.2\n",
                        "-R -d mlx5_1 -i 1 -p 1517 '--bind_source_ip=10.0.1.1' 10.0.1.2\n");
        assertThat(clients.get(1)).contains("misrouted mlx5_1 eth1 10.0.1.1 ||\nrail mlx5_1", "-p 1517 10.0.1.1\n");
    }

    @Test
    void aPortThatLacksWhatAKeyNeedsIsAnErrorOfItsNode() {
        FakeOrchestrator cluster = FakeFabric.of("n[1-4]", HEALTHY)
                .replyOn(
                        "n2",
                        "/sys/class/infiniband",
                        FakeReply.printing(FakeFabric.PORTS + "unfit mlx5_1 1 has no GID at gid_index 3\n"));

        assertThat(blame(run(cluster, "config: {gid_index: 3}"))).containsExactly("ERROR not-run n2 mlx5_1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            extra_args: [-R]         | clashes with rdma_cm
            extra_args: [-d, mlx5_0] | clashes with devices
            """)
    void anOptionThatAKeyStandsForIsRefused(String keys, String message) {
        assertThatThrownBy(() -> run(FakeFabric.of("n[1-2]", HEALTHY), "config: {" + keys + "}"))
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"4, PASS", "5, ERROR"})
    void aClientThatWasQuickerThanItsServerIsStartedAgain(int falseStarts, Verdict verdict) {
        AtomicInteger starts = new AtomicInteger();
        String rejected = "Event: RDMA_CM_EVENT_REJECTED; error: 8.\nFailed to connect RDMA CM events.\n";
        FakeOrchestrator cluster = FakeFabric.of("n[1-2]", HEALTHY)
                .reply(
                        command -> FakeFabric.isClient(command)
                                && command.node().equals("n1")
                                && starts.incrementAndGet() <= falseStarts,
                        command -> FakeReply.printing(Outputs.section("mlx5_0", rejected, 139)
                                + Outputs.section("mlx5_1", Outputs.bandwidth(1 << 20, 390), 0)));

        assertThat(run(cluster, "").verdict()).isEqualTo(verdict);
        assertThat(starts).hasValue(5);
    }

    @Test
    void aClientThatConnectedAtItsSecondTryPasses() {
        String log = "Event: RDMA_CM_EVENT_REJECTED; error: 8.\nFailed to handle RDMA CM event.\n"
                + Outputs.bandwidth(1 << 20, 390);
        FakeOrchestrator cluster = FakeFabric.of("n[1-2]", HEALTHY)
                .reply(
                        FakeFabric::isClient,
                        command -> FakeReply.printing(
                                Outputs.section("mlx5_0", log, 0) + Outputs.section("mlx5_1", log, 0)));

        assertThat(run(cluster, "").findings()).isEmpty();
    }

    private static FakeFabric.Speed slow(double gbits, String... nodes) {
        return (client, server, rail) ->
                rail.equals("mlx5_1") && !Collections.disjoint(List.of(nodes), List.of(client, server)) ? gbits : 390;
    }

    private JobResult run(FakeOrchestrator cluster, String keys) {
        Path file = Outputs.write(folder, "suite.yaml", "jobs: [{type: perftest, " + keys + "}]");
        return cluster.runner().run(Suite.read(file)).jobs().get(0);
    }
}
