package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlatformCheckTest {
    private static final String LSPCI = """
            0000:04:00.0 PCI bridge: Some Switch
            \tControl: I/O+
            \t\tLnkSta:\tSpeed 32GT/s, Width x16
            \t\tACSCtl:\tSrcValid- TransBlk-
            0000:05:00.0 Processing accelerators: Advanced Micro Devices, Inc. [AMD/ATI] Test
            \tControl: I/O+
            \t\tDevSta:\tCorrErr- NonFatalErr+ FatalErr- UnsupReq+
            \t\tLnkCap:\tPort #0, Speed 32GT/s, Width x16, ASPM L1
            \t\tLnkSta:\tSpeed 32GT/s, Width x16 (ok)
            \t\tUESta:\tDLP- SDES- UnsupReq+
            \tKernel driver in use: amdgpu
            """;

    @TempDir
    Path folder;

    @Test
    void comparesVersionsExactly() {
        JobResult result = new Machines(folder, "n[1-3]")
                .file("n1", "rocm/.info/version", "7.0.2-56")
                .file("n2", "rocm/.info/version", "7.0.21-56")
                .check(
                        "{checks: platform, platform: {rocm: 7.0.2, os: Plan 9.1 LTS, kernel: 6.8.0-60-generic, numa_balancing: false, boot_options: iommu=pt}}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n2 FAIL rocm is 7.0.21, not 7.0.2", "n3 ERROR rocm should be 7.0.2, but cannot be found");
        assertThat(result.facts())
                .containsEntry("rocm", "7.0.2 (n1); 7.0.21 (n2)")
                .containsEntry("os", "Plan 9.1 LTS");
    }

    @Test
    void namesTheOddOneOut() {
        Machines machines = new Machines(folder, "n[1-5]")
                .file("n[2-5]", "sys/class/iommu/ivhd0/name", "")
                .file("n[1-5]", "sys/class/dmi/id/bios_version", "1.4")
                .file("n2", "sys/class/dmi/id/bios_version", "1.40")
                .file("n3", "proc/meminfo", "MemTotal: 1023000000 kB")
                .file("n4", "proc/meminfo", "MemTotal: 1055990000 kB")
                .file(
                        "n5",
                        "usr/local/cuda/version.json",
                        "{\"cuda\": {\"name\": \"CUDA SDK\", \"version\": \"12.4.1\"}}");

        assertThat(lines(machines.check("{checks: platform}").findings()))
                .containsExactlyInAnyOrder(
                        "n1 FAIL iommu is off, but pt on 4 of 5 nodes",
                        "n2 FAIL bios is 1.40, but 1.4 on 4 of 5 nodes",
                        "n3 FAIL memory is 975.609 GiB, but 1007.08 GiB on 4 of 5 nodes",
                        "n5 FAIL cuda is 12.4.1, but none on 4 of 5 nodes");
        assertThat(machines.check("{checks: platform, tolerate: [bios, cuda]}")
                        .nodes()
                        .values())
                .containsExactly(Verdict.FAIL, Verdict.PASS, Verdict.FAIL, Verdict.PASS, Verdict.PASS);
    }

    @Test
    void ofTwoThatDifferNeitherIsBlamedOrCleared() {
        JobResult result = new Machines(folder, "n[1-2]")
                .file("n2", "proc/sys/kernel/osrelease", "5.15")
                .check("{checks: platform}");

        assertThat(result.nodes().values()).containsExactly(Verdict.ERROR, Verdict.ERROR);
    }

    @Test
    void firmwareThatIsExpectedMustBeThere() {
        JobResult result = new Machines(folder, "n[1-2]")
                .tool("n1", "amd-smi", Smi.healthyAmd())
                .check("{checks: platform, platform: {firmware: {RLC: 6, VCN: 9}}}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n1 FAIL firmware RLC of GPU 0 is 65, not 6",
                        "n1 ERROR firmware VCN of GPU 0 is not listed, not 9",
                        "n2 ERROR amd-smi is not installed");
    }

    @Test
    void readsPcieFlagsLiterallyAndNeedsToSeeThem() {
        JobResult result = new Machines(folder, "n[1-5]")
                .printing("n1", "lspci", LSPCI)
                .printing("n2", "lspci", LSPCI.replace("SrcValid-", "SrcValid+"))
                .printing("n3", "lspci", LSPCI.replace("x16 (ok)", "x8 (downgraded)"))
                .printing("n4", "lspci", LSPCI.replace(" FatalErr-", " FatalErr+"))
                .printing("n5", "lspci", "0000:04:00.0 PCI bridge: Some Switch\n\tCapabilities: <access denied>\n")
                .check("{checks: platform, platform: {acs: false}}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n2 FAIL acs is on, not off",
                        "n3 FAIL the GPU at 0000:05:00.0 has a link of 32 GT/s x8, but can do 32 GT/s x16",
                        "n4 FAIL 0000:05:00.0 has had a fatal PCIe error",
                        "n5 ERROR lspci shows ACS only with -vv, and only to root");
    }

    @Test
    void linksThatCannotBeSeenAreAWarning() {
        JobResult result = new Machines(folder, "n[1-2]")
                .tool("n1", "lspci", "echo 'no access' >&2; exit 1")
                .printing("n2", "lspci", "0000:05:00.0 3D controller: NVIDIA Test\n\tCapabilities: <access denied>\n")
                .check("{checks: platform}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n1 warning ACS and PCIe links are not checked: lspci exited with 1: no access",
                        "n2 warning ACS and PCIe links are not checked: lspci shows them only to root");
    }

    @Test
    void savedOutputCannotMeetALimitThatItDoesNotShow() {
        assertThat(Saved.text(folder, LSPCI, "platform", "platform.kernel=6.8").verdict())
                .isEqualTo(Verdict.ERROR);
        assertThat(Saved.text(
                                folder,
                                LSPCI.substring(0, LSPCI.indexOf("(ok)"))
                                        .replaceFirst("\tControl", "\tKernel driver in use: pcieport\n\tControl"),
                                "platform")
                        .verdict())
                .isEqualTo(Verdict.ERROR);
        assertThatThrownBy(() -> Saved.text(folder, LSPCI, "platform", "gpu.count=8"))
                .hasMessageContaining("would not apply");
    }
}
