package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static dev.cvs.burnin.Outputs.rvsAction;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the GPU tools have to show for a pass, and what is held against a node. */
class GpuVerdictsTest {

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
        assertThat(blame(verify("rvs", Outputs.RVS + rvsAction("second", module, line))))
                .containsExactly("ERROR not-measured - 0000:26:00.0");
    }

    @Test
    void theActionsOfAFileThatChoosesItsGpusCountTogether() {
        String chosen = "cvs: this file chooses its GPUs\n" + Outputs.RVS_LISTING
                + rvsAction("a", "gst", "[GPU:: 111] met: TRUE");

        assertThat(blame(verify("rvs", chosen + rvsAction("b", "gst", "[GPU:: 22222] met: TRUE"))))
                .isEmpty();
        assertThat(blame(verify("rvs", chosen + rvsAction("b", "iet", "[GPU:: 22222] pass: TRUE"))))
                .hasSize(2);
    }

    @Test
    void pbqtHasToMoveDataInOneOfItsActions() {
        String asks = Outputs.RVS
                + rvsAction(
                        "asks",
                        "pbqt",
                        "p2p [GPU:: 2 - 111 - 0000:05:00.0] [GPU:: 3 - 22222 - 0000:26:00.0] peers:true");
        String moves = rvsAction("moves", "pbqt", "p2p-bandwidth [1/1] 111 22222 bidirectional: true 90.0 GBps");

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
    @CsvSource({
        "rvs, Memory access fault by GPU node-2, gpu-error",
        "transferbench, HW Exception by GPU node-1 reason :GPU Hang, gpu-hang"
    })
    void aGpuFaultBeforeAnyResultFails(String type, String line, String code) {
        assertThat(blame(verify(type, Outputs.section("run", line, 134)))).containsExactly("FAIL " + code + " - -");
    }

    private JobResult verify(String type, String text) {
        return Outputs.verify(folder, type, text);
    }
}
