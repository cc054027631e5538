package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.burnin.internal.dcgm.DcgmReader;
import dev.cvs.internal.shared.LineSplitter;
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

/** What DCGM has to show for a pass, and what of its output is held against a GPU. */
class DcgmVerdictsTest {
    private static final int FAILED = 226;
    private static final String PERSISTENCE = "Persistence mode for GPU 0 is disabled.";
    private static final String REMAP = "GPU 5 had memory errors and row remappings are pending";
    private static final String PCIE = category("Integration", "PCIe", gpu(0, "Pass"), gpu(1, "Pass"));

    @TempDir
    Path folder;

    @Test
    void fromLevel3EachGpuHasToBeStressed() {
        String stress = category("Stress", "Targeted Power", gpu(0, "Pass"), gpu(1, "Pass"));

        assertThat(diagnose(2, 0, PCIE)).isEmpty();
        assertThat(diagnose(3, 0, PCIE)).containsExactly("ERROR not-measured");
        assertThat(diagnose(3, 0, PCIE, stress)).isEmpty();
        assertThat(diagnose(3, 0, PCIE, stress, category("Hardware", "diagnostic", gpu(1, "Pass"))))
                .containsExactly("ERROR not-measured gpu0");
        assertThat(blame(verify(document(PCIE, stress.replace("Pass", "Skip")))))
                .as("saved output shows its level by the tests that it lists")
                .containsExactly("ERROR not-measured - -");
    }

    @Test
    void aGpuThatIsListedOwesResults() {
        String listed = "{\"entity_groups\": [{\"entity_group\": \"GPU\", \"entities\": [{\"entity_id\": 2}]}],";

        assertThat(blame(verify(listed + document(PCIE).substring(1)))).containsExactly("ERROR not-measured - gpu2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "56 | 8 | Couldn't allocate at least 75.0% of GPU memory on GPU 1 | ERROR set-up",
                "59 | 6 | Unable to find a corresponding CUDA device for GPU 1 | ERROR set-up",
                "51 | 6 | Error using CUDA API cudaMalloc 'out of memory' | ERROR set-up",
                "66 | 6 | GPU 1 failed to create a CUDA context: device is busy or unavailable | ERROR set-up",
                "44 | 16 | There was an internal error during the test: 'no executable' | ERROR set-up",
                "38 | 10 | The memory copy utilization for the GPU: 1 is greater than 10%. | ERROR set-up",
                "38 | 1 | PCIe replays met or exceeded the threshold of 8 per second | FAIL test-failed",
                "51 | 6 | Error using CUDA API cuMemcpy 'unknown error' | FAIL test-failed",
                "19 | 4 | Error calling NVML API nvmlDeviceGetIndex: GPU is lost | FAIL test-failed",
                "101 | 5 | Detected XID 79 for GPU 1 | FAIL test-failed",
                "46 | 13 | GPU 1 is running at PCI link width 8X | FAIL test-failed"
            })
    void aMessageMeansTheSameWithAndWithoutItsNumbers(int id, int kind, String text, String expected) {
        for (String message : List.of(message(text, id, kind), '"' + text + '"')) {
            assertThat(diagnose(2, FAILED, category("Hardware", "memory", gpu(0, "Pass"), gpu(1, "Fail", message))))
                    .as(message)
                    .containsExactly(expected + " gpu1");
        }
    }

    @Test
    void theNumberOutranksTheWordingAndOneFaultOutranksAnySetUp() {
        String taken = message("new words", 56, 8);

        assertThat(diagnose(2, FAILED, category("Hardware", "memory", gpu(0, "Fail", taken))))
                .containsExactly("ERROR set-up gpu0");
        assertThat(diagnose(2, FAILED, category("Hardware", "memory", gpu(0, "Fail", taken, message("new", 57, 10)))))
                .containsExactly("FAIL test-failed gpu0");
    }

    @Test
    void theDeploymentTestsOfDcgm3NameTheirGpuOnlyInTheText() {
        String result =
                "{\"gpu_id\": 0, \"status\": \"Fail\", \"warnings\": [{\"warnings\": \"%s\", \"error_id\": %d}]}";
        JobResult job =
                verify(document(category("Deployment", "Page Retirement/Row Remap", result.formatted(REMAP, 85))));

        assertThat(blame(job)).containsExactly("FAIL test-failed - gpu5");
        assertThat(job.findings().get(0).message()).endsWith(REMAP);
        assertThat(diagnose(1, FAILED, category("Deployment", "CUDA Main Library", result.formatted("absent", 0))))
                .containsExactly("ERROR set-up");
    }

