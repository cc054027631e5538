package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.burnin.internal.dcgm.DcgmReader;
import dev.cvs.log.LineSplitter;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the GPU tools have to show for a pass, and what is held against a node. */
class GpuVerdictsTest {
    private static final String LISTING = Outputs.RVS.substring(0, Outputs.RVS.indexOf("[RESULT]"));
    private static final String PERSISTENCE = "Persistence mode for GPU 0 is disabled.";
    private static final String REMAP = "GPU 0 had memory errors and row remappings are pending";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "gst | [GPU:: 111] GFLOPS 12 Target GFLOPS: 10 met: TRUE",
                "iet | [GPU:: 111] pass: TRUE",
                "babel | 111 Triad 9.0 9.0 9.0 9.0",
                "pebb | pcie-bandwidth [1/1] 0 111 h2d: true d2h: false 11.5 GBps",
                "pbqt | p2p-bandwidth [1/1] 111 7 bidirectional: true 90.0 GBps"
            })
    void eachRvsActionHasToTestEachGpu(String module, String line) {
        assertThat(blame(verify("rvs", Outputs.RVS + action("second", module, line))))
                .containsExactly("ERROR not-measured - 0000:26:00.0");
    }

    @Test
    void theActionsOfAFileThatChoosesItsGpusCountTogether() {
        String chosen = "cvs: this file chooses its GPUs\n" + LISTING + action("a", "gst", "[GPU:: 111] met: TRUE");

        assertThat(blame(verify("rvs", chosen + action("b", "gst", "[GPU:: 22222] met: TRUE"))))
                .isEmpty();
        assertThat(blame(verify("rvs", chosen + action("b", "iet", "[GPU:: 22222] pass: TRUE"))))
                .hasSize(2);
    }

    @Test
    void pbqtHasToMoveDataInOneOfItsActions() {
        String asks = Outputs.RVS
                + action(
                        "asks",
                        "pbqt",
                        "p2p [GPU:: 2 - 111 - 0000:05:00.0] [GPU:: 3 - 22222 - 0000:26:00.0] peers:true");
        String moves = action("moves", "pbqt", "p2p-bandwidth [1/1] 111 22222 bidirectional: true 90.0 GBps");

        assertThat(blame(verify("rvs", asks.replace(":true", ":false")))).containsExactly("ERROR not-measured - -");
        assertThat(verify("rvs", asks + moves).findings()).isEmpty();
        assertThat(blame(verify("rvs", asks + moves + "p2p 22222 111 peers:false distance:-1\n")))
                .containsExactly("FAIL link-missing - 0000:26:00.0");
    }

    @Test
    void aGapInAMeshOfGpusFails() {
        String gap = Outputs.A2A.replace("41.00", "N/A").replace("43.00", "N/A");

        assertThat(blame(verify("transferbench", gap + Outputs.A2A)))
                .containsExactly("FAIL link-missing - gpu0", "FAIL link-missing - gpu1");
        assertThat(blame(verify("transferbench", Outputs.P2P.replace("48.00", "N/A"))))
                .containsExactly("FAIL link-missing - gpu0");
    }

    @Test
    void gpusInARingOnlyGetAWarning() {
        String ring =
                Outputs.A2A.replace("41.00", "N/A").replace("44.00", "N/A").replace("45.00", "N/A");

        assertThat(verify("transferbench", ring).findings())
                .extracting(Finding::code)
                .containsExactly("partly-linked");
    }

    @ParameterizedTest
    @CsvSource({"rvs, Memory access fault by GPU node-2", "transferbench, HW Exception by GPU node-1 reason :GPU Hang"})
    void aGpuFaultBeforeAnyResultFails(String type, String line) {
        assertThat(blame(verify(type, Outputs.section("run", line, 134)))).containsExactly("FAIL gpu-fault - -");
    }

    @Test
    void fromLevel3DcgmHasToStressEachGpu() {
        String pcie = category("Integration", "PCIe", gpu(0, "Pass"), gpu(1, "Pass"));
        String first = category("Stress", "Targeted Power", gpu(0, "Pass"));

        assertThat(diagnose(2, 0, pcie)).isEmpty();
        assertThat(diagnose(3, 0, pcie)).containsExactly("ERROR not-measured");
        assertThat(diagnose(3, 0, pcie, first)).containsExactly("ERROR not-measured gpu1");
        assertThat(diagnose(3, 0, pcie, first, category("Hardware", "diagnostic", gpu(1, "Pass"))))
                .isEmpty();
        assertThat(blame(verify("dcgm", document(pcie, first.replace("Pass", "Skip")))))
                .as("saved output shows its level by the tests that it lists")
                .containsExactly("ERROR not-measured - -");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Permissions and OS Blocks | Permission denied | ERROR set-up",
                "CUDA Main Library | absent | ERROR set-up",
                "software | " + PERSISTENCE + " | ERROR set-up",
                "software | " + PERSISTENCE + "\", \"" + REMAP + " | FAIL test-failed",
                "software | something new | FAIL test-failed",
                "Page Retirement/Row Remap | " + REMAP + " | FAIL test-failed",
                "Inforom | corrupt | FAIL test-failed"
            })
    void dcgmsSetUpChecksAreNoHardwareFaults(String test, String warnings, String expected) {
        String failed = gpu(0, "Fail").replace("}", ", \"warnings\": [\"" + warnings + "\"]}");

        assertThat(diagnose(3, 226, category("Deployment", test, failed, gpu(1, "Pass"))))
                .containsExactly(expected + " gpu0");
    }

    private static String action(String name, String module, String line) {
        return "Action name :" + name + "\nModule name :" + module + "\n" + line + "\n";
    }

    private static String gpu(int id, String status) {
        return "{\"gpu_id\": " + id + ", \"status\": \"" + status + "\"}";
    }

    private static String category(String name, String test, String... results) {
        return "{\"category\": \"%s\", \"tests\": [{\"name\": \"%s\", \"results\": [%s]}]}"
                .formatted(name, test, String.join(",", results));
    }

    private static String document(String... categories) {
        return "{\"test_categories\": [" + String.join(",", categories) + "]}\n";
    }

    private static List<String> diagnose(int level, int exitCode, String... categories) {
        DcgmReader reader = new DcgmReader(level);
        LineSplitter.split("diag", document(categories)).forEach(reader::accept);
        return reader.finish(OptionalInt.of(exitCode)).findings().stream()
                .filter(Finding::blocks)
                .map(finding -> (finding.verdict().name() + " " + finding.code() + " "
                                + finding.labels().getOrDefault(Measurement.DEVICE, ""))
                        .strip())
                .toList();
    }

    private JobResult verify(String type, String text) {
        return Outputs.verify(folder, type, text);
    }
}
