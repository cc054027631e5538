package dev.cvs.inference;

import static dev.cvs.inference.FakeEngine.SERVER;
import static dev.cvs.inference.FakeEngine.number;
import static dev.cvs.inference.FakeEngine.ran;
import static dev.cvs.inference.Results.findings;
import static dev.cvs.inference.Results.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A launch is fitted to the GPUs and the engine's version that the nodes have. */
class FittingTest {
    private static final String COUNT = "count_gpus";

    @TempDir
    Path folder;

    private final FakeOrchestrator cluster = FakeEngine.on("n[1-2]").reply(COUNT, FakeReply.printing("4\n"));

    @Test
    void eachNodeServesWithAllTheGpusThatItHas() {
        JobResult job = run("vllm", "tensor_parallel: 0");

        assertThat(ran(cluster, SERVER))
                .extracting(server -> number(server, "--tensor-parallel-size"))
                .containsExactly(4, 4);
        assertThat(values(job, "output_throughput_per_gpu")).containsExactly(200.0, 200.0);
    }

    @Test
    void aServerSpansAsManyNodesAsItsGpusTake() {
        JobResult job = run("vllm", "tensor_parallel: 8");

        assertThat(job.verdict()).isEqualTo(Verdict.PASS);
        assertThat(ran(cluster, SERVER))
                .extracting(server -> number(server, "--nnodes"))
                .containsExactly(2, 2);
    }

    @Test
    void aNodeThatHasLostAGpuIsNamed() {
        cluster.replyOn("n2", COUNT, FakeReply.printing("3\n"));

        assertThat(findings(run("vllm", "tensor_parallel: 0, gpus_per_node: 4")))
                .containsExactly("FAIL gpu-count n2");
    }

    @ParameterizedTest
    @CsvSource({"0.5.9, --disable-cuda-graph", "1.0.1, --disable-decode-cuda-graph"})
    void sglangGetsTheFlagsAndTheClientOfItsVersion(String version, String flag) {
        cluster.reply(
                "find_sglang python",
                FakeReply.printing("cvs-found sglang " + version + "\ncvs-found client sglang.benchmark.serving\n"));

        run("sglang", "tensor_parallel: 0, server_args: [--disable-cuda-graph]");

        assertThat(ran(cluster, "sglang.launch_server").get(0).script()).contains(flag);
        assertThat(ran(cluster, "--num-prompts").get(0).script()).contains("-m sglang.benchmark.serving", "random-ids");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vllm   | dataset: sharegpt, prefix_len: 8     | prefix_len
            vllm   | dataset: sharegpt, range_ratio: 0.5  | range_ratio
            vllm   | burstiness: 0.5                      | burstiness
            vllm   | gpus_per_node: 8, master_port: 29500 | master_port
            sglang | gpus_per_node: 8, data_parallel: 2   | data_parallel
            sglang | max_model_len: 2048                  | max_model_len
            openai | command: serve, tokenizer: t         | tokenizer
            """)
    void aKeyThatTheEngineWouldIgnoreOrRejectIsRefused(String type, String keys, String key) {
        assertThatThrownBy(() -> Results.suite(folder, job(type, keys)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(key);
    }

    private JobResult run(String type, String keys) {
        return FakeEngine.run(cluster, folder, job(type, keys));
    }

    private static String job(String type, String keys) {
        return "type: " + type + ", config: {model: m, " + keys + "}";
    }
}
