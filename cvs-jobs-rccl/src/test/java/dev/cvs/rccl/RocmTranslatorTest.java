package dev.cvs.rccl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.base.Splitter;
import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.translate.Translation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RocmTranslatorTest {
    private static final String FILE = """
            {"rccl": {"mpi_params": {"no_of_nodes": "16", "no_of_local_ranks": "2", "mpi_dir": "/opt/mpi/bin"},
                      "rccl_test_params": {"rccl_collective": ["all_reduce_perf"], "end_msg_size": "4k"},
                      "cvs_params": {"nic_model": "ConnectX-7", %s}%s}}
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'results': {'connectx': {'all_reduce_perf-float-4': {'2048': {'bus_bw': '1'}, '4096': {'bus_bw': 'LIMIT'}}}}|",
                "'results': {'all_reduce_perf': {'2048': {'bus_bw': 1}, '4096': {'bus_bw': LIMIT}}}|",
                "'_': 0|, 'results': {'all_reduce_perf': {'bus_bw': {'2048': '1', '4096': 'LIMIT'}}}"
            })
    void everyLayoutOfExpectedValuesIsEnforcedWithFivePercentSlack(String layout) throws IOException {
        for (String limit : List.of("43", "43.5")) {
            List<String> parts = Splitter.on('|').splitToList(layout.replace("LIMIT", limit));
            Suite suite = read("'verify_bus_bw': 'True', " + parts.get(0), parts.get(1))
                    .suite();

            RunResult result = FakeBuilds.printing(command -> Outputs.table("all_reduce", "float", 4))
                    .runner()
                    .run(suite);

            assertThat(result.verdict())
                    .as("41 against %s", limit)
                    .isEqualTo(limit.equals("43") ? Verdict.PASS : Verdict.FAIL);
        }
    }

    @Test
    void anExpectedSizeThatIsNeverMeasuredIsNoPass() throws IOException {
        Suite suite = read("'verify_bus_bw': true, 'results': {'all_reduce_perf': {'8192': {'bus_bw': 1}}}", "")
                .suite();

        assertThat(FakeBuilds.printing(command -> Outputs.table("all_reduce", "float", 4))
                        .runner()
                        .run(suite)
                        .verdict())
                .isEqualTo(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'verify_bus_bw': 'True'                                                                                       | verify_bus_bw: it is on, but
            'verify_bus_bw': 'True', 'results': {'thor': {'all_reduce_perf-float-4': {'4096': {'bus_bw': 1}}}}            | verify_bus_bw: it is on, but
            'verify_bus_bw': 'True', 'results': {'connectx': {'all_reduce_perf-float-32': {'4096': {'bus_bw': 1}}}}       | verify_bus_bw: it is on, but
            'verify_lat_dip': 'True'                                                                                      | verify_lat_dip: it is on, but
            'verify_bus_bw': 'True', 'results': {'all_reduce_perf': {'4096': {'bus_bw': 1}, '2048': {'busbw': 1}}}        | 2048: a size in bytes with
            """)
    void aCheckWithoutLimitsIsRefused(String checks, String message) {
        assertThatThrownBy(() -> read(checks, ""))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aRegressionWithoutLimitsIsRefusedToo() {
        assertThatThrownBy(() -> read(
                        "'verify_bus_bw': true, 'results': {'all_reduce_perf': {'4096': {'bus_bw': 1}}}",
                        ", 'rccl_collective': ['all_gather_perf'], 'regression': {'NCCL_PROTO': ['LL']}"))
                .hasMessageContaining("no expected values for all_gather");
    }

    @Test
    void theClusterSnapshotBecomesWatchersThatMayUseSudo() throws IOException {
        JobSpec job =
                read("'cluster_snapshot_debug': 'True'", "").suite().jobs().get(0);

        assertThat(job.watch()).containsExactly("kernel-log", "nic-counters", "gpu-errors");
        assertThat(job.env()).containsEntry("CVS_SUDO", "1");
    }

    @Test
    void channelsArePairedAndTreeIsForAllReduceAlone() throws IOException {
        Translation translation = read(
                "'pairwise_results_file': 'f'",
                ", 'rccl_collective': ['all_reduce_perf', 'all_gather_perf'], 'regression': {'NCCL_ALGO': ['Ring', 'Tree'],"
                        + " 'NCCL_MIN_NCHANNELS': [8, 16], 'NCCL_MAX_NCHANNELS': [8, 32]}");

        assertThat(translation.suite().jobs())
                .map(job -> job.name().replace("rccl-", "") + job.env().values())
                .containsExactly(
                        "perf[]",
                        "regression-all_reduce[Ring, 8, 8]",
                        "regression-all_reduce[Ring, 16, 32]",
                        "regression-all_reduce[Tree, 8, 8]",
                        "regression-all_reduce[Tree, 16, 32]",
                        "regression-all_gather[Ring, 8, 8]",
                        "regression-all_gather[Ring, 16, 32]");
        assertThat(String.join("\n", translation.notes()))
                .contains("the cluster's 2 nodes", "pairwise_results_file is not honoured", "no dips are sought");
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
    void theShippedSampleLoadsAndItsConversionIsTheSameSuite() throws IOException {
        Translation translation = Translation.read(
                Path.of(System.getenv("CVS_CORPUS"), "cvs-configs/rccl/rccl_config.json"),
                Plugins.load(),
                Optional.empty());

        RcclConfig perf = (RcclConfig) translation.suite().jobs().get(0).config();
        assertThat(perf.collectives()).hasSize(9);
        assertThat(perf.dipSizes()).containsExactly(ByteSize.parse("8GiB"), ByteSize.parse("16GiB"));
        assertThat(translation.suite().jobs()).hasSize(1 + 16 + 8 * 8 + 1);
        assertThat(translation.notes()).noneMatch(note -> note.contains("no counterpart"));
        assertThat(Suite.read(Files.writeString(
                                folder.resolve("converted.yaml"),
                                translation.yaml().orElseThrow()))
                        .toYaml())
                .isEqualTo(translation.suite().toYaml());
    }

    private Translation read(String checks, String more) throws IOException {
        Path file = Files.writeString(
                folder.resolve("rccl.json"), FILE.formatted(checks, more).replace('\'', '"'));
        return Translation.read(
                file,
                Plugins.load(),
                Optional.of(Cluster.builder()
                        .from(Cluster.local())
                        .nodes(Node.list("a,b"))
                        .build()));
    }

    @ParameterizedTest
    @CsvSource({"40, PASS", "42, FAIL"})
    void thePairwiseLimitIsApplied(String least, Verdict verdict) throws IOException {
        Suite suite = read("'pairwise_min_bw': '" + least + "'", "").suite();

        assertThat(FakeBuilds.printing(command -> Outputs.table("all_reduce", "float", 4))
                        .runner()
                        .run(suite)
                        .jobs())
                .extracting(JobResult::name, JobResult::verdict)
                .containsExactly(tuple("rccl-perf", Verdict.PASS), tuple("rccl-pairwise", verdict));
    }

    @ParameterizedTest
    @CsvSource({"verfy_bus_bw, True, ERROR", "alg_bw_min, 5, ERROR", "alg_bw_min, 0, PASS", "owner, ops, PASS"})
    void aCheckWithNoCounterpartLetsTheRestRunButNotPass(String key, String value, Verdict verdict) throws IOException {
        String converted = read("'" + key + "': '" + value + "'", "").yaml().orElseThrow();
        Suite suite = Suite.read(Files.writeString(folder.resolve("converted.yaml"), converted));

        JobResult job = FakeBuilds.printing(command -> Outputs.table("all_reduce", "float", 4))
                .runner()
                .run(suite)
                .jobs()
                .get(0);

        assertThat(job.verdict()).isEqualTo(verdict);
        assertThat(job.measurements()).isNotEmpty();
        assertThat(job.findings())
                .filteredOn(Finding::blocks)
                .allMatch(finding -> finding.message().contains(key));
    }

    @Test
    void anotherSuitesFileIsRefusedByItsName() throws IOException {
        Path file = Files.writeString(folder.resolve("benchmark.yaml"), "{aorta_path: /opt/a, rccl: {branch: main}}");

        assertThatThrownBy(() -> Translation.read(file, Plugins.load(), Optional.empty()))
                .hasMessageContaining("aorta suite");
    }
}
