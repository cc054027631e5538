package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static dev.cvs.burnin.Outputs.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.cvs.Plugins;
import dev.cvs.burnin.internal.ToolLogFormat;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.job.LogFormat;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadersTest {
    @TempDir
    Path folder;

    static Stream<Arguments> samples() {
        return Stream.of(
                Arguments.of("perftest", Outputs.bandwidth(4096, 390)),
                Arguments.of("perftest", Outputs.latency(2, 2.5)),
                Arguments.of("rvs", Outputs.RVS),
                Arguments.of("transferbench", Outputs.A2A),
                Arguments.of("transferbench", Outputs.P2P),
                Arguments.of("transferbench", Outputs.SCALING),
                Arguments.of("transferbench", Outputs.SCHMOO),
                Arguments.of("transferbench", Outputs.HEALTHCHECK),
                Arguments.of("dcgm", Outputs.DCGM));
    }

    @ParameterizedTest
    @MethodSource("samples")
    void untidyCopiesReadTheSame(String type, String text) {
        JobResult plain = verify(type, text);
        assertThat(plain.findings()).isEmpty();
        for (String form : List.of(
                "$1  \r\n",
                " 3: $1\n",
                "gpu07: $1\n",
                "[1,0]<stdout>:$1\n",
                "2026-01-02T03:04:05Z $1\n",
                "\033[32m$1\033[0m\n\n")) {
            JobResult job = verify(type, "\ufeff" + text.replaceAll("(.*)\n", form));

            assertThat(job.findings()).as(form).isEmpty();
            assertThat(job.measurements())
                    .as(form)
                    .usingRecursiveFieldByFieldElementComparatorIgnoringFields("evidence")
                    .isEqualTo(plain.measurements());
        }
    }

    @ParameterizedTest
    @MethodSource("samples")
    void noCutPasses(String type, String text) {
        LogFormat<?> format = Plugins.load().jobType(type).logFormat().orElseThrow();
        int whole = text.replaceFirst("-{5,}\n$", "-----").stripTrailing().length();
        for (int length = 0; length < whole; length++) {
            LogFormat.Judge judge = ((ToolLogFormat) format).newJudge(new ToolLogFormat.Settings(List.of()));
            LineSplitter.split("cut", text.substring(0, length)).forEach(judge::accept);

            assertThat(judge.finish().findings()).as(text.substring(0, length)).anyMatch(Finding::blocks);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "perftest | Unable to find the Infiniband/RoCE device",
                "rvs | RVS-ERROR [CLI] file is missing",
                "transferbench | [ERROR] Cannot find the file",
                "dcgm | Error: unable to establish a connection to the specified host: localhost"
            })
    void aToolThatNeverStartedIsAnErrorThatQuotesIt(String type, String message) {
        JobResult job = verify(type, Outputs.section("run", message, 1));

        assertThat(blame(job)).containsExactly("ERROR no-results - -");
        assertThat(job.findings().get(0).message()).contains("exited with 1", message);
    }

    @Test
    void oneHostsFailureAmongOthersIsKept() {
        String mixed = Outputs.A2A.replaceAll("(?m)^", "n1: ") + "n2: bash: TransferBench: command not found\n";

        assertThat(verify("transferbench", mixed).findings())
                .singleElement()
                .satisfies(finding -> assertThat(finding.node()).contains("n2"));
    }

    @Test
    void perftestUnitsAreNormalised() {
        for (String unit : List.of("MB/sec", "MiB/sec")) {
            JobResult job = verify("perftest", Outputs.bandwidth(4096, 1000).replace("Gb/sec", unit));
            assertThat(values(job, "bandwidth", "4KiB", "mlx5_0", "ib_write_bw"))
                    .singleElement(InstanceOfAssertFactories.DOUBLE)
                    .isCloseTo(8.388608, within(1e-9));
        }
        assertThat(verify("perftest", Outputs.bandwidth(4096, 1).replace("Gb/sec", "TB/day"))
                        .verdict())
                .isEqualTo(Verdict.ERROR);
        assertThat(verify("perftest", Outputs.bandwidth(4096, 0).replace("5000", "0"))
                        .verdict())
                .isEqualTo(Verdict.FAIL);
        assertThat(values(verify("perftest", Outputs.latency(2, 2.5)), "p999_latency"))
                .containsExactly(8.0);
    }

    @Test
    void rvsNamesTheGpuByItsAddress() {
        JobResult job = verify(
                "rvs",
                Outputs.RVS.replace(
                        "1200000 Target GFLOPS: 1000000 met: TRUE", "900000 Target GFLOPS: 1000000 met: FALSE"));

        assertThat(blame(job)).containsExactly("FAIL test-failed - 0000:26:00.0");
        assertThat(values(job, "gflops", "fp8")).containsExactly(1_300_000.0, 900_000.0);
        assertThat(job.facts()).containsEntry("rvs", "1.2.0");
        assertThat(blame(verify("rvs", Outputs.RVS.replaceAll(".*GPU:: 22222.*\n", ""))))
                .containsExactly("ERROR not-measured - 0000:26:00.0");
    }

    @Test
    void rvsCountsBothEndsOfALinkAndReadsItsOlderLines() {
        String listing = Outputs.RVS.substring(0, Outputs.RVS.indexOf("[RESULT]"));
        JobResult links = verify(
                "rvs",
                listing
                        + "[RESULT] [ 1.0] [x] p2p-bandwidth [1/1] 111 22222 bidirectional: true 90.0 GBps duration: 1 sec\n");
        JobResult host = verify("rvs", """
                [RESULT] [ 1.0] [h] pcie-bandwidth [1/1] 0 4 111  distance:36 PCIe:36
                [RESULT] [ 1.0] [h] pcie-bandwidth [1/1] 0 111  h2d: true  d2h: false  11.5 GBps  duration: 1 sec
                """);

        assertThat(List.of(links, host)).flatMap(JobResult::findings).isEmpty();
        assertThat(values(links, "p2p_bandwidth", "0000:05:00.0")).containsExactly(90.0);
        assertThat(values(host, "pcie_bandwidth", "111")).containsExactly(11.5);
    }

    @Test
    void rvsBandwidthAndPowerModules() {
        JobResult job = verify("rvs", """
                [RESULT] [ 1.0] [h2d] pcie-bandwidth [CPU:: 0] [GPU:: 2 - 111 - 0000:05:00.0] distance:20 PCIe:20
                [INFO  ] [ 1.0] [h2d] pcie-bandwidth [ 1/2] [CPU:: 0] [GPU:: 2 - 111 - 0000:05:00.0] h2d::true d2h::false 1.0 GBps
                [RESULT] [ 1.0] [h2d] pcie-bandwidth [ 1/2] [CPU:: 0] [GPU:: 2 - 111 - 0000:05:00.0] h2d::true d2h::false 55.5 GBps duration: 0.1 secs
                [RESULT] [ 1.0] [xgmi] p2p-bandwidth[ 1/2] [GPU:: 2 - 111 - 0000:05:00.0] [GPU:: 3 - 7 - 0000:26:00.0] bidirectional: false 48.5 GBps duration: 1 secs
                [RESULT] [ 1.0] [xgmi] p2p-bandwidth[ 2/2] [GPU:: 2 - 111 - 0000:05:00.0] [GPU:: 4 - 8 - 0000:46:00.0] bidirectional: false 24.5 GBps duration: 1 secs
                [RESULT] [ 1.0] [power] [GPU:: 111] Power(W) 740.0
                [RESULT] [ 1.0] [power] [GPU:: 111] Power(W) 150.0
                [RESULT] [ 1.0] [power] [GPU:: 111] pass: TRUE
                [RESULT] [ 1.0] Action name :hbm
                [RESULT] [ 1.0] Module name :babel
                [RESULT] [ 1.0] [hbm] [GPU:: 111] Starting the Babel memory stress test
                GPU Id      Function    MiBytes/sec    Max MiB/s      Min MiB/s      Avg MiB/s
                111         Triad       1000000.0      1000000.0      900000.0       950000.0
                """);

        assertThat(job.findings()).isEmpty();
        assertThat(values(job, "pcie_bandwidth", "0000:05:00.0")).containsExactly(55.5);
        assertThat(values(job, "p2p_bandwidth")).containsExactly(24.5);
        assertThat(values(job, "peak_power")).containsExactly(740.0);
        assertThat(values(job, "memory_bandwidth", "triad", "hbm")).containsExactly(1048.576);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[RESULT] [ 1.0] [m] mem Test 4 : FAIL\n[RESULT] [ 1.0] [m] mem Test 4 : PASS",
                "[RESULT] [ 1.0] [p] peqt false",
                "[RESULT] [ 1.0] [i] iet 111 pass: FALSE",
                "    Missing packages        : 2",
                "[ERROR ] [ 1.0] [fp8] gst 111 GEMM operation failed",
                "Memory access fault by GPU node-2",
                "| action_1 | GST | FAIL |\n+---+"
            })
    void everyKindOfRvsFailureFails(String lines) {
        assertThat(verify("rvs", Outputs.RVS + lines).verdict()).isEqualTo(Verdict.FAIL);
    }

    @Test
    void transferBenchTakesItsGpusFromTheHeader() {
        JobResult job = verify("transferbench", Outputs.A2A + Outputs.P2P + Outputs.SCALING + Outputs.SCHMOO);

        assertThat(values(job, "a2a_receive")).containsExactly(88.0, 87.0, 86.0);
        assertThat(values(job, "a2a_send", "gpu2")).containsExactly(91.0);
        assertThat(values(job, "p2p_link", "gpu-gpu")).containsExactly(48.0, 50.0, 91.0);
        assertThat(values(job, "p2p_link", "cpu-gpu", "gpu1")).containsExactly(22.0);
        assertThat(values(job, "scaling_best")).containsExactly(40.0, 1500.0, 49.0);
        assertThat(values(job, "schmoo", "remote_write", "32")).containsExactly(49.1);
    }

    @Test
    void transferBenchFaults() {
        String missed = Outputs.HEALTHCHECK.replaceFirst(
                "PASS", "FAIL (1 test(s))\n GPU 01: Measured: 900.00 GB/s   Criteria: 4000.00 GB/s");

        assertThat(blame(verify("transferbench", missed))).containsExactly("FAIL test-failed - gpu1");
        assertThat(blame(verify("transferbench", Outputs.HEALTHCHECK.replaceFirst("PASS", "FAIL"))))
                .containsExactly("FAIL test-failed - -");
        assertThat(blame(verify("transferbench", Outputs.A2A.replace("44.00", "0.00"))))
                .containsExactly("FAIL no-throughput - gpu1");
        assertThat(blame(verify("transferbench", "[ERROR] Transfer 0: Unexpected mismatch at index 3\n")))
                .containsExactly("FAIL wrong-values - -");
    }

    @Test
    void dcgmNamesTheGpuAndTheCause() {
        JobResult job = verify(
                "dcgm",
                Outputs.DCGM.replace(
                        "1, \"status\" : \"Pass\"",
                        "1, \"status\" : \"Fail\", \"warnings\" : [ { \"warning\" : \"a double-bit error\" } ]"));

        assertThat(blame(job)).containsExactly("FAIL test-failed - gpu1");
        assertThat(job.findings().get(0).message()).isEqualTo("memory failed: a double-bit error");
        assertThat(job.findings().get(0).evidence().orElseThrow().line()).isEqualTo(8);
        assertThat(job.facts()).containsEntry("dcgm", "4.2.3").containsEntry("driver", "570.1");
    }

    @Test
    void dcgmCannotPassAGpuThatItSkippedOrAStatusThatIsUnknown() {
        assertThat(blame(verify("dcgm", Outputs.DCGM.replace("1, \"status\" : \"Pass\"", "1"))))
                .containsExactly("ERROR unreadable - -");
        assertThat(blame(verify("dcgm", Outputs.DCGM.replace("1, \"status\" : \"Pass", "1, \"status\" : \"Skip"))))
                .containsExactly("ERROR not-measured - gpu1");
        assertThat(blame(verify("dcgm", Outputs.DCGM.replace("1, \"status\" : \"Pass", "1, \"status\" : \"Odd"))))
                .containsExactly("ERROR unreadable - -");
    }

    @Test
    void theTableOfDcgm4() {
        JobResult job = verify("dcgm", """
                +-----  Hardware  ----------+------------------------------------------------+
                | memory                    | Fail                                           |
                |                           | GPU0: Pass                                     |
                |                           | GPU1: Fail                                     |
                | Warning: GPU1             | A row remapping is pending on this device, so  |
                |                           |  reset it                                      |
                +---------------------------+------------------------------------------------+
                """);

        assertThat(blame(job)).containsExactly("FAIL test-failed - gpu1");
        assertThat(job.findings().get(0).message())
                .isEqualTo("memory failed: A row remapping is pending on this device, so reset it");
    }

    private JobResult verify(String type, String text) {
        return Outputs.verify(folder, type, text);
    }
}
