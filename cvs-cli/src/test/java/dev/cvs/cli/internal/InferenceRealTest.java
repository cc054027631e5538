package dev.cvs.cli.internal;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.io.Resources;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The inference starters on real engines and their clients. SGLang and llama-server run a trained model on the CPU. vLLM has no
 * kernels here, so {@code vllm_without_kernels.py} replaces its workers. Each node pretends to have one GPU.
 */
@EnabledIfEnvironmentVariable(named = "CVS_REAL", matches = ".+")
@Timeout(value = 15, unit = MINUTES)
class InferenceRealTest {
    private static final YAMLMapper YAML = new YAMLMapper();
    private static final List<String> NODES = List.of("lab3", "lab4");
    private static final String STAGE = "/mnt/real-inference";
    private static final int REQUESTS = 4;
    private static final int OUTPUT_LEN = 12;

    /** The lab's nodes have no route to anywhere else either. */
    private static final String ENVIRONMENT = """
            {HOME: %1$s/home, PYTHONPYCACHEPREFIX: %1$s/home/bytecode, OMP_NUM_THREADS: '1', HF_HUB_OFFLINE: '1',
             HF_HUB_DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1', VLLM_NO_USAGE_STATS: '1', RAY_USAGE_STATS_ENABLED: '0',
             RAY_OVERRIDE_RESOURCES: '{"GPU": 1, "CPU": 2, "object_store_memory": 100000000}', MC_FORCE_TCP: '1', LOSER: lab4}
            """.formatted(STAGE);

    private static final String SGLANG_ON_CPU =
            "--device cpu --attention-backend torch_native --sampling-backend pytorch"
                    + " --grammar-backend none --dtype float32 --max-total-tokens 2048 --disable-cuda-graph";

