package dev.cvs.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is refused before a run, and what a configuration turns into. */
class ConfigTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vllm   | range_ratio: 1                          | range_ratio must be at least 0 and below 1
            sglang | range_ratio: 1.5                        | range_ratio must be from 0 to 1
            vllm   | server_args: [--tensor_parallel_size=4] | cannot hold --tensor-parallel-size, which is set by tensor_parallel
            vllm   | client_args: ['--num-prompts 5']        | which is set by sweep
            vllm   | max_model_len: 1024                     | which needs 2048
            vllm   | max_model_len: 296                      | for the smoke test
            vllm   | tensor_parallel: 8, nodes_per_server: 3 | do not divide among 3 nodes
            vllm   | latency_limits: {p98_ttft_ms: 5}        | latency_limits: 'p98_ttft_ms' is not measured
            sglang | gpus_per_node: -1                       | gpus_per_node must be from 0
            vllm   | nodes_per_server: 0                     | nodes_per_server must be from 1
            vllm   | max_failed: 0.5                         | a whole number of requests
            vllm   | sweep: {concurrency: [4, 4]}            | twice
            vllm   | sweep: {concurrency: 0}                 | concurrency must be from 1
            vllm   | accuracy: [{task: a}, {task: a}]        | accuracy has the name a twice
            sglang | prefill: {}                             | prefill and decode go together
            sglang | sweep: {goodput: {ttft_ms: 5}}          | which SGLang's client does not measure
            openai | seed: 1                                 | command or url must be given
            openai | url: 'host:8000'                        | url must look like http://host:8000
            openai | url: 'http://u:p@127.0.0.1'             | give a key as api_key
            openai | command: x, extra_body: '[1]'           | extra_body must be a JSON object
            """)
    void aMistakeIsRefusedByName(String type, String keys, String message) {
        assertThatThrownBy(() -> Results.suite(folder, "type: " + type + ", config: {model: m, " + keys + "}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("suite.yaml:2", message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "request_goodput",
                "p98_ttft_ms",
                "accuracy",
                "mfu",
                "peak_gpu_memory",
                "max_concurrency_within_limits"
            })
    void aGateOnWhatThisConfigurationCannotMeasureIsRefused(String metric) {
        assertThatThrownBy(() ->
                        Results.suite(folder, "type: vllm, config: {model: m}, thresholds: [{metric: " + metric + "}]"))
                .hasMessageContaining("unknown metric '" + metric + "'");
    }

    @Test
    void lengthsAreFixedByDefaultInEachClientsOwnTerms() {
        assertThat(vllm(VllmConfig.builder().model("m").build(), "n1").get("n1"))
                .contains("--random-range-ratio 0 ");
        assertThat(sglang(SglangConfig.builder().model("m").build(), "n1").get("n1"))
                .contains("--random-range-ratio 1 ");
    }

    @Test
    void argumentsKeepTheirWords() {
        VllmConfig config = VllmConfig.builder()
                .model("m")
                .addServerArgs(
                        "--dtype auto", "--chat-template", "a b; c", "--x '{\"k\": 1}'", "--served-model-name=other")
                .addSweep(Load.builder()
                        .inputLen(8)
                        .outputLen(8)
                        .addRequestRate(2.5)
                        .goodput(Goodput.builder().ttftMs(200).e2elMs(1e9).build())
                        .build())
                .build();

        assertThat(vllm(config, "n1").get("n1"))
                .contains(
                        "--dtype auto --chat-template 'a b; c' --x '{\"k\": 1}'",
                        "--goodput ttft:200 e2el:1000000000",
                        "--num-prompts 150 ",
                        "--request-rate 2.5",
                        "--served-model-name other")
                .doesNotContain("--max-concurrency");
    }

    @Test
    void nodesAreDividedIntoServers() {
        VllmConfig config = VllmConfig.builder().model("m").pipelineParallel(2).build();

        assertThat(vllm(config, "n[1-4]").get("n4")).contains("--node-rank 1 --master-addr n3 ", "--headless");
        assertThatThrownBy(() -> vllm(config, "n[1-3]"))
                .hasMessageContaining("a server of 2 nodes does not fit n[1-3]");
    }

    @Test
    void theRouterKnowsEveryWorkerAndNeedNotServe() {
        SglangConfig config = SglangConfig.builder()
                .model("m")
                .prefill(ServerGroup.builder().servers(2).port(1).build())
                .decode(ServerGroup.builder().tensorParallel(16).port(2).build())
                .routerNode("n5")
                .port(3)
                .build();

        Map<String, String> plan = sglang(config, "n[1-5]");

        assertThat(plan.get("n5"))
                .contains("--prefill http://n1:1 ", "--prefill http://n2:1 ", "--decode http://n3:2 --host 0.0.0.0");
        assertThat(plan.get("n4"))
                .contains("--disaggregation-mode decode", "--nnodes 2 --node-rank 1 --dist-init-addr n3:");
        assertThat(plan.get("n1")).contains("--base-url http://n5:3 ");
        JobResult job = FakeEngine.run(
                FakeEngine.on("n[1-3]"),
                folder,
                "type: sglang, config: {model: m, prefill: {}, decode: {}, router_node: n3}");
        assertThat(job.nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS, Verdict.SKIPPED);
    }

    private static Map<String, String> vllm(VllmConfig config, String nodes) {
        return new VllmJobFactory().plan(config, Node.list(nodes));
    }

    private static Map<String, String> sglang(SglangConfig config, String nodes) {
        return new SglangJobFactory().plan(config, Node.list(nodes));
    }
}
