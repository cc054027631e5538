package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static dev.cvs.burnin.Outputs.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.cvs.Plugins;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.translate.Translation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The facts of the corpus' index files. */
@EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
class BurnInCorpusTest {
    @Test
    void perftest() {
        assertThat(values(passing("perftest", "ib_write_bw-mbps-client-and-server.log"), "bandwidth", "8MiB", "ib0"))
                .hasSize(2)
                .allSatisfy(gbits -> assertThat(gbits * 1e9 / 8 / (1 << 20)).isCloseTo(24_056.72, within(0.001)));
        assertThat(values(passing("perftest", "ib_write_bw-roce-gbits.log"), "bandwidth", "64KiB", "mlx5_5", "4"))
                .containsExactly(98.01);
        assertThat(values(passing("perftest", "ib_send_lat-duration.log"), "latency", "2B", "ib_send_lat"))
                .containsExactly(3.88);
    }

    @Test
    void rvs() {
        JobResult summary = passing("rvs", "summary-1.3-mi355x.txt");
        assertThat(values(summary, "action_passed")).hasSize(9).containsOnly(1.0);
        assertThat(summary.facts()).containsEntry("rvs", "1.3.0").containsEntry("rocm", "7.0.2-56");
        JobResult gst = passing("rvs", "gst-mi300x.log");
        assertThat(values(gst, "gflops")).containsExactly(1_687_129.0);
        assertThat(values(gst, "passed")).containsExactly(1.0);
        assertThat(blame(Outputs.verify("rvs", file("rvs/smqt-fail.log"))))
                .containsExactly("FAIL test-failed - 3254", "FAIL test-failed - 50599", "FAIL test-failed - 33367");
    }

    @Test
    void transferBench() {
        JobResult p2p = passing("transferbench", "p2p-v1.50.txt");
        assertThat(values(p2p, "p2p_average")).containsExactly(22.23, 16.35, 23.77, 37.74, 15.29, 19.72, 19.39, 36.17);
        assertThat(values(p2p, "p2p_link", "gpu-gpu")).hasSize(2 * 56);
        JobResult a2a = passing("transferbench", "a2a-mi300x.txt");
        assertThat(values(a2a, "a2a_average")).containsExactly(35.776);
        assertThat(values(a2a, "a2a_aggregate")).containsExactly(2003.440, 1411.163);
        assertThat(values(a2a, "a2a_receive")).hasSize(8);
    }

    @Test
    void dcgm() {
        JobResult json = Outputs.verify("dcgm", file("dcgmi/diag-r3.json"));
        assertThat(json.verdict()).isEqualTo(Verdict.PASS);
        assertThat(values(json, "passed")).hasSize(15).containsOnly(1.0);
        assertThat(json.findings()).extracting(Finding::message).containsExactly("DCGM skipped EUD Test");
        JobResult table = Outputs.verify("dcgm", file("dcgmi/diag-r2-table.txt"));
        assertThat(table.findings()).isEmpty();
        assertThat(values(table, "passed")).hasSize(11).containsOnly(1.0);
        JobResult fragment = Outputs.verify("dcgm", file("dcgmi/diag-fail-fragment.txt"));
        assertThat(blame(fragment)).containsExactly("ERROR incomplete - -", "FAIL test-failed - gpu0");
        assertThat(fragment.findings().get(1).message()).contains("13.3 seconds");
        assertThat(values(fragment, "passed")).hasSize(8);
    }

    @ParameterizedTest
    @CsvSource({"health/mi300_health_config.json, 6, 10", "ibperf/ibperf_config.json, 5, 4"})
    void rocmTemplatesLoadWithAllTheirLimitsOnceFilledIn(String name, int jobs, int limits, @TempDir Path folder)
            throws IOException {
        Path template = file("cvs-configs/" + name);
        assertThatThrownBy(() -> Translation.read(template, Plugins.load(), Optional.empty()))
                .hasMessageContaining("<changeme>");
        Path filled =
                Outputs.write(folder, "config.json", Files.readString(template).replace("<changeme>", "/opt/rocm"));

        Suite suite = Translation.read(filled, Plugins.load(), Optional.empty()).suite();

        assertThat(suite.jobs()).hasSize(jobs).flatMap(JobSpec::thresholds).hasSize(limits);
    }

    private static JobResult passing(String type, String name) {
        JobResult job = Outputs.verify(type, file(type + "/" + name));
        assertThat(job.findings()).isEmpty();
        assertThat(job.verdict()).isEqualTo(Verdict.PASS);
        return job;
    }

    private static Path file(String name) {
        return Path.of(System.getenv("CVS_CORPUS"), name);
    }
}
