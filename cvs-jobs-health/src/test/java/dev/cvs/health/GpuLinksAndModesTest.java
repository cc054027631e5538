package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.Shell;
import dev.cvs.result.JobResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuLinksAndModesTest {
    private static final String BOARD = "NVIDIA H100 80GB HBM3";
    private static final String CARD = "NVIDIA H100 PCIe";

    @TempDir
    Path folder;

    /** The links of each GPU, by a letter each: up, slow or down. */
    private static String links(String model, String... gpus) {
        StringBuilder text = new StringBuilder();
        for (int gpu = 0; gpu < gpus.length; gpu++) {
            text.append("GPU " + gpu + ": " + model + " (UUID: GPU-" + gpu + ")\n");
            if (gpus[gpu].matches("D+")) {
                text.append("NVML: Unable to retrieve NVLink information as all links are inActive\n");
                continue;
            }
            for (int link = 0; link < gpus[gpu].length(); link++) {
                text.append("\t Link " + link + ": "
                        + Map.of('U', "26.562 GB/s", 'S', "13.281 GB/s", 'D', "<inactive>")
                                .get(gpus[gpu].charAt(link)) + "\n");
            }
        }
        return text.toString();
    }

    private static String nvidiaSmi(String states, String errors) {
        return "case $2 in -s) printf %%s %s ;; -e) printf %%s %s ;; *) printf %%s %s ;; esac"
                .formatted(
                        Shell.quote(states),
                        Shell.quote("GPU 1: " + BOARD + "\n\t Link 0: FEC Errors - 0: 99\n\t Link 0: " + errors + "\n"),
                        Shell.quote(Smi.nvidia(30, 30).replace("Test GPU", BOARD)));
    }

    @ParameterizedTest
    @CsvSource({
        "true, UUU UUU, ''",
        "true, UDU UUU, gpu-links",
        "true, DDD UUU, gpu-links",
        "true, DDD DDD, gpu-links gpu-links",
        "true, USU UUU, gpu-link-rate",
        "true, DDD, ''",
        "false, DDD DDD, ''",
        "false, UUD UUD DDD, ''",
        "false, UDD UUD, gpu-links"
    })
    void linksAreHeldToTheirTwinsAndOnABoardSomeMustBeUp(boolean onBoard, String states, String codes) {
        Saved saved = Saved.text(folder, links(onBoard ? BOARD : CARD, states.split(" ", -1)), "gpu");

        assertThat(String.join(" ", saved.codes())).isEqualTo(codes);
    }

    @Test
    void aListOfLinksThatIsCutIsAnError() {
        assertThat(Saved.text(folder, links(BOARD, "UUUU", "UU"), "gpu").codes())
                .containsExactly("unreadable");
    }

    @Test
    void aLiveNodeIsAskedForItsLinksAndTheirErrors() {
        String good = links(BOARD, "UUU", "UUU");
        JobResult result = new Machines(folder, "n[1-5]")
                .tool("n1", "nvidia-smi", nvidiaSmi(good, "Rx Errors: 0"))
                .tool("n2", "nvidia-smi", nvidiaSmi(links(BOARD, "UUD", "UUD"), "Rx Errors: 0"))
                .tool("n3", "nvidia-smi", nvidiaSmi(good, "Link recovery failed events: 1"))
                .tool("n4", "nvidia-smi", nvidiaSmi(good, "Replay Errors: 3"))
                .tool("n5", "nvidia-smi", "[ $1 != nvlink ] || exit 3\n" + nvidiaSmi(good, ""))
                .check("{checks: gpu}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n3 FAIL GPU 1 (0000:11:00) has a link that failed to recover",
                        "n4 warning GPU 1 (0000:11:00) has had 3 errors on its links",
                        "n5 ERROR nvlink-states exited with 3",
                        "n2 FAIL gpu-links up on each GPU is 2, but 3 on 3 of 4 nodes");
    }

    @Test
    void theWatcherSeesALinkGoDown() {
        Machines machines = new Machines(folder, "n1")
                .tool("n1", "nvidia-smi", nvidiaSmi(links(BOARD, "UU", "UU"), "Rx Errors: 0"));

        assertThat(machines.watch(
                        "gpu-errors",
                        () -> machines.tool("n1", "nvidia-smi", nvidiaSmi(links(BOARD, "UD", "UU"), "Rx Errors: 2"))))
                .containsExactly(
                        "n1 FAIL GPU 0000:10:00: links_down went from 0 to 1",
                        "n1 warning GPU 0000:11:00: link_errors went from 0 to 2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%s",
                "{\"link_port_status\": %s, \"link_status\": [{\"gpu\": 0, \"link_status\": [\"SELF\", \"U\"]}]}"
            })
    void xgmiLinksAreReadFromEitherFormOfAmdSmi(String form) {
        String ports =
                "[{\"gpu\": 0, \"link_status\": [\"X\", \"U\", \"D\"]}, {\"gpu\": 1, \"link_status\": [\"X\", \"U\", \"U\"]}]";

        assertThat(Saved.text(folder, form.formatted(ports), "gpu").blocking())
                .containsExactly("GPU 0 has 1 links up to the other GPUs, where its twins have 2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mig.mode.current  | Disabled | Enabled           | gpu-mode
            compute_mode      | Default  | Prohibited        | gpu-mode
            ecc.mode.current  | Enabled  | Disabled          | gpu-ecc-mode
            power.limit [W]   | 700 W    | 350 W             | gpu-power-limit
            power.limit [W]   | 700 W    | 680 W             |
            remapped_rows.correctable_inactive | 0 | 0       |
            ecc.errors.corrected.volatile.total | 0 | 48000000 | gpu-ecc-corrected
            """)
    void aGpuThatIsSetUpUnlikeItsTwinsFails(String column, String usual, String odd, String code) {
        String row = "%d, " + BOARD + ", 30, %s\n";
        Saved saved = Saved.text(
                folder,
                "index, name, temperature.gpu, " + column + "\n" + row.formatted(0, odd) + row.formatted(1, usual)
                        + row.formatted(2, usual),
                "gpu");

        assertThat(saved.codes()).isEqualTo(code == null ? List.of() : List.of(code));
        assertThat(saved.blocking()).hasSize(code == null ? 0 : 1).allMatch(message -> message.startsWith("GPU 0 "));
    }

    @Test
    void rocm62sRefusalIsNoFaultAndRocm7sPartitionsComeFromSysfs() {
        String driver = "sys/bus/pci/drivers/amdgpu/0000:05:00.0/current_compute_partition";
        JobResult result = new Machines(folder, "n[1-3]")
                .tool(
                        "n[1-3]",
                        "amd-smi",
                        "[[ $* != *--throttle* ]] || { echo '{\"error\": \"no\", \"code\": -2}'; exit; }\n"
                                + Smi.healthyAmd())
                .file("n[1-2]", driver, "SPX")
                .file("n3", driver, "CPX")
                .check("{checks: gpu}");

        assertThat(lines(result.findings()))
                .containsExactly("n3 FAIL gpu-mode (compute partition) is CPX, but SPX on 2 of 3 nodes");
    }

    @Test
    void rocmSmisTablesOfErrorsAndPartitionsAreJudged() {
        String report = """
                ===== ROCm System Management Interface =====
                ===== Concise Info =====
                0  3  0x74a1,  11  44.0°C  257.0W  NPS1, CPX, 0  797Mhz  900Mhz  0%  auto  750.0W  1%  1%
                1  4  0x74a1,  12  N/A  N/A  N/A, N/A, 1  N/A  N/A  0%  n/a  N/A  1%  1%
                2  5  0x74a1,  13  N/A  N/A  NPS1, SPX, 0  N/A  N/A  0%  n/a  N/A  1%  1%
                ===== RAS Info =====
                GPU[0]: \tRAS INFO
                         Block       Status    Correctable Error  Uncorrectable Error
                           UMC        ENABLED                  0                    7
                GPU[0]: \tALL PAGES INFO
                    Page address     Page size      Status
                          0x1f00        0x1000     pending
                ===== XGMI Error status =====
                GPU[0]\t\t: XGMI Error count: 2 (Multiple errors detected since last read)
                ===== End of ROCm SMI Log =====
                """;
        Saved saved = Saved.text(folder, report, "gpu");

        assertThat(saved.values("gpu_count")).containsExactly(2.0);
        assertThat(saved.codes()).contains("gpu-ecc", "gpu-needs-reset", "gpu-fabric", "not-measured");
    }

    @Test
    void aDegradedFabricFails() {
        String fabric = "    Fabric\n        Health\n            Bandwidth : %s\n    Processes";

        assertThat(Saved.text(folder, Smi.nvidia(30).replace("    Processes", fabric.formatted("Full")), "gpu")
                        .codes())
                .isEmpty();
        assertThat(Saved.text(folder, Smi.nvidia(30).replace("    Processes", fabric.formatted("Degraded")), "gpu")
                        .codes())
                .containsExactly("gpu-fabric");
    }
}
