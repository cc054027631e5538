package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static dev.cvs.burnin.Outputs.section;
import static dev.cvs.burnin.Outputs.values;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What TransferBench prints when a transfer fails or never starts. */
class TransferBenchVerdictsTest {
    private static final String HALF_OF_P2P = Outputs.P2P.substring(0, Outputs.P2P.indexOf("  GPU 01  ->"));

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Transfer 0: Unexpected mismatch at index 4 of destination 0 | FAIL wrong-values | index 4",
                "Transfer 0: Unexpected output mismatch for destination 0 | FAIL wrong-values | destination 0",
                "HIP Error: an illegal memory access was encountered | FAIL transfer-failed | illegal",
                "HIP Error: out of memory | ERROR set-up | size",
                "HIP Error: invalid device function | ERROR set-up | program",
                "Unable to collect page table information for allocated memory. | ERROR set-up | seccomp",
                "3 out of 9 pages for memory allocation were not on NUMA node 1. | ERROR set-up | NUMA",
                "Unable to enable peer access from GPU devices 0 to 1 | ERROR set-up | IOMMU",
                "[gfx.unrollFactor] must be non-negative and less than or equal to 8 | ERROR set-up | env",
                "[ERROR] Schmoo benchmark requires at least 2 GPUs | ERROR set-up | presets",
                "[WARN] healthcheck preset is currently not supported on this hardware | ERROR set-up | presets"
            })
    void anErrorMeansTheSameWithOrWithoutItsTagAndWhateverTheExitCode(String error, String expected, String cause) {
        for (String log : List.of(
                section("a2a", error, 0),
                section("p2p", HALF_OF_P2P + error, 1),
                section("healthcheck", "Testing HBM performance [READ] ..[ERROR] " + error, 1))) {
            JobResult job = verify(log);

            assertThat(blame(job)).as(log).containsExactly(expected + " - -");
            assertThat(job.findings().get(0).message()).contains(cause);
        }
    }

    @Test
    void wrongDataInA2aNamesTheLink() {
        String error = "Transfer 17: Unexpected mismatch at index 4 of destination 0";

        assertThat(verify(a2a(8, 56) + error).findings().get(0).labels())
                .containsEntry("device", "gpu2")
                .containsEntry("peer", "gpu4");
        assertThat(blame(verify(a2a(8, 24) + error))).as("not all pairs").containsExactly("FAIL wrong-values - -");
    }

    @Test
    void healthcheckHasToShowThatItsAllToAllRan() {
        String silent = Outputs.HEALTHCHECK.replaceFirst("\\.\\.PASS\n$", "PASS\n");
        String verbose =
                silent.replaceFirst("PASS\n$", "\n   GPU 00 to GPU 01: : Measured  48.00 Limit  43.65\nPASS\n");

        assertThat(blame(verify(section("healthcheck", silent, 0)))).containsExactly("ERROR not-measured - -");
        assertThat(blame(verify(verbose.replaceFirst("   GPU.*\n", "")))).containsExactly("ERROR not-measured - -");
        assertThat(verify(verbose).findings()).isEmpty();
    }

    @Test
    void a2aMayHaveNothingToDoButIsThenNoEvidence() {
        JobResult both = verify(section("a2a", a2a(1, 0), 0) + section("p2p", Outputs.P2P, 0));

        assertThat(both.verdict()).isEqualTo(Verdict.PASS);
        assertThat(both.findings()).extracting(Finding::code).containsExactly("skipped");
        assertThat(verify(section("a2a", a2a(1, 0), 0)).verdict()).isEqualTo(Verdict.ERROR);
        assertThat(blame(verify(section("a2a", a2a(0, 0), 0)))).containsExactly("ERROR no-results - -");
    }

    @Test
    void theNewestA2aPrintsTotalsOfZeroWhenItHasNothingToDo() {
        JobResult single = verify(section("a2a", unlinked(1), 0) + section("p2p", Outputs.P2P, 0));

        assertThat(single.verdict()).isEqualTo(Verdict.PASS);
        assertThat(single.findings()).extracting(Finding::message).containsExactly("a2a needs two GPUs");
        assertThat(verify(section("a2a", unlinked(1), 0)).verdict()).isEqualTo(Verdict.ERROR);
    }

    @Test
    void gpusThatHaveLostAllTheirLinksDoNotPassOnP2pAlone() {
        for (String a2a : List.of(a2a(8, 0), unlinked(8))) {
            JobResult job = verify(section("a2a", a2a, 0) + section("p2p", Outputs.P2P, 0));

            assertThat(blame(job)).containsExactly("ERROR not-measured - -");
            assertThat(job.findings()).anyMatch(finding -> finding.message().contains("8 GPUs"));
        }
    }

    @Test
    void theNewestTableMayHaveNoBordersOrCommas() {
        for (String border : List.of(" ", ",")) {
            JobResult job = verify(Outputs.A2A.replaceAll(".*┼.*\n", "").replace("│", border));

            assertThat(job.findings()).isEmpty();
            assertThat(values(job, "a2a_receive")).containsExactly(88.0, 87.0, 86.0);
        }
    }

    @Test
    void copiesBetweenProcessorsAloneDoNotPass() {
        assertThat(blame(verify("""
                P2P_MODE = 1 : Running Unidirectional transfers
                Unidirectional copy peak bandwidth GB/s [Local read / Remote write] (GPU-Executor: GFX)
                 SRC+EXE\\DST    CPU 00    CPU 01
                  CPU 00  ->     90.00     40.00
                  CPU 01  ->     40.00     90.00
                Averages (During UniDir):     40.00       N/A       N/A       N/A
                """))).containsExactly("ERROR not-measured - -");
    }

    @Test
    void aLinkFarSlowerThanTheOthersOfAFullMeshFails() {
        String slow = Outputs.A2A.replace("44.00", "14.00");

        assertThat(blame(verify(slow))).containsExactly("FAIL slow-link - gpu1");
        assertThat(blame(verify("A2A_DIRECT = 0 : Full all-to-all\n" + slow))).isEmpty();
    }

    @Test
    void aColumnForTheNicIsNotTheTotal() {
        JobResult job = verify("""
                SRC\\DST  GPU 00  GPU 01  NIC(02 QP)  STotal  Actual
                GPU 00    N/A     48.000  20.000      68.000  40.000
                GPU 01    47.000  N/A     20.000      67.000  40.000
                """);

        assertThat(values(job, "a2a_send")).containsExactly(68.0, 67.0);
    }

    private static String a2a(int gpus, int transfers) {
        return "NUM_GPU_DEVICES = %d : Using GPUs\n- Copying 64 bytes between directly connected pairs of GPUs using 8 CUs (%d Transfers)\n"
                .formatted(gpus, transfers);
    }

    private static String unlinked(int gpus) {
        List<String> names =
                IntStream.range(0, gpus).mapToObj(" GPU %02d "::formatted).toList();
        String zeros = "│ 0.00 │ 0.00 │\n";
        return "│ SRC\\DST │" + String.join(" ", names) + "│ STotal │ Actual │\n"
                + names.stream()
                        .map(name -> "│" + name + "│" + " N/A ".repeat(gpus) + zeros)
                        .collect(joining())
                + "│ RTotal │" + " 0.00 ".repeat(gpus) + zeros + """
                Average   bandwidth (GPU Timed):     -nan GB/s
                Aggregate bandwidth (GPU Timed):    0.000 GB/s
                Aggregate bandwidth (CPU Timed):    0.000 GB/s
                """;
    }

    private JobResult verify(String text) {
        return Outputs.verify(folder, "transferbench", text);
    }
}
