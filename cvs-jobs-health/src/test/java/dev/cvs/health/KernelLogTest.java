package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KernelLogTest {
    private static final String BOOT = "[    0.000000] Linux version 6.8.0\n";
    private static final String LOST = "NVRM: Xid (PCI:0000:3b:00): 79, pid=1, GPU has fallen off the bus.\n";
    private static final ImmutableMap<String, String> FAULTS = ImmutableMap.<String, String>builder()
            .put("xid-79", LOST.strip())
            .put("xid-999", "NVRM: Xid (0000:3b:00): 999, something new")
            .put("nvswitch-fatal", "nvidia-nvswitch0: SXid (PCI:0000:c1:00.0): 20034, Fatal, Link 3 LTSSM Fault Up")
            .put("amdgpu-timeout", "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring sdma1 timeout, signaled seq=4")
            .put("amdgpu-error", "[drm:some_function [amdgpu]] *ERROR* something")
            .put(
                    "amdgpu-ras",
                    "amdgpu 0000:05:00.0: amdgpu: socket: 0, die: 1, 10 new uncorrectable hardware errors detected in umc block")
            .put("gpu-init", "amdgpu 0000:05:00.0: amdgpu: hw_init of IP block <psp> failed -22")
            .put(
                    "pcie-fatal",
                    "pcieport 0000:00:01.1: PCIe Bus Error: severity=Uncorrectable (Fatal), type=Inaccessible")
            .put("mce-corrected", "mce: [Hardware Error]: CPU 3: Machine Check: 0 Bank 5: 9c00004001010091")
            .put("mce", "[Hardware Error]: CPU:0 (19:1:1) MC17_STATUS[-|UE|MiscV|AddrV]: 0xbc00080001010135")
            .put("memory-error", "EDAC MC1: 1 UE memory read error on CPU_SrcID#0")
            .put("iommu-fault", "DMAR: [DMA Read NO_PASID] Request device [05:00.0] fault addr 0x1000")
            .put("kernel-crash", "watchdog: BUG: soft lockup - CPU#2 stuck for 22s!")
            .put("nic-error", "mlx5_core 0000:1a:00.0: poll_health:1: device's health compromised - reached miss count")
            .put("oom-kill", "Memory cgroup out of memory: Killed process 9 (python)")
            .buildOrThrow();

    @TempDir
    Path folder;

    @Test
    void everyFaultGetsPastTheNodesFilterAndHasASeverityAndAnAction() {
        String log = FAULTS.values().stream()
                .map(message -> "[   10.000000] " + message + "\n")
                .collect(joining());

        JobResult result = new Machines(folder, "n1")
                .printing("n1", "dmesg", log)
                .check("{checks: kernel-log, kernel_log: {fail_on: warning}}");

        assertThat(result.findings()).extracting(Finding::code).containsExactlyElementsOf(FAULTS.keySet());
        assertThat(result.findings())
                .isNotEmpty()
                .allMatch(finding -> finding.blocks()
                        && finding.labels().containsKey("severity")
                        && finding.message().contains("; action: "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "iommu: Default domain type: Translated; debug: no change",
                "amdgpu 0000:05:00.0: amdgpu: 0 uncorrectable hardware errors detected in umc block",
                "amdgpu 0000:05:00.0: amdgpu: 0 correctable hardware errors detected in total in gfx block",
                "amdgpu 0000:05:00.0: amdgpu: RAS INFO: poison mode is supported",
                "pcieport 0000:00:01.1: AER: enabled with IRQ 26",
                "EDAC MC0: Giving out device to module amd64_edac",
                "ata3: SATA link down (SStatus 0 SControl 300)",
                "mlx5_core 0000:1a:00.0 eth2: Link down",
                "audit: type=1400 apparmor=\"DENIED\" comm=\"GPU reset begin\""
            })
    void ordinaryMessagesDoNotFire(String message) {
        Saved saved = Saved.text(folder, "[    1.000000] " + message, "kernel-log");

        assertThat(saved.codes()).isEmpty();
        assertThat(saved.verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void aLinkFailsOnceItKeepsGoingDown() {
        String flap =
                "[ 5.000000] bnxt_en 0000:05:00.0 ens1: NIC Link is Up, 400000 Mbps\n[ 6.000000] bnxt_en 0000:05:00.0 ens1: NIC Link is Down\n";

        assertThat(Saved.text(folder, flap, "kernel-log").codes()).containsExactly("link-down");
        assertThat(Saved.text(folder, flap.repeat(3), "kernel-log").blocking())
                .singleElement()
                .asString()
                .startsWith("a network link went down on ens1, 3 times");
    }

    @Test
    void anEarlierJobsOwnFaultOrAnOldMessageDoesNotFailTheNode() {
        JobResult result = new Machines(folder, "n[1-4]")
                .printing("n1", "dmesg", BOOT + "[ 8900.000000] NVRM: Xid (PCI:0000:3b:00): 31, pid=1, MMU Fault\n")
                .printing("n2", "dmesg", "[  100.000000] " + LOST)
                .printing("n3", "dmesg", BOOT + "[ 8900.000000] " + LOST)
                .printing("n4", "dmesg", BOOT + "[ 8900.000000] " + LOST.replace("3b", "4c"))
                .check("{checks: kernel-log, kernel_log: {since: 1h, ignore: '0000:4c'}}");

        assertThat(result.nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS, Verdict.FAIL, Verdict.PASS);
    }

    @Test
    void aLogThatHasOverflowedSaysHowFarItReaches() {
        Machines machines = new Machines(folder, "n1").printing("n1", "dmesg", "[ 5400.000000] nothing of note\n");

        assertThat(lines(machines.check("{checks: kernel-log}").findings()))
                .containsExactly("n1 warning the kernel log reaches back only 1h; older faults are not seen");
        assertThat(machines.check("{checks: kernel-log, kernel_log: {since: 30m}}")
                        .findings())
                .isEmpty();
    }

    @Test
    void whatRunsThroughSudoHasALimitOfItsOwnWhereSudoAllowsOne() {
        String sudo = "[[ $2 != -l ]] || { [[ $3 == %s ]]; exit; }; echo \"[ 1.000000] Oops: sudo $*\"";
        JobResult result = new Machines(folder, "n[1-2]")
                // Bash takes it from the environment, so the test does not depend on who runs it.
                .env("EUID", "1000")
                .env("CVS_SUDO", "1")
                .tool("n1", "sudo", sudo.formatted("*"))
                .tool("n2", "sudo", sudo.formatted("*/dmesg"))
                .check("{checks: kernel-log, check_timeout: 40s}");

        assertThat(result.findings())
                .extracting(finding -> finding.evidence().orElseThrow().text().replaceAll(".*Oops: |/.*/", ""))
                .containsExactly("sudo -n timeout -s KILL 43 dmesg", "sudo -n dmesg");
    }

    @Test
    void aLogThatCannotBeReadIsAnErrorButTheJournalServes() {
        JobResult result = new Machines(folder, "n[1-2]")
                .tool("n[1-2]", "dmesg", "echo 'dmesg: read kernel buffer failed: Operation not permitted' >&2; exit 1")
                .printing("n1", "journalctl", "-- No entries --\n")
                .printing("n2", "journalctl", "[    0.000000] n2 kernel: Linux version 6.8.0\n")
                .check("{checks: kernel-log}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n1 ERROR the kernel log cannot be read: dmesg: read kernel buffer failed: Operation not permitted; add the user to the group systemd-journal, or set sudo");
        assertThat(Saved.text(folder, "dmesg: read kernel buffer failed: Operation not permitted", "kernel-log")
                        .verdict())
                .isEqualTo(Verdict.ERROR);
    }

    @Test
    void theWatcherSeesOnlyWhatIsNewByEachNodesOwnLog() {
        String old = BOOT + "[  100.000000] " + LOST;
        Machines machines = new Machines(folder, "n[1-5]").printing("n[1-4]", "dmesg", old);

        List<String> findings = machines.watch(
                "kernel-log",
                () -> machines.printing("n2", "dmesg", old + "[  100.000001] mlx5_core 0000:1a:00.0 eth2: Link down\n")
                        .printing("n3", "dmesg", "[  500.000000] nothing of note\n")
                        .file("n4", "proc/sys/kernel/random/boot_id", "second"));

        assertThat(findings)
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("n5 ERROR before the job: the kernel log cannot be read"),
                        line -> assertThat(line).startsWith("n2 FAIL a network link went down on eth2"),
                        line -> assertThat(line).startsWith("n3 ERROR the kernel log overflowed"),
                        line -> assertThat(line).isEqualTo("n4 FAIL the node rebooted during the job"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NVRM: Xid (PCI:0000:3b:00): 93, pid=1                                   | 1   | 0   | PASS | PASS
            NVRM: Xid (PCI:0000:3b:00): 75, pid=1                                   | 1   | 0   | PASS | FAIL
            NVRM: Xid (PCI:0000:3b:00): 92, high rate                               | 1   | 0   | PASS | PASS
            NVRM: Xid (PCI:0000:3b:00): 92, high rate                               | 500 | 0   | FAIL | FAIL
            NVRM: Xid (PCI:0000:3b:00): 119, pid=1                                  | 1   | 6   | FAIL | FAIL
            NVRM: Xid (PCI:0000:3b:00): 119, pid=1                                  | 1   | 8   | PASS | PASS
            NVRM: Xid (PCI:0000:3b:00): 48, pid=1                                   | 1   | 300 | FAIL | FAIL
            NVRM: Xid (PCI:0000:3b:00): 145, RLW_SRC_TRACK Nonfatal XC0 i0          | 1   | 0   | PASS | PASS
            NVRM: Xid (PCI:0000:3b:00): 145, RLW_SRC_TRACK Nonfatal XC1 i0          | 1   | 0   | PASS | FAIL
            nvidia-nvswitch2: SXid (PCI:0000:c6:00.0): 26006, SOE HALTED            | 1   | 0   | FAIL | FAIL
            nvidia-nvswitch2: SXid (PCI:0000:c6:00.0): 12028, Non-fatal, Link 3     | 1   | 0   | PASS | PASS
            pcieport 0000:00:01.1: PCIe Bus Error: severity=Uncorrected (Non-Fatal) | 500 | 30  | FAIL | FAIL
            eth0: Link up\\n[ %s.000000] eth0: Link down                            | 3   | 0   | FAIL | FAIL
            eth0: Link up\\n[ %s.000000] eth0: Link down                            | 3   | 300 | PASS | PASS
            mlx5_core 0000:4b:00.0: timeout. Will cause a leak of a command resource | 1  | 0   | FAIL | FAIL
            mlx5_core 0000:4b:00.0: Port module event[error]: module 0, Cable error, High Temperature | 1 | 0 | FAIL | FAIL
            """)
    void eventsAreJudgedByTheirMeaningTheirNumberAndTheirAge(
            String message, int times, int days, Verdict live, Verdict saved) {
        long now = 400 * 86_400L;
        long then = now - days * 86_400L;
        String log =
                BOOT + ("[ " + then + ".000000] " + message.replace("\\n", "\n").formatted(then) + "\n").repeat(times)
                        + "[ " + now + ".000000] nothing of note\n";
        Machines node =
                new Machines(folder, "n1").printing("n1", "dmesg", log).file("n1", "proc/uptime", now + ".00 1.00");

        assertThat(node.check("{checks: kernel-log}").verdict()).isEqualTo(live);
        assertThat(Saved.text(folder, log, "kernel-log").verdict()).isEqualTo(saved);
    }

    @Test
    void whatDmesgHasLostComesFromTheJournalAndCountsOnce() {
        String recent = "[ 8990.000000] NVRM: Xid (PCI:0000:3b:00): 63, x\n";
        JobResult result = new Machines(folder, "n[1-2]")
                .printing("n[1-2]", "dmesg", recent)
                .printing("n1", "journalctl", BOOT + "[  100.000000] n1 kernel: " + LOST + recent)
                .check("{checks: kernel-log}");

        assertThat(result.findings())
                .extracting(finding -> finding.node().orElseThrow() + " " + finding.code())
                .containsExactly("n1 xid-79", "n1 xid-63", "n2 missing-tool", "n2 xid-63");
        assertThat(lines(result.findings())).noneMatch(line -> line.contains("2 times"));
    }
}
