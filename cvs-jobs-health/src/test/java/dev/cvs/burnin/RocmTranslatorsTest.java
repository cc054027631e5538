package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.Plugins;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import dev.cvs.translate.Translation;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RocmTranslatorsTest {
    private static final String IBPERF = """
            {"ibperf": {"install_dir": "/opt/", "msg_size_list": [4096], "qp_count_list": ["8"], "duration": "10",
              "ib_bw_test_list": ["ib_write_bw"], "verify_bw": "True", "expected_results": {%s}}}
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'ib_write_bw': {'4096': {'8': '399'}} | PASS",
                "'ib_write_bw': {'4096': {'8': '401'}} | FAIL",
                "'ib_write_bw': {'8388608': {'16': '401'}} | FAIL",
                "'ib_send_lat': {'4096': '2.1'} | PASS",
                "'ib_send_lat': {'4096': '1.9'} | FAIL"
            })
    void ibperfLimitsAreEnforcedEvenForWhatTheListsLeaveOut(String limits, Verdict verdict) {
        List<JobSpec> unwatched = read(IBPERF.formatted(limits)).suite().jobs().stream()
                .<JobSpec>map(
                        job -> new JobSpec.Builder().from(job).watch(List.of()).build())
                .toList();

        RunResult result =
                FakeFabric.of("n[1-3]", (client, server, rail) -> 400).runner().run(Suite.of("ibperf", unwatched));

        assertThat(result.verdict()).isEqualTo(verdict);
    }

    @Test
    void aCheckThatCouldNeverFailIsRefused() {
        assertThatThrownBy(() -> read(IBPERF.formatted(""))).hasMessageContaining("holds no limit");
        assertThatThrownBy(() -> read(IBPERF.formatted("'ib_write_bw': {'4096': {'8': '0'}}")))
                .hasMessageContaining("above 0");
        assertThatThrownBy(() -> read("{'agfhc': {'path': '/opt'}}")).hasMessageContaining("no job type for AGFHC");
    }

    @ParameterizedTest
    @CsvSource({
        "gpu_to_gpu_a2a_rtotal, 86", "avg_gpu_to_gpu_p2p_unidir_bw, 49", "avg_gpu_to_gpu_p2p_bidir_bw, 45.5",
        "best_gpu0_bw, 1500", "32_cu_local_read, 1700", "32_cu_rem_copy, 49.2"
    })
    void transferBenchLimitsBiteAtTheMeasuredValue(String key, double measured) {
        for (double limit : List.of(measured, measured + 0.05)) {
            FakeOrchestrator cluster = FakeOrchestrator.of("n1").reply("find_tool", FakeReply.ok());
            Map.of(
                            "a2a",
                            Outputs.A2A,
                            "p2p",
                            Outputs.P2P,
                            "scaling",
                            Outputs.SCALING,
                            "schmoo",
                            Outputs.SCHMOO,
                            "healthcheck",
                            Outputs.HEALTHCHECK)
                    .forEach((preset, text) ->
                            cluster.reply("\nsection " + preset, FakeReply.printing(Outputs.section(preset, text, 0))));

            RunResult result = cluster.runner()
                    .run(read("{'transferbench': {'results': {'" + key + "': '" + limit + "'}}}")
                            .suite());

            assertThat(result.verdict()).as("%s", limit).isEqualTo(limit > measured ? Verdict.FAIL : Verdict.PASS);
        }
    }

    @Test
    void aSizeReachesOnlyThePresetsThatTakeOne() {
        assertThat(read("{'transferbench': {'results': {'bytes_to_transfer': '4096'}}}")
                        .suite()
                        .jobs())
                .hasSize(5);
    }

    @Test
    void rvsPatternsAreEnforced() {
        FakeOrchestrator cluster = FakeOrchestrator.of("n[1-2]")
                .reply("set -- survey", FakeReply.ok())
                .reply("set -- run", FakeReply.printing(Outputs.section("gst", Outputs.RVS, 0)))
                .replyOn("n2", "set -- run", FakeReply.printing(Outputs.section("gst", Outputs.RVS + "throttled", 0)));
        Suite suite =
                read("{'rvs': {'rvs_test_level': 0, 'tests': [{'name': 'gst_single', 'fail_regex_pattern': 'thrott'}]}}")
                        .suite();

        assertThat(blame(cluster.runner().run(suite).jobs().get(0))).containsExactly("FAIL fail-pattern n2 -");
    }

    private Translation read(String json) {
        return Translation.read(
                Outputs.write(folder, "config.json", json.replace('\'', '"')), Plugins.load(), Optional.empty());
    }
}
