package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuCheckTest {
    @TempDir
    Path folder;

    @Test
    void namesTheHotGpuAndTheNodeThatLacksOne() {
        JobResult result = new Machines(folder, "n[1-4]")
                .printing("n[1-2]", "nvidia-smi", Smi.nvidia(30, 30))
                .printing("n3", "nvidia-smi", Smi.nvidia(30, 93))
                .printing("n4", "nvidia-smi", Smi.nvidia(30))
                .check("{checks: gpu}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n3 FAIL GPU 1 (0000:11:00) is at 93 C, above the limit of 90",
                        "n4 FAIL gpu-count is 1, but 2 on 3 of 4 nodes");
        assertThat(result.findings().get(0).labels()).containsEntry("device", "gpu1");
        assertThat(result.findings().get(0).evidence().orElseThrow().text()).contains("93 C");
        assertThat(result.nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS, Verdict.FAIL, Verdict.FAIL);
    }

    @Test
    void readsAmdSmiAndCountsAPartitionedGpuOnce() {
        String process =
                "{\"process_info\": {\"name\": \"%s\", \"pid\": 7, \"mem_usage\": {\"value\": %d, \"unit\": \"B\"}}}";
        JobResult result = new Machines(folder, "n[1-3]")
                .tool(
                        "n1",
                        "amd-smi",
                        Smi.amd(40, 0, process.formatted("python3", 0) + "," + process.formatted("/bin/mine", 9), "[]"))
                .tool("n2", "amd-smi", Smi.amd(99, 2, "", "[]"))
                .tool("n3", "amd-smi", Smi.amd(40, 0, process.formatted("train", 9), "{\"page_address\": 1}"))
                .check("{checks: gpu, gpu: {count: 1, allowed_processes: mine}}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n2 FAIL GPU 0 (0000:05:00) is at 99 C, above the limit of 90",
                        "n2 FAIL GPU 0 (0000:05:00) has 2 uncorrected ECC errors",
                        "n3 FAIL GPU 0 (0000:05:00) is in use by train (pid 7)",
                        "n3 FAIL GPU 0 (0000:05:00) has 1 bad pages that wait for a reset");
    }

    @Test
    void fallsBackOnRocmSmiAndTheDriversCounts() {
        JobResult result = new Machines(folder, "n1")
                .printing("n1", "rocm-smi", """
                        {"card0": {"PCI Bus": "0000:0A:00.0", "Temperature (Sensor junction) (C)": "41.0",
                                   "GPU Memory Allocated (VRAM%)": "1"},
                         "system": {"PID12": "train, 1, 4096, 0, 0", "PID13": "idle, 0, 0, 0, 0"}}
                        """)
                .file("n1", "sys/bus/pci/drivers/amdgpu/0000:0a:00.0/ras/umc_err_count", "ue: 1\nce: 0")
                .check("{checks: gpu, gpu: {count: 1}}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n1 FAIL a GPU is in use by train (pid 12)",
                        "n1 FAIL GPU 0 (0000:0a:00) has 1 uncorrected ECC errors");
    }

    @Test
    void noToolNoGpuAndAFailingToolNeverPass() {
        Machines machines = new Machines(folder, "n[1-5]")
                .tool("n2", "nvidia-smi", "echo 'No devices were found'; exit 6")
                .tool("n3", "nvidia-smi", "echo 'Driver/library version mismatch'; exit 18")
                .tool("n4", "nvidia-smi", "exit 0")
                .tool(
                        "n5",
                        "nvidia-smi",
                        "echo 'Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error'; exit 255");

        assertThat(machines.check("{checks: gpu}").nodes().values())
                .containsExactly(Verdict.ERROR, Verdict.ERROR, Verdict.ERROR, Verdict.ERROR, Verdict.FAIL);
        assertThat(machines.check("{checks: platform, optional: gpu}").nodes().values())
                .containsExactly(Verdict.PASS, Verdict.PASS, Verdict.ERROR, Verdict.ERROR, Verdict.FAIL);
        assertThat(new Machines(folder, "m1")
                        .check("{checks: gpu, optional: gpu}")
                        .verdict())
                .isEqualTo(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HW Slowdown : Not Active | HW Slowdown : Active | FAIL | gpu-throttled
            SW Power Cap : Not Active | SW Power Cap : Active | PASS |
            DRAM Uncorrectable : 0 | DRAM Uncorrectable : 1 | FAIL | gpu-ecc
            DRAM Correctable : 0 | DRAM Correctable : 4 | PASS | gpu-ecc-corrected
            Correctable Error : 0 | Correctable Error : 2 | PASS | gpu-retired-pages
            Pending : No | Pending : Yes | FAIL | gpu-needs-reset
            Action : None | Action : Reset | FAIL | gpu-needs-reset
            Occurred : No | Occurred : Yes | FAIL | gpu-memory-worn
            Current : 16x | Current : 8x | FAIL | gpu-pcie-width
            Current : 5 | Current : 3 | FAIL | gpu-pcie-speed
            Used : 1 MiB | Used : 500 MiB | FAIL | gpu-memory-used
            30 C | N/A | ERROR | not-measured
            30 C | 30,5 C | ERROR | unreadable
            30 C | GPU requires reset | FAIL | gpu-needs-reset
            """)
    void judgesEachReading(String healthy, String changed, Verdict verdict, String code) {
        Saved saved = Saved.text(
                folder,
                Smi.nvidia(30, 31).replaceFirst(healthy, changed),
                "gpu",
                "gpu.idle=true",
                "gpu.max_temperature=80");

        assertThat(saved.verdict()).isEqualTo(verdict);
        assertThat(saved.codes()).matches(codes -> code == null ? codes.isEmpty() : codes.contains(code));
    }

    @Test
    void aLinkThatSavesPowerIsNotSlow() {
        String dozing =
                Smi.nvidia(30, 30).replaceFirst("Current : 5", "Current : 1").replaceFirst("P0", "P8");

        assertThat(Saved.text(folder, dozing, "gpu", "gpu.pcie_speed=32").verdict())
                .isEqualTo(Verdict.PASS);
    }

    @Test
    void readsTheTablesAndRefusesThemCut() {
        String nvidia = """
                | NVIDIA-SMI 570.1              Driver Version: 570.1      CUDA Version: 12.8     |
                |   0  Test GPU 80GB          On  |   00000000:19:00.0 Off |                    0 |
                | N/A   95C    P0     67W /  700W |       4MiB /  81559MiB |      0%      Default |
                +---------------------------------------------------------------------------------+
                | Processes:                                                                      |
                |    0   N/A  N/A      4242      C   /usr/bin/python3                       4MiB |
                +---------------------------------------------------------------------------------+
                """;
        String rocm = """
                ===== ROCm System Management Interface =====
                GPU[0]\t\t: Temperature (Sensor junction) (C): 95.0
                ===== End of ROCm SMI Log =====
                """;
        String monitor = """
                GPU  POWER  GPU_TEMP  MEM_TEMP  GFX_UTIL
                  0  171 W     95 °C     42 °C       0 %
                """;
        String amd =
                "GPU: 0\n    TEMPERATURE:\n        HOTSPOT: 95 °C\n        MEM: 40 °C\nGPU: 1\n    TEMPERATURE:\n        HOTSPOT: 35 °C\n        MEM: 40 °C\n";
        for (String table : List.of(nvidia, rocm, monitor, amd)) {
            assertThat(Saved.text(folder, table, "gpu").blocking())
                    .singleElement()
                    .asString()
                    .contains("is at 95 C");
            assertThat(Saved.text(folder, table.replace("95", "35") + table, "gpu")
                            .blocking())
                    .as("in a loop")
                    .singleElement()
                    .asString()
                    .contains("is at 95 C");
            String cut = table.replace("95", "35").substring(0, table.length() - 16);
            assertThat(Saved.text(folder, cut, "gpu").verdict()).as(cut).isEqualTo(Verdict.ERROR);
        }
        assertThat(Saved.text(folder, nvidia, "gpu", "gpu.idle=true").blocking())
                .anyMatch(message -> message.endsWith("python3 (pid 4242)"));
    }

    @Test
    void aGpuIsNotIdleMerelyBecauseNothingSaysOtherwise() {
        assertThat(Saved.text(folder, "index, temperature.gpu\n0, 30\n", "gpu", "gpu.idle=true")
                        .blocking())
                .containsExactly("GPU 0 does not report gpu_memory_used");
    }

    @Test
    void aNodeThatLostEveryGpuFailsEvenIfTheCheckIsOptional() {
        Machines machines = new Machines(folder, "n[1-3]")
                .printing("n[1-2]", "nvidia-smi", Smi.nvidia(30))
                .tool("n3", "nvidia-smi", "echo 'No devices were found'; exit 6");

        for (String config :
                List.of("{checks: platform, optional: gpu}", "{checks: gpu, optional: gpu, gpu: {count: 1}}")) {
            assertThat(machines.check(config).nodes().values())
                    .containsExactly(Verdict.PASS, Verdict.PASS, Verdict.FAIL);
        }
    }

    @Test
    void eccCountsAreReadInOlderSpellingsAndMissedWhereOthersHaveThem() {
        String older =
                "[{\"gpu\": 0, \"ecc\": {\"uncorrectable\": 7}}, {\"gpu\": 1, \"ecc\": {\"uncorrectable\": \"N/A\"}}]";

        assertThat(Saved.text(folder, older, "gpu").blocking())
                .containsExactly(
                        "GPU 0 has 7 uncorrected ECC errors", "GPU 1 does not count ECC errors, though others do");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        index, temperature.gpu, rack                             | 0, 30, a                  | PASS  |
        index, name                                              | 0, T                      | ERROR | not-measured
        name, age                                                | T, 30                     | ERROR | not-measured
        index, heat                                              | 0, 99                     | ERROR | not-measured
        gpu, temp                                                | 0, 99                     | ERROR | unreadable
        index, temperature.gpu, ecc.uncorrected                  | 0, 30, 4                  | ERROR | unreadable
        index, temperature.gpu, temperature.hbm                  | 0, 30, 99                 | ERROR | unreadable
        index, temperature.gpu                                   | 0, [N/A]                  | ERROR | not-measured
        temperature.gpu, ecc.errors.uncorrected.volatile.dram    | 30, 1                     | FAIL  | gpu-ecc
        temperature.gpu, remapped_rows.pending                   | 30, 1                     | FAIL  | gpu-needs-reset
        temperature.gpu, clocks_throttle_reasons.active          | 30, 0x0000000000000008    | FAIL  | gpu-throttled
        temperature.gpu, clocks_event_reasons.active             | 30, 0x0000000000000024    | FAIL  | gpu-throttled
        temperature.gpu, clocks_event_reasons.active             | 30, 0x0000000000000117    | PASS  |
        gpu, gpu_bdf, gpu_uuid                                   | 0, 0000:05:00.0, a        | PASS  |
        """)
    void aColumnThatIsRenamedOrMissingCannotHideAFault(String heading, String row, Verdict verdict, String code) {
        Saved saved = Saved.text(folder, heading + "\n" + row + "\n", "gpu", "gpu.count=1");

        assertThat(saved.verdict()).isEqualTo(verdict);
        assertThat(saved.codes()).isEqualTo(code == null ? List.of() : List.of(code));
    }

    @Test
    void aFullReportOwesEachTemperature() {
        for (String line : List.of("GPU Current Temp : N/A", "GPU Heat : 99 C")) {
            assertThat(Saved.text(folder, Smi.nvidia(30, 31).replace("GPU Current Temp : 30 C", line), "gpu")
                            .blocking())
                    .containsExactly("GPU 0 (0000:10:00) does not report gpu_temperature");
        }
    }

    @Test
    void aLoopWithoutAnIndexDoesNotMultiplyTheGpus() {
        assertThat(Saved.text(folder, "uuid, temperature.gpu\n" + "a, 30\nb, 30\n".repeat(2), "gpu")
                        .values("gpu_count"))
                .containsExactly(2.0);
    }

    @Test
    void theWatcherDoesNotClearAGpuThatCountsNoErrors() {
        Machines machines = new Machines(folder, "n1").printing("n1", "nvidia-smi", Smi.nvidia(30));

        assertThat(machines.watch(
                        "gpu-errors",
                        () -> machines.printing(
                                "n1", "nvidia-smi", Smi.nvidia(30).replace("able : 0", "able : N/A"))))
                .containsExactly("n1 ERROR GPU 0 (0000:10:00) does not count ECC errors");
    }

    @Test
    void theWatcherSeesANewPendingPageWithoutAmdSmi() {
        String ras = "sys/bus/pci/drivers/amdgpu/0000:0a:00.0/ras/";
        Machines machines = new Machines(folder, "n[1-2]")
                .printing("n[1-2]", "rocm-smi", "{\"card0\": {\"PCI Bus\": \"0000:0A:00.0\"}}")
                .file("n1", ras + "umc_err_count", "ue: 0\nce: 0")
                .file("n2", ras + "features", "");

        assertThat(machines.watch(
                        "gpu-errors", () -> machines.file("n1", ras + "gpu_vram_bad_pages", "0x1 : 0x1000 : P")))
                .containsExactly(
                        "n2 ERROR before the job: GPU 0 (0000:0a:00) does not count ECC errors",
                        "n1 FAIL GPU 0000:0a:00: bad_pages_pending went from 0 to 1");
    }

    @Test
    void aLoopThatShowsOnlyFlagsIsJudgedReportByReportToo() {
        String report =
                "==NVSMI LOG==\nAttached GPUs : 1\nGPU 00000000:10:00.0\n    Remapped Rows\n        Pending : %s\n";

        assertThat(Saved.text(folder, report.formatted("No").repeat(2), "gpu").codes())
                .isEmpty();
        assertThat(Saved.text(folder, report.formatted("No") + report.formatted("Yes"), "gpu")
                        .codes())
                .containsExactly("gpu-needs-reset");
    }

    @Test
    void aGpuThatLaterReportsLackDoesNotPassForPresent() {
        String twoThenOne = "index, temperature.gpu\n0, 30\n1, 30\n0, 30\n";

        assertThat(Saved.text(folder, twoThenOne, "gpu").verdict())
                .as("it may have been stopped")
                .isEqualTo(Verdict.PASS);
        assertThat(Saved.text(folder, twoThenOne + "0, 30\n", "gpu").codes()).containsExactly("incomplete");
        assertThat(Saved.text(folder, Smi.nvidia(30, 30) + Smi.nvidia(30), "gpu", "gpu.count=2")
                        .codes())
                .containsExactly("incomplete");
    }

    @Test
    void aLaterSampleOfALoopCounts() {
        Saved saved = Saved.text(folder, "index, temperature.gpu\n0, 30\n1, 30\n0, 97\n1, 30\n", "gpu");

        assertThat(saved.values("gpu_count")).containsExactly(2.0);
        assertThat(saved.blocking()).containsExactly("GPU 0 is at 97 C, above the limit of 90");
        String errors = "[{\"gpu\": 0, \"ecc\": {\"uncorrectable\": %d}}]\n";
        assertThat(Saved.text(folder, errors.formatted(0) + errors.formatted(2), "gpu")
                        .codes())
                .containsExactly("gpu-ecc");
        String xml =
                "<?xml version=\"1.0\" ?>\n<nvidia_smi_log><gpu><temperature><gpu_temp>%d C</gpu_temp></temperature></gpu></nvidia_smi_log>\n";
        assertThat(Saved.text(folder, xml.formatted(30) + xml.formatted(97), "gpu")
                        .codes())
                .containsExactly("gpu-temperature");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{}", "bash: nvidia-smi: command not found", "0, 30, 5 MiB", "index, name"})
    void whatDescribesNoGpuIsAnError(String text) {
        assertThat(Saved.text(folder, text, "gpu").codes()).containsExactly("unreadable");
    }

    @Test
    void theWatcherReportsNewErrorsAndVanishedGpus() {
        String worn = Smi.nvidia(30, 30).replaceFirst("DRAM Uncorrectable : 0", "DRAM Uncorrectable : 3");
        Machines machines = new Machines(folder, "n[1-5]").printing("n[1-4]", "nvidia-smi", worn);

        assertThat(machines.watch(
                        "gpu-errors",
                        () -> machines.printing(
                                        "n2",
                                        "nvidia-smi",
                                        worn.replace("able : 3", "able : 4").replaceFirst("Reset : 0", "Reset : 9"))
                                .printing(
                                        "n3",
                                        "nvidia-smi",
                                        Smi.nvidia(30).replace("Uncorrectable : 0", "Uncorrectable : 3"))
                                .printing("n4", "nvidia-smi", Smi.nvidia(30, 30))))
                .containsExactly(
                        "n5 ERROR before the job: none of nvidia-smi, amd-smi and rocm-smi is installed",
                        "n2 FAIL GPU 0000:10:00: ecc_uncorrected went from 3 to 4",
                        "n2 warning GPU 0000:10:00: pcie_replays went from 0 to 9",
                        "n3 FAIL GPU 0000:11:00 vanished during the job",
                        "n4 ERROR GPU 0000:10:00 was reset, so errors may be hidden: ecc_uncorrected went from 3 to 0");
    }
}
