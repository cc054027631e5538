package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static dev.cvs.health.Machines.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkTest {
    @TempDir
    Path folder;

    @Test
    void namesThePortThatIsDownSlowOrWithoutItsGid() {
        JobResult result = new Machines(folder, "n[1-5]")
                .port("n[1-4]", "bnxt_re-0", "ACTIVE", 400)
                .port("n[1-5]", "front", "DOWN", 40)
                .port("n2", "bnxt_re-0", "DOWN", 400)
                .port("n3", "bnxt_re-0", "ACTIVE", 200)
                .file("n4", "sys/class/infiniband/bnxt_re-0/ports/1/gids/3", "fe80:0000:0000:0000:0000:0000:0000:0000")
                .check("{checks: rdma, rdma: {devices: bnxt_re-0, rate: 400, gid_index: 3}}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n2 FAIL bnxt_re-0/1 is DOWN (POLLING)",
                        "n3 FAIL bnxt_re-0/1 runs at 200 Gb/s, not 400",
                        "n4 FAIL GID 3 of bnxt_re-0/1 is not set",
                        "n5 FAIL bnxt_re-0 is missing");
    }

    @Test
    void withNothingExpectedTheOddNodeIsNamedEvenIfTheCheckIsOptional() {
        JobResult result = new Machines(folder, "n[1-4]")
                .port("n[1-2]", "mlx5_0", "ACTIVE", 400)
                .port("n3", "mlx5_0", "ACTIVE", 100)
                .check("{checks: rdma, optional: rdma}");

        assertThat(lines(result.findings()))
                .containsExactlyInAnyOrder(
                        "n3 FAIL rdma-rate mlx5_0/1 is 100 Gb/s, but 400 Gb/s on 2 of 3 nodes",
                        "n4 warning not checked: there is no RDMA device",
                        "n4 FAIL rdma-ports is 0, but 1 on 3 of 4 nodes");
    }

    @Test
    void aPortOfAnotherModelThatIsDownEverywhereIsUncabled() {
        JobResult result = new Machines(folder, "n[1-3]")
                .port("n[1-3]", "a", "ACTIVE", 400)
                .port("n[1-3]", "unused", "DOWN", 40)
                .file("n[1-3]", "sys/class/infiniband/unused/board_id", "other")
                .port("n[1-2]", "b", "ACTIVE", 400)
                .port("n3", "b", "DOWN", 400)
                .check("{checks: rdma}");

        assertThat(result.nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS, Verdict.FAIL);
    }

    @ParameterizedTest
    @CsvSource({"2, DOWN, 400, FAIL", "4, DOWN, 400, ERROR", "2, ACTIVE, 100, FAIL", "4, ACTIVE, 100, ERROR"})
    void theOnlyGoodNodePassesAndNoOtherDoes(int count, String state, int rate, Verdict others) {
        JobResult result = new Machines(folder, "n[1-" + count + "]")
                .port("n[1-" + count + "]", "a", "ACTIVE", 400)
                .port("n[1-" + count + "]", "b", state, rate)
                .port("n1", "b", "ACTIVE", 400)
                .check("{checks: rdma}");

        assertThat(result.nodes().values())
                .startsWith(Verdict.PASS)
                .containsOnlyOnce(Verdict.PASS)
                .containsOnly(Verdict.PASS, others);
        assertThat(result.findings())
                .isNotEmpty()
                .allMatch(finding -> finding.labels().containsValue("b/1"));
    }

    @Test
    void aGpusNicIsFoundByTopologyAndNotByBusNumber() {
        Machines machines =
                new Machines(folder, "n1").port("n1", "near", "ACTIVE", 400).port("n1", "far", "ACTIVE", 400);
        Map.of(
                        "class/infiniband/near/device", "switch/0000:80:00.0",
                        "class/infiniband/far/device", "0000:11:00.0",
                        "bus/pci/drivers/amdgpu/0000:10:00.0", "switch/0000:10:00.0")
                .forEach((link, device) -> {
                    machines.file("n1", "sys/devices/" + device + "/current_link_speed", "16.0 GT/s PCIe");
                    Path from = machines.path("n1", "sys/" + link);
                    unchecked(() -> Files.createDirectories(from.getParent()));
                    unchecked(() -> Files.createSymbolicLink(from, machines.path("n1", "sys/devices/" + device)));
                });

        assertThat(lines(
                        machines.check("{checks: rdma, rdma: {pcie_speed: 32}}").findings()))
                .containsExactly("n1 FAIL near has a PCIe link of 16 GT/s, not 32");
    }

    @Test
    void readsInfiniBandLinksWithoutAnInterfaceAndRefusesACutOne() {
        String link =
                "link mlx5_0/1 subnet_prefix fe80:0000:0000:0000 lid 4 sm_lid 1 lmc 0 state ACTIVE physical_state LINK_UP";

        assertThat(Saved.text(folder, link, "rdma").verdict()).isEqualTo(Verdict.PASS);
        assertThat(Saved.text(folder, link, "rdma", "rdma.rate=400").verdict()).isEqualTo(Verdict.ERROR);
        for (int length = 1; length < link.length(); length += 3) {
            assertThat(Saved.text(folder, link + "\n" + link.substring(0, length), "rdma")
                            .verdict())
                    .as(link.substring(0, length))
                    .isEqualTo(Verdict.ERROR);
        }
    }

    @Test
    void theWatcherComparesByNodeDeviceAndCounter() {
        String port = "sys/class/infiniband/mlx5_0/";
        String ethtool =
                "NIC statistics:\n rx_packets: %d\n rx_prio3_discards: %d\n rx_prio4_discards: 5\n rx_err_lane_0_phy: %d\n interrupts: %3$d\n";
        Machines machines = new Machines(folder, "n[1-5]")
                .file("n[1-5]", port + "ports/1/counters/symbol_error", "0")
                .file("n[1-5]", port + "device/net/eth2/mtu", "9000")
                .printing("n[1-5]", "rdma", "link mlx5_0/1 local_ack_timeout_err 1 np_cnp_sent 0\n")
                .printing("n[1-5]", "ethtool", ethtool.formatted(100, 0, 1));

        List<String> findings = machines.watch(
                "nic-counters",
                () -> machines.printing("n1", "ethtool", ethtool.formatted(900, 0, 999))
                        .printing("n1", "rdma", "link mlx5_0/1 local_ack_timeout_err 1 np_cnp_sent 1000\n")
                        .printing("n2", "ethtool", ethtool.formatted(900, 7, 1))
                        .file("n2", port + "ports/1/counters/symbol_error", "18446744073709551615")
                        .printing("n3", "rdma", "link mlx5_0/1 local_ack_timeout_err 2 np_cnp_sent 1001\n")
                        .printing("n4", "ethtool", ethtool.formatted(3, 0, 1))
                        .tool(
                                "n5",
                                "ethtool",
                                "echo 'Cannot get stats strings information: No such device' >&2; exit 71"));

        assertThat(findings)
                .map(line -> line.replaceFirst("(?<=\\d): [a-z ,;]+$", ""))
                .containsExactly(
                        "n2 FAIL mlx5_0/1: symbol_error went from 0 to 18446744073709551615",
                        "n2 warning eth2: rx_prio3_discards went from 0 to 7",
                        "n3 warning mlx5_0/1: local_ack_timeout_err went from 1 to 2",
                        "n3 warning mlx5_0/1: np_cnp_sent went from 0 to 1001",
                        "n4 ERROR eth2 was reset, so errors may be hidden: rx_packets went from 100 to 3",
                        "n5 FAIL eth2 vanished during the job");
    }

    @Test
    void aNamedInterfaceMustBeThereBeforeAndAfter() {
        String ethtool = "[[ $2 == %s ]] || { echo 'No such device' >&2; exit 71; }; echo 'rx_packets: 1'";
        Machines machines = new Machines(folder, "n[1-2]")
                .env("CVS_NICS", "eth1,eth2")
                .tool("n1", "ethtool", ethtool.formatted("eth1"))
                .tool("n2", "ethtool", ethtool.formatted("eth?"));

        assertThat(lines(machines.check("{checks: nic-counters}").findings()))
                .containsExactly("n1 ERROR there is no interface eth2, which CVS_NICS names");
        assertThat(machines.watch("nic-counters", () -> machines.tool("n2", "ethtool", ethtool.formatted("eth2"))))
                .containsExactly(
                        "n1 ERROR before the job: there is no interface eth2, which CVS_NICS names",
                        "n2 FAIL eth1 vanished during the job");
    }

    @Test
    void aNodeWithoutCountersIsNotWatchedAndSaysSo() {
        assertThat(new Machines(folder, "n1").watch("nic-counters", () -> {}))
                .singleElement()
                .asString()
                .startsWith("n1 ERROR before the job: no network adapter has counters");
    }

    @ParameterizedTest
    @CsvSource({
        "active_qps, 9, 1, ''",
        "packet_seq_err, 0, 1, warning",
        "resp_cqe_flush_error, 0, 64, ''",
        "max_retry_exceeded, 0, 1, warning",
        "symbol_error, 0, 2, warning",
        "rx_pci_signal_integrity, 0, 50000, FAIL",
        "link_downed, 0, 1, FAIL",
        "new_err, 0, 1, warning"
    })
    void aCounterIsJudgedByWhatItMeans(String counter, int before, int after, String verdict) {
        Machines machines =
                new Machines(folder, "n1").printing("n1", "rdma", "link a/1 " + counter + " " + before + "\n");

        assertThat(machines.watch(
                        "nic-counters",
                        () -> machines.printing("n1", "rdma", "link a/1 " + counter + " " + after + "\n")))
                .map(line -> line.replaceFirst("n1 (\\w+).*", "$1"))
                .isEqualTo(verdict.isEmpty() ? List.of() : List.of(verdict));
    }
}