    @Test
    void aWarningThatIsPrintedAsFailStaysAWarning() {
        String warned = category("Deployment", "Persistence Mode", "{\"status\": \"Fail\"}");

        assertThat(findings(2, 0, warned, PCIE)).extracting(Finding::code).containsExactly("tool-warning");
        assertThat(blame(verify(document(warned, PCIE)))).isEmpty();
        assertThat(diagnose(2, FAILED, warned)).containsExactly("ERROR set-up");
        assertThat(diagnose(3, 0, warned, PCIE)).containsExactly("ERROR not-measured");
        assertThat(diagnose(2, 0, warned.replace("Persistence Mode", "Inforom"), PCIE))
                .containsExactly("FAIL test-failed");
    }

    @Test
    void theSoftwareTestOfDcgm4MarksEveryGpuAndOnlyOneIsAtFault() {
        String remap = message(REMAP, 85, 10);
        String persistence = message(PERSISTENCE, 29, 8);
        String software = category(
                        "Deployment", "software", gpu(0, "Fail", persistence), gpu(1, "Fail"), gpu(5, "Fail", remap))
                .replace("gpu_id", "entity_id")
                .replaceFirst(
                        "]}]}$",
                        "], \"test_summary\": {\"status\": \"Fail\", \"warnings\": [%s, %s]}}]}"
                                .formatted(persistence, remap));

        assertThat(diagnose(3, FAILED, software)).containsExactly("ERROR set-up gpu0", "FAIL test-failed gpu5");
    }

    @ParameterizedTest
    @CsvSource({"0", "226"})
    void aSkipNamesItsGpuAndItsReason(int exitCode) {
        String capped = message("Enforced power limit on GPU 1 set to 200.0", 72, 14);
        String one = category("Hardware", "memory", gpu(0, "Pass"), gpu(1, "Skip", capped));
        String all = category("Hardware", "memory", gpu(0, "Skip", capped), gpu(1, "Skip", capped));

        assertThat(diagnose(2, exitCode, PCIE, one)).containsExactly("ERROR not-measured gpu1");
        assertThat(diagnose(2, exitCode, PCIE, all)).isEmpty();
        for (String test : List.of(one, all)) {
            assertThat(findings(2, exitCode, PCIE, test).get(0).message()).contains("gpu1: Enforced power limit");
        }
        assertThat(diagnose(2, exitCode, PCIE, all.replace("72", "47")))
                .as("aborted")
                .containsExactly("ERROR not-measured");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"runtime_error\": \"Error: no run.\\nInvalid Parameter String: test pcie has no x\"} | parameters: Invalid",
                "PARSE ERROR: Argument: --fast | extra_args"
            })
    void aRefusedCommandLineNamesItsKey(String output, String key) {
        JobResult job = verify(Outputs.section("diag", output, FAILED));

        assertThat(blame(job)).containsExactly("ERROR set-up - -");
        assertThat(job.findings().get(0).message()).contains(key);
    }

    @Test
    void aTableOfDcgm3NamesTheGpuOfADeploymentTest() {
        assertThat(blame(verify("""
                |-----  Deployment  --------+------------------------------------------------|
                | Page Retirement/Row Remap | Fail                                           |
                | Error                     | GPU 5 had uncorrectable memory errors          |
                +---------------------------+------------------------------------------------+
                """))).containsExactly("FAIL test-failed - gpu5");
    }

    private static String message(String text, int id, int category) {
        return "{\"warning\": \"%s\", \"error_id\": %d, \"error_category\": %d}".formatted(text, id, category);
    }

    private static String gpu(int id, String status, String... messages) {
        return "{\"gpu_id\": %d, \"status\": \"%s\", \"warnings\": [%s]}"
                .formatted(id, status, String.join(",", messages));
    }

    private static String category(String name, String test, String... results) {
        return "{\"category\": \"%s\", \"tests\": [{\"name\": \"%s\", \"results\": [%s]}]}"
                .formatted(name, test, String.join(",", results));
    }

    private static String document(String... categories) {
        return "{\"test_categories\": [" + String.join(",", categories) + "]}\n";
    }

    private static List<Finding> findings(int level, int exitCode, String... categories) {
        DcgmReader reader = new DcgmReader(level);
        LineSplitter.split("diag", document(categories)).forEach(reader::accept);
        return reader.finish(OptionalInt.of(exitCode)).findings();
    }

    private static List<String> diagnose(int level, int exitCode, String... categories) {
        return findings(level, exitCode, categories).stream()
                .filter(Finding::blocks)
                .map(finding -> (finding.verdict().name() + " " + finding.code() + " "
                                + finding.labels().getOrDefault(Measurement.DEVICE, ""))
                        .strip())
                .distinct()
                .toList();
    }

    private JobResult verify(String text) {
        return Outputs.verify(folder, "dcgm", text);
    }
}
