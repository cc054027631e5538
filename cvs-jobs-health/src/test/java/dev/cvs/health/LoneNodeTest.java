package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is wrong with a node although there is no other to compare it with. */
class LoneNodeTest {
    private static final String SWITCH = "0000:00:01.0/0000:01:00.0";
    private static final String GPU = SWITCH + "/0000:02:00.0/0000:10:00.0";
    private static final String NIC = SWITCH + "/0000:02:01.0/0000:20:00.0";

    @TempDir
    Path folder;

    private Machines node() {
        Machines node = new Machines(folder, "n1")
                .printing("n1", "nvidia-smi", Smi.nvidia(30))
                .printing("n1", "dmesg", "[    0.000000] Linux version 6.8\n");
        Stream.of("0000:00:01.0", SWITCH, SWITCH + "/0000:02:00.0", SWITCH + "/0000:02:01.0")
                .forEach(bridge -> node.pci("n1", bridge, "0x060400", "0x1000", "pcieport"));
        return node.pci("n1", GPU, "0x030200", "0x10de", "nvidia").pci("n1", NIC, "0x020700", "0x15b3", "mlx5_core");
    }

    private static List<String> blocking(Machines node, String config) {
        return lines(
                node.check(config).findings().stream().filter(Finding::blocks).toList());
    }

    @Test
    void settingsAddToTheUsualChecksAndOnlyChecksNarrowsThem() {
        Machines node = node().port("n1", "a", "ACTIVE", 400)
                .printing("n1", "dmesg", "[    1.000000] NVRM: Xid (PCI:0000:10:00): 119, x\n");

        for (String config :
                List.of("{}", "{gpu: {count: 1}}", "{optional: gpu}", "{script: {name: a, run: 'true'}}")) {
            assertThat(node.check(config).findings())
                    .filteredOn(Finding::blocks)
                    .extracting(Finding::code)
                    .contains("xid-119");
        }
        assertThat(blocking(node, "{checks: platform, gpu: {count: 1}}")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        SWITCH + ", current_link_width, 4, the switch at 0000:01:00.0 above",
        GPU + ", current_link_width, 8, the GPU at 0000:10:00.0 has a link of 32 GT/s x8",
        NIC + ", current_link_speed, 2.5 GT/s PCIe, the NIC at 0000:20:00.0 has a link of 2.5 GT/s x16",
        NIC + ", aer_dev_fatal, TOTAL_ERR_FATAL 1, 0000:20:00.0 has had 1 fatal",
        SWITCH + ", aer_dev_nonfatal, TOTAL_ERR_NONFATAL 500, 0000:01:00.0 has had 500 uncorrected"
    })
    void theWholePciePathIsReadFromSysfs(String device, String file, String value, String message) {
        Machines node = node().file("n1", "sys/devices/pci0000:00/" + device + "/" + file, value);

        assertThat(blocking(node, "{checks: platform}"))
                .singleElement()
                .asString()
                .startsWith("n1 FAIL " + message);
    }

    @Test
    void anIdleGpuAndANarrowSlotAreNoFaults() {
        String devices = "sys/devices/pci0000:00/";
        Machines node = node().file("n1", devices + GPU + "/current_link_speed", "2.5 GT/s PCIe")
                .file("n1", devices + NIC + "/current_link_width", "4")
                .file("n1", devices + SWITCH + "/0000:02:01.0/max_link_width", "4");

        assertThat(node.check("{checks: platform}").verdict()).isEqualTo(Verdict.PASS);
    }

