package dev.cvs.rccl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cvs.ConfigException;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.LogVerifier;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cycles, dips, the share of the theoretical bandwidth, the best cell, and the JSON files. */
class CriteriaTest {
    private static final String TABLE = Outputs.table("all_reduce", "float", 4);
    private static final String ROWS =
            Outputs.SIZES.stream().map(size -> Outputs.row(size, "float")).collect(joining());
    private static final String TWO_CYCLES =
            TABLE.replace(ROWS, ROWS + "# Testing 2 cycle.\n" + ROWS.replace("40.00", "44.00"));

    @TempDir
    Path folder;

    private FakeOrchestrator cluster;

    @Test
    void cyclesGiveTheMeanAndTheSampleDeviation() throws IOException {
        JobResult result = run("cycles: 2", TWO_CYCLES);

        assertThat(cluster.commands().get(2).script()).contains(" -N 2");
        assertThat(SavedOutputTest.values(result, "bus_bw")).containsExactly(10.0, 11.0, 20.0, 21.0, 42.0, 41.0);
        assertThat(SavedOutputTest.values(result, "bus_bw_std")).containsExactly(0.0, 0.0, 0.0, 0.0, Math.sqrt(8), 0.0);
        assertThat(SavedOutputTest.values(result, "peak_bus_bw")).containsExactly(42.0, 41.0);
    }

    @Test
    void fewerCyclesThanWereAskedForFail() throws IOException {
        assertThat(run("cycles: 3", TWO_CYCLES).findings())
                .extracting(Finding::code)
                .containsExactly("cycles");
    }

    @Test
    void theStepFromOneCycleOrPlacementToTheNextIsNoDip() throws IOException {
        assertThat(run("cycles: 2, bandwidth_dip: 1%, latency_dip: 1%", TWO_CYCLES)
                        .findings())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bandwidth_dip: 5%                          | 40.00 | 18.90 | bandwidth-dip
            bandwidth_dip: 5%                          | 40.00 | 19.10 |
            bandwidth_dip: 5%, dip_sizes: [1KiB, 4KiB] | 40.00 | 18.90 |
            latency_dip: 5%                            | 7.5   | 7.00  | latency-dip
            latency_dip: 10%                           | 7.5   | 7.00  |
            """)
    void aDipIsAFallFromTheSizeBefore(String keys, String from, String to, String code) throws IOException {
        String last = Outputs.row(4096, "float");

        JobResult result = run(keys, TABLE.replace(last, last.replace(from, to)));

        assertThat(result.findings())
                .extracting(Finding::code)
                .containsExactlyElementsOf(Stream.ofNullable(code).toList());
        assertThat(result.findings())
                .allMatch(finding -> finding.labels().get("size").equals("4096")
                        && finding.labels().get("placement").equals("out-of-place"));
    }

    @ParameterizedTest
    @CsvSource({"all_reduce,40", "alltoall,53.3333", "sendrecv,80"})
    void theShareOfTheTheoreticalBandwidthDependsOnTheCollective(String collective, double share) throws IOException {
        JobResult result = run(
                "nics_per_node: 2, nic_gbps: 400, collectives: " + collective, Outputs.table(collective, "float", 4));

        assertThat(SavedOutputTest.values(result, "bus_bw_share").get(0)).isCloseTo(share, within(0.001));
    }

    @ParameterizedTest
    @CsvSource({"all_reduce,FAIL", "gather,ERROR"})
    void aGateOnTheShareNeverPassesUnmeasured(String collective, Verdict verdict) throws IOException {
        String keys = "nics_per_node: 2, nic_gbps: 400, collectives: " + collective
                + "}, thresholds: {metric: bus_bw_share, min: 85";

        assertThat(run(keys, Outputs.table(collective, "float", 4)).verdict()).isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            dip_sizes: [1KiB, 2KiB]                             | dip_sizes needs bandwidth_dip or latency_dip
            latency_dip: 5%, dip_sizes: [1KiB, 8GiB]            | 8GiB is not a size of the sweep
            latency_dip: 5%, min_size: 4KiB                     | a dip needs at least two sizes
            nic_gbps: 400                                       | nics_per_node and nic_gbps go together
            cycles: 1}, thresholds: {metric: bus_bw_std, max: 1 | unknown metric 'bus_bw_std'
            pml: ucz                                            | did you mean 'ucx'
            result_file: out.json                               | from / or ~
            """)
    void aCheckThatCouldNotFailIsRefused(String keys, String message) {
        assertThatThrownBy(() -> run(keys, TABLE))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void theBestCellIsTheFastestThatPassed() throws IOException {
        cluster = FakeBuilds.printing(command -> switch (command.env().get("NCCL_MIN_NCHANNELS")) {
            case "8" -> TABLE;
            case "16" -> TABLE.replace("23.3", "30");
            default -> TABLE.replace("23.3", "99").replace(": 0 OK", ": 5 FAILED");
        });

        RunResult result = runSuite("cycles: 1}, matrix: {NCCL_MIN_NCHANNELS: [8, 16, 32]");

        assertThat(result.best()).singleElement().satisfies(best -> {
            assertThat(best.cell()).isEqualTo(Map.of("NCCL_MIN_NCHANNELS", "16"));
            assertThat(best.measurement().value()).isEqualTo(30);
            assertThat(best.runnerUp()).isEqualTo(23.3);
        });
    }

    @Test
    void theJsonFilesAreKeptAndUploadedAndCanBeVerified() throws IOException {
        run("cycles: 2, result_file: /data/out.json", TWO_CYCLES);

        Path combined = folder.resolve("run/rccl/results.json");
        assertThat(cluster.file("a", "/data/out.json"))
                .contains(Files.readString(combined))
                .isEqualTo(cluster.file("a", "/data/out_float.json"));
        assertThat(cluster.file("b", "/data/out.json")).isEmpty();
        assertThat(new ObjectMapper().readTree(combined.toFile()).get(10).toString())
                .isEqualTo(
                        "{'name':'AllReduce','size':4096,'type':'float','inPlace':0,'nodes':2,'ranks':4,'ranksPerNode':2,'gpusPerRank':1,'numCycle':1,'redop':'sum','time':7.5,'algBw':1.0,'busBw':44.0,'wrong':'0'}"
                                .replace('\'', '"'));
        assertThat(cluster.file("a", "/data/out_aggregated.json").orElseThrow())
                .isEqualTo(Files.readString(folder.resolve("run/rccl/results_aggregated.json")))
                .contains("\"num_runs\":2,\"busBw_mean\":42.0,\"busBw_std\":2.828");
        JobResult saved = LogVerifier.of(
                        new RcclJobFactory(),
                        Map.of("cycles", "2", "max_size", "4KiB", "nics_per_node", "1", "nic_gbps", "400"))
                .verify(List.of(combined))
                .jobs()
                .get(0);
        assertThat(saved.findings()).isEmpty();
        assertThat(SavedOutputTest.values(saved, "bus_bw_share")).containsExactly(84.0, 82.0);
    }

    private JobResult run(String keys, String table) throws IOException {
        cluster = FakeBuilds.printing(command -> table);
        return runSuite(keys).jobs().get(0);
    }

    private RunResult runSuite(String keys) throws IOException {
        Path suite = Files.writeString(
                folder.resolve("suite.yaml"),
                "jobs: [{type: rccl, config: {ranks_per_node: 2, max_size: 4KiB, " + keys + "}}]");
        return cluster.runner().withRunFolder(folder.resolve("run")).run(Suite.read(suite));
    }
}