    private static final String CAPITALS = "extra_args: ['--include_path " + STAGE + "/tasks'], concurrency: 1";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @BeforeAll
    static void stage() throws IOException {
        Path stage = Files.createDirectories(Lab.folder().resolve("real-inference"));
        for (String name :
                List.of("stage-inference.sh", "smollm2_to_gguf.py", "vllm_without_kernels.py", "vllm_reciter.py")) {
            Files.write(
                    stage.resolve(name), Resources.toByteArray(Resources.getResource(InferenceRealTest.class, name)));
        }
        Lab.on("lab3", "cd " + STAGE + " && bash stage-inference.sh");
    }

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(Lab.leftovers(NODES)).isEmpty();
        // These programs retitle their processes, which could hide the variable that marks ours.
        NODES.forEach(node ->
                assertThat(Lab.on(node, "ps -eo args=")).doesNotContain("VLLM::", "sglang::", "ray::", "raylet"));
    }

    @Test
    void vllmOnEachNodeFailsTheOneThatLosesARequestJustBeforeItsLastToken() throws IOException {
        JobResult job = vllm("""
                server_args: [--scheduler-cls vllm_reciter.Loser], warmup_requests: 0,
                sweep: {input_len: 16, output_len: 200, concurrency: 2, num_prompts: 4, goodput: {ttft_ms: 600000}}""");

        assertThat(job.nodes())
                .as("%s", job.findings())
                .containsExactly(entry("lab3", Verdict.PASS), entry("lab4", Verdict.FAIL));
        assertThat(job.findings())
                .filteredOn(Finding::blocks)
                .extracting(Finding::code)
                .containsExactly("failed-requests");
        assertThat(values(job, "failed")).containsExactly(0.0, 1.0);
        assertThat(values(job, "request_goodput")).hasSize(2);
        assertThat(values(job, "mean_queue_time_ms")).hasSize(2);
        assertThat(job.facts()).containsEntry("vllm", "0.36.0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pipeline_parallel: 2", "data_parallel: 2, executor: ray"})
    void vllmSpansNodes(String keys) throws IOException {
        assertOneServerPassed(vllm(keys));
    }

    @Test
    void sglangPassesWithLmEvalAndFailsTheNodeThatComputesNaN() throws IOException {
        Path model = RealPrograms.folder("smollm2");
        NODES.forEach(node -> Lab.on(node, "rm -rf /srv/smollm2; cp -rs " + model + " /srv/"));
        // The file ends with the weights of the last normalisation.
        Lab.on("lab4", """
                cd /srv/smollm2; rm model.safetensors
                { head -c -2 %s/model.safetensors; printf '\\377\\177'; } >model.safetensors""".formatted(model));

        JobResult job = run("sglang", "sglang", """
                model: /srv/smollm2, max_model_len: 512, server_args: ['%s'],
                accuracy: {task: 'capitals_named,capitals_chosen', name: capitals, %s}""".formatted(SGLANG_ON_CPU, CAPITALS));

        assertThat(job.nodes())
                .as("%s", job.findings())
                .containsExactly(entry("lab3", Verdict.PASS), entry("lab4", Verdict.FAIL));
        assertThat(values(job, "total_output_tokens")).containsExactly((double) REQUESTS * OUTPUT_LEN);
        assertThat(values(job, "accuracy")).containsExactly(1.0, 1.0);
        assertThat(job.facts()).containsEntry("sglang", "1.0.1");
    }

    @Test
    void sglangSpansNodes() throws IOException {
        // Its last stage cannot share the first one's embeddings, so this copy of the model has its own.
        Lab.on("lab3", """
                cd %s && cp -rT %s untied && cd untied
                sed -i 's/"tie_word_embeddings": true/"tie_word_embeddings": false/' config.json
                %s/bin/python -c 'from safetensors.torch import load_file, save_file
                weights = {name: each.clone() for name, each in load_file("model.safetensors").items()}
                save_file({**weights, "lm_head.weight": weights["model.embed_tokens.weight"].clone()}, "model.safetensors")'
                chmod -R a+rX .
                """.formatted(STAGE, RealPrograms.folder("smollm2"), RealPrograms.folder("sglang")));

        assertOneServerPassed(run(
                "sglang",
                "sglang",
                "model: " + STAGE + "/untied, pipeline_parallel: 2, server_args: ['" + SGLANG_ON_CPU + "']"));
    }

    @Test
    void anOlderSglangDoesNotPassWithTheRequestsThatItAborts() throws IOException {
        JobResult job = run("sglang", "sglang-0.5", """
                server_args: ['%s --disable-piecewise-cuda-graph --max-running-requests 2 --max-queued-requests 1'],
                sweep: [{input_len: 8, output_len: 8, concurrency: 1, num_prompts: 2},
                        {input_len: 8, output_len: 8, concurrency: 12, num_prompts: 12}]""".formatted(SGLANG_ON_CPU));

        assertThat(job.findings())
                .filteredOn(Finding::blocks)
                .extracting(
                        Finding::verdict,
                        Finding::code,
                        finding -> finding.labels().get("concurrency"))
                .containsOnly(tuple(Verdict.FAIL, "failed-requests", "12"));
        assertThat(values(job, "completed")).first().isEqualTo(2.0);
    }

    @Test
    void sglangsRouterJoinsAPrefillAndADecodeServer() throws IOException {
        assertOneServerPassed(run(
                "sglang",
                "sglang",
                "prefill: {}, decode: {}, server_args: ['" + SGLANG_ON_CPU
                        + " --disaggregation-decode-retraction-backup cpu_tensor']"));
    }

    @Test
    void llamaServerPassesWithATrainedModel() throws IOException {
        Path model = RealPrograms.folder("smollm2");
        Lab.on(
                "lab3",
                "cd %s && %s/bin/python smollm2_to_gguf.py %s smollm2.gguf"
                        .formatted(STAGE, RealPrograms.folder("llama"), model));

        JobResult job = run("openai", "llama", """
                model: smollm2, smoke: [chat, completions], tokenizer: %s, accuracy: {task: capitals_named, %s},
                command: 'llama-server -m %s/smollm2.gguf -t 1 -c 4096 -np 2 --host 0.0.0.0 --port $CVS_PORT'""".formatted(model, CAPITALS, STAGE));

        assertThat(job.nodes().values()).as("%s", job.findings()).containsExactly(Verdict.PASS, Verdict.PASS);
        assertThat(job.findings()).extracting(Finding::code).doesNotContain("untrained");
        assertThat(values(job, "accuracy")).containsExactly(1.0, 1.0);
    }

    private static void assertOneServerPassed(JobResult job) {
        assertThat(job.findings()).isEmpty();
        assertThat(job.nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS);
        assertThat(values(job, "total_output_tokens")).containsExactly((double) REQUESTS * OUTPUT_LEN);
        assertThat(values(job, "output_throughput_per_gpu"))
                .containsExactly(values(job, "output_throughput").get(0) / 2);
    }

    private JobResult vllm(String keys) throws IOException {
        return run("vllm", "vllm", keys);
    }

    /** Runs the starter without its container and its limit, with a small model, a short sweep and these keys. */
    private JobResult run(String type, String environment, String keys) throws IOException {
        JsonNode suite = YAML.readTree(Cli.run("init", type).out());
        ObjectNode job = (ObjectNode) suite.at("/jobs/0");
        job.remove(List.of("container", "thresholds"));
        job.put("nodes", String.join(",", NODES)).put("timeout", "12m");
        job.putObject("env")
                .put("PYTHONPATH", type.equals("sglang") ? STAGE + "/for-" + environment : STAGE)
                .put("PATH", STAGE + "/bin:" + RealPrograms.path(environment) + ":" + RealPrograms.path("vllm"))
                .put("SGLANG_CPU_OMP_THREADS_BIND", keys.contains("pipeline_parallel") ? "0|1" : "all")
                .setAll(mapping(ENVIRONMENT));
        ObjectNode config = job.withObjectProperty("config");
        config.setAll(mapping("""
                {model: %s, latency_limits: {p99_ttft_ms: 600000},
                 sweep: {input_len: 16, output_len: %d, concurrency: 2, num_prompts: %d}}""".formatted(RealPrograms.folder("smollm2"), OUTPUT_LEN, REQUESTS)));
        config.setAll(mapping("{" + keys + "}"));

        Path file = Cli.file(folder, "suite.yaml", YAML.writeValueAsString(suite));
        Cli run = Cli.run("run", file, "--cluster", Lab.clusterFile(), "--out", folder.resolve("run"), "--json");
        assertThat(run.out()).as(run.err()).isNotEmpty();
        return run.result(folder).jobs().get(0);
    }

    private static ObjectNode mapping(String text) throws IOException {
        return (ObjectNode) YAML.readTree(text);
    }

    private static List<Double> values(JobResult job, String metric) {
        return job.measurements().stream()
                .filter(value -> value.metric().equals(metric))
                .map(Measurement::value)
                .toList();
    }
}