    @ParameterizedTest
    @CsvSource({"'', FAIL", "nvidia, ERROR", "vfio-pci, PASS"})
    void aGpuOnTheBusMustBeListed(String driver, Verdict verdict) {
        Machines node = node().pci("n1", "0000:11:00.0", "0x030200", "0x10de", driver);

        assertThat(node.check("{checks: gpu}").verdict()).isEqualTo(verdict);
        assertThat(node.check("{checks: gpu, gpu: {count: 1}}").verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void optionalExcusesNoHardwareThatIsOnTheBus() {
        Machines node = node().tool("n1", "nvidia-smi", "exit 127");

        assertThat(node.check("{checks: platform, optional: [gpu, rdma]}").findings())
                .filteredOn(Finding::blocks)
                .extracting(Finding::code)
                .containsExactly("gpu-hidden", "rdma-device");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "gpu:h100:2(S:0-1) | FAIL",
                "gpu:a:1(S:0),gpu:b:1,shard:8 | FAIL",
                "gpu:1,shard:8 | PASS",
                "(null) | PASS"
            })
    void theGpusThatSlurmHasConfiguredMustBeThere(String gres, Verdict verdict) {
        Machines node = node().env("SLURMD_NODENAME", "n1")
                .tool("n1", "timeout", "exec \"${@:2}\"")
                .printing("n1", "scontrol", "NodeName=n1 Gres=" + gres + " State=IDLE\n");

        assertThat(node.check("{checks: gpu}").verdict()).isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource({"7, FAIL", "'7 8', PASS"})
    void gpusNeedBeIdleOnlyIfNoOtherJobRunsThere(String jobs, Verdict verdict) {
        Machines node = node().env("SLURMD_NODENAME", "n1")
                .env("SLURM_JOB_ID", "7")
                .tool("n1", "timeout", "exec \"${@:2}\"")
                .printing("n1", "squeue", jobs.replace(' ', '\n') + "\n")
                .printing("n1", "nvidia-smi", Smi.nvidia(30).replace("Used : 1 MiB", "Used : 900 MiB"));

        assertThat(node.check("{checks: gpu}").verdict()).isEqualTo(verdict);
    }

    @Test
    void nvSwitchesNeedTheirFabricManager() {
        Machines node = node().file("n1", "proc/driver/nvidia-nvswitch/devices/0000:c0:00.0/information", "")
                .file("n1", "proc/1/comm", "systemd");

        assertThat(blocking(node, "{checks: gpu}"))
                .containsExactly("n1 FAIL the node has NVSwitches, but nv-fabricmanager is not running");
        assertThat(blocking(node.file("n1", "proc/77/comm", "nv-fabricmanage"), "{checks: gpu}"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "400 400 400 400, PASS",
        "400 0 0 0, FAIL",
        "400 400 400 0, ERROR",
        "400 400 400 200, FAIL",
        "400 400 200 200, PASS",
        "400 400 25 25, ERROR"
    })
    void portsAreHeldToTheirTwins(String rates, Verdict verdict) {
        Machines node = node();
        List<String> each = Splitter.on(' ').splitToList(rates);
        for (int i = 0; i < each.size(); i++) {
            node.port("n1", "mlx5_" + i, each.get(i).equals("0") ? "DOWN" : "ACTIVE", Integer.parseInt(each.get(i)));
        }

        assertThat(node.check("{checks: rdma}").verdict()).isEqualTo(verdict);
        assertThat(node.check("{checks: rdma, rdma: {devices: mlx5_0}}").verdict())
                .isEqualTo(Verdict.PASS);
    }

    @Test
    void aPortWithoutASubnetManagerOrWithoutItsAddressDoesNotPass() {
        Machines node = node();
        Stream.of("a", "b", "c", "d", "e").forEach(device -> node.port("n1", device, "ACTIVE", 400));
        node.file("n1", "sys/class/infiniband/a/ports/1/state", "2: INIT")
                .file("n1", "sys/class/infiniband/b/ports/1/gids/3", "0000:0000:0000:0000:0000:0000:0000:0000");

        assertThat(blocking(node, "{checks: rdma}"))
                .containsExactly(
                        "n1 ERROR a/1 is INIT although its link is up; check the subnet manager",
                        "n1 FAIL b/1 has no GID with an IP address, unlike its twins");
    }

    @Test
    void memoryDrivesAndArraysAreLookedAt() {
        Machines node = node().file("n1", "sys/devices/system/edac/mc/mc0/ue_count", "0")
                .file("n1", "sys/devices/system/edac/mc/mc1/ue_count", "2")
                .file("n1", "sys/block/md0/md/degraded", "1")
                .tool(
                        "n1",
                        "nvme",
                        "[ $2 = /dev/nvme0 ] && printf 'critical_warning\\t\\t: 0\\n' || printf 'critical_warning\\t\\t: 0x4\\n'");
        Map.of("nvme0", "live", "nvme1", "dead", "nvme2", "live")
                .forEach((drive, state) -> node.file("n1", "sys/class/nvme/" + drive + "/transport", "pcie")
                        .file("n1", "sys/class/nvme/" + drive + "/state", state));

        assertThat(node.check("{checks: host}").findings())
                .filteredOn(finding -> finding.labels().containsKey("device"))
                .extracting(
                        finding -> finding.verdict() + " " + finding.labels().get("device"))
                .containsExactly("FAIL mc1", "FAIL md0", "FAIL nvme1", "FAIL nvme2");
    }

    @Test
    void aSwitchThatAGpuSharesWithANicIsHeldToWhatTheGpuNeeds() {
        Machines node = node().pci("n1", SWITCH + "/0000:02:02.0", "0x060400", "0x1000", "pcieport")
                .pci("n1", SWITCH + "/0000:02:02.0/0000:03:00.0", "0x020700", "0x15b3", "mlx5_core")
                .file("n1", "sys/devices/pci0000:00/" + SWITCH + "/current_link_width", "8");

        assertThat(blocking(node, "{checks: platform}"))
                .singleElement()
                .asString()
                .contains("above the GPU");
    }

    @Test
    void aBmcWithoutSensorsIsNoFaultOfItsHost() {
        Machines node = node().env("CVS_SUDO", "1").file("n1", "dev/ipmi0", "").tool("n1", "ipmitool", "exit 0");

        assertThat(node.check("{checks: platform, optional: bmc}").verdict()).isEqualTo(Verdict.PASS);
        assertThat(node.check("{checks: [platform, bmc]}").verdict()).isEqualTo(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource({
        "Fan1 | 01h | ok  |  7.1 | 8000 RPM, PASS",
        "Fan1 | 01h | lcr |  7.1 | 200 RPM, FAIL",
        "Fan1 | 01h | lc, ERROR",
        "Fan1 | 200 RPM | cr, ERROR",
        "1 | 11/20/2026 | 08:08:32 | Processor #0x01 | IERR | Asserted, FAIL"
    })
    void savedOutputOfIpmitoolIsJudgedOrRefused(String row, Verdict verdict) {
        assertThat(Saved.text(folder, row + "\n", "bmc").verdict()).isEqualTo(verdict);
    }
}
