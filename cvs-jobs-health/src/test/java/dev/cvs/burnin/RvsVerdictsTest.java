package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.RVS;
import static dev.cvs.burnin.Outputs.RVS_LISTING;
import static dev.cvs.burnin.Outputs.blame;
import static dev.cvs.burnin.Outputs.rvsAction;
import static dev.cvs.burnin.Outputs.values;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which RVS shows a fault, or could not run, and still exits with 0. */
class RvsVerdictsTest {
    private static final String MEMORY = "[RESULT] [ 1.0] [m] mem ";
    private static final String FIRST = MEMORY + "Test 1: one bit\n" + MEMORY + "Test 1 : PASS\n";
    private static final String START = MEMORY + "Test 4 [Moving inversions]\n";
    private static final String PASS = MEMORY + "Test 4 : PASS\n";
    private static final String SUMMARY = "| ROCm Validation Suite (RVS) Summary |\n| m | MEM | PASS |\n+---+\n";

    @TempDir
    Path folder;

    @Test
    void everyGpuOwesAPassForEachMemoryTest() {
        String started = FIRST.repeat(2) + START.repeat(2) + PASS;

        assertThat(memory(started + PASS + SUMMARY).findings()).isEmpty();
        assertThat(blame(memory(started + SUMMARY))).containsExactly("FAIL test-failed - -");
        assertThat(blame(memory(
                        started + (START + PASS).replace("Test 4", "Test 5").repeat(2))))
                .containsExactly("FAIL test-failed - -");
        assertThat(blame(memory(started))).as("a cut log").containsExactly("ERROR incomplete - -");
        assertThat(blame(memory(FIRST + START + PASS + SUMMARY))).containsExactly("ERROR not-measured - -");
    }

    @Test
    void theOldestRvsLeavesWithoutAWordOnWrongBits() {
        String log = RVS_LISTING + rvsAction("m", "mem", (MEMORY + "Test 1: one bit\n").repeat(2));

        assertThat(blame(verify(Outputs.section("mem", log, 255)))).containsExactly("FAIL test-failed - -");
        assertThat(blame(verify(Outputs.section("mem", log + "Got Status: 2 at Line: 9", 0))))
                .containsExactly("ERROR set-up - -");
    }

    @Test
    void theLevelInfoShowsWrongBitsBehindAPassAndWhichGpusFinished() {
        String info = "[INFO  ] [ 1.0] [m] mem ";
        String whole = FIRST.repeat(2) + info + "Test 1: progress\n" + info + "111  Memory tests : 11 tests complete\n";
        String second = info + "22222  Memory tests : 11 tests complete\n";

        assertThat(memory(whole + second).findings()).isEmpty();
        assertThat(blame(memory(whole))).containsExactly("ERROR not-measured - 0000:26:00.0");
        assertThat(blame(memory(info + " Number of errors :3\n" + whole + second)))
                .containsExactly("FAIL test-failed - -");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "[RESULT] [ 1.0] [fp8] [GPU:: 111] self-check error 0.25 | FAIL test-failed - 0000:05:00.0",
                "[RESULT] [ 1.0] [fp8] [GPU:: 111] accu-check error 0.01 | FAIL test-failed - 0000:05:00.0",
                "[ERROR ] [ 1.0] [fp8] gst 111 blas error !!! | FAIL test-failed - 0000:05:00.0",
                "hipStreamSynchronize() failed !!! for stream 0x1 | FAIL tool-error - -",
                "RVS-ERROR [pebb] [fp8] Transferbench error: Transfer 0: Unexpected mismatch at index 1 | FAIL wrong-values - -",
                "RVS-ERROR [gst] [fp8] Action failed to run successfully. | FAIL test-failed - -"
            })
    void aFaultCountsAlthoughTheTargetWasMet(String line, String expected) {
        assertThat(blame(verify(RVS + line))).containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "RVS-ERROR [GST] [b] invalid 'duration' key value | modules",
                "RVS-ERROR [GST] [b] No devices match criteria from the test configuration. | modules",
                "RVS-ERROR [CLI] action 'b' could not create action object in module 'gst' | modules",
                "Invalid compute-type !!! | modules",
                "[ERROR ] [ 1.0] [b] gst 111 memory allocation error! | another process",
                "RVS-ERROR [pebb] [b] Transferbench error: Unable to collect page table information | seccomp"
            })
    void anActionThatCouldNotRunIsNoFault(String line, String cause) {
        JobResult job = verify(RVS
                + rvsAction("b", "gst", line)
                + "[ERROR ] [ 1.0] [b] gst 111 blas error !!!\nRVS-ERROR [gst] [b] Action failed to run successfully.\n"
                + SUMMARY.replace("m | MEM | PASS", "b | GST | FAIL"));

        assertThat(job.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.verdict()).isEqualTo(Verdict.ERROR);
            assertThat(finding.message()).contains(cause);
        });
    }

    @Test
    void withoutATargetGpusAreHeldToEachOther() {
        String untargeted = RVS.replace("GFLOPS: 1000000", "GFLOPS: 0");
        String slow = untargeted.replace("1200000", "120000");

        assertThat(blame(verify(slow))).containsExactly("FAIL slow-gpu - 0000:26:00.0");
        assertThat(blame(verify(slow.replaceFirst("29857", "29711"))))
                .as("different models")
                .isEmpty();
        assertThat(blame(verify(untargeted.replaceAll("1[23]00000", "0"))))
                .containsExactly("ERROR not-measured - 0000:05:00.0", "ERROR not-measured - 0000:26:00.0");
    }

    @Test
    void powerThatCannotBeReadIsNoFault() {
        String lines = "[GPU:: 111] Power(W) 0.000000\n[GPU:: 111] pass: FALSE\n"
                + "[GPU:: 22222] Power(W) 300.0\n[GPU:: 22222] pass: FALSE";

        assertThat(blame(verify(RVS_LISTING + rvsAction("p", "iet", lines))))
                .containsExactly("ERROR not-measured - 0000:05:00.0", "FAIL test-failed - 0000:26:00.0");
    }

    @Test
    void aSingleGpuNeedsNoPeer() {
        String links = rvsAction("x", "pbqt", "[ERROR ] [ 1.0] [x] p2p-bandwidth No peers found")
                + SUMMARY.replace("m | MEM | PASS", "x | PBQT | FAIL");
        JobResult single = verify(RVS.replaceAll(".*22222.*\n", "") + links);

        assertThat(single.verdict()).isEqualTo(Verdict.PASS);
        assertThat(single.findings()).extracting(Finding::message).containsExactly("x needs two GPUs");
        assertThat(blame(verify(RVS + links))).containsExactly("ERROR not-measured - -");
    }

    @Test
    void theAllToAllLinksOfPbqtAreRead() {
        String link = "a2a-p2p-bandwidth[ 1/2] [GPU:: 2 - %s - %s] [GPU:: 3 - %s - %s] %s GBps\n";
        JobResult job = verify(RVS_LISTING
                + rvsAction(
                        "x",
                        "pbqt",
                        link.formatted(111, "0000:05:00.0", 22222, "0000:26:00.0", "48.500")
                                + link.formatted(22222, "0000:26:00.0", 111, "0000:05:00.0", "0.000")));

        assertThat(values(job, "p2p_bandwidth")).containsExactly(48.5, 0.0);
        assertThat(blame(job)).containsExactly("FAIL test-failed - 0000:26:00.0");
    }

    private JobResult memory(String lines) {
        return verify(RVS_LISTING + rvsAction("m", "mem", lines));
    }

    private JobResult verify(String text) {
        return Outputs.verify(folder, "rvs", text);
    }
}
