package dev.cvs.inference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every topology through real processes, shell and HTTP on this machine, with {@code stand-in.sh} for the engines. */
@Execution(ExecutionMode.CONCURRENT)
class TopologyTest {
    private static final String SWEEP = "sweep: {input_len: 100, output_len: 10, concurrency: 2}";

    @TempDir
    Path home;

    @BeforeEach
    void installStandIns() throws IOException {
        String standIn = Resources.toString(Resources.getResource(getClass(), "stand-in.sh"), UTF_8);
        Stream.of("vllm", "ray", "python3", "lm_eval").forEach(name -> program(name, standIn));
        program("nvidia-smi", "#!/usr/bin/env bash\nprintf '1000, 50, 20\\n3000, 100, 40\\n'\n");
        Results.write(snapshot().resolve("config.json"), "{}");
        Results.write(snapshot().resolve("model.safetensors"), "weights");
        Files.createDirectory(home.resolve("meeting"));
    }

    @AfterEach
    void nothingIsLeftRunning() {
        assertThat(ProcessHandle.allProcesses().flatMap(process -> process.info().commandLine().stream()))
                .noneMatch(command -> command.contains("StandInServer") && command.contains(home.toString()));
    }

    @Test
    void vllmOnEachNodeWithEverythingThatCanBeMeasured() {
        Results.write(home.resolve("token"), "hf_secret\r\n");

        JobResult job = run(2, """
                type: vllm, config: {model: org/m, smoke: [completions, chat, json], sample_gpus: true, max_model_len: 4096,
                  hf_token_file: ~/token, setup: '[ "$HF_TOKEN" = hf_secret ]', accuracy: {task: gsm8k, limit: 5}, %s},
                thresholds: [{metric: accuracy, min: 0.7, where: {task: gsm8k, filter: strict-match}}]""".formatted(SWEEP));

        assertThat(job.findings()).isEmpty();
        assertThat(job.nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS);
        assertThat(Results.values(job, "output_throughput_per_gpu")).containsExactly(200.0, 200.0);
        assertThat(Results.values(job, "mean_queue_time_ms")).containsExactly(250.0, 250.0);
        assertThat(Results.values(job, "peak_gpu_memory")).containsExactly(4000.0, 4000.0);
        assertThat(Results.values(job, "gpu_activity")).containsExactly(75.0, 75.0);
        assertThat(Results.values(job, "model_load_memory")).containsExactly(0.0, 0.0);
        assertThat(Results.values(job, "accuracy")).containsExactly(0.75, 0.75);
        assertThat(job.facts()).containsEntry("vllm", "0.0.1");
        assertThat(home.resolve("run/vllm/n2.cell-1.log")).content().contains("\"completed\": 20");
        assertThat(home.resolve("run/vllm/n2.server.log")).content().contains("version 0.0.1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | 100 | vllm   | pipeline_parallel: 2
            2 | 100 | vllm   | pipeline_parallel: 2, executor: ray
            1 | 200 | sglang | seed: 1
            2 | 100 | sglang | tensor_parallel: 16
            4 | 50  | sglang | pipeline_parallel: 2, prefill: {}, decode: {}
            """)
    void aServerThatSpansNodesPassesAndCountsEachGpuOnce(int nodes, double perGpu, String type, String keys) {
        JobResult job =
                run(nodes, "type: %s, env: {MARK: x}, config: {model: org/m, %s, %s}".formatted(type, keys, SWEEP));

        assertThat(job.findings()).isEmpty();
        assertThat(job.nodes().values()).hasSize(nodes).containsOnly(Verdict.PASS);
        assertThat(Results.values(job, "output_throughput_per_gpu")).containsExactly(perGpu);
        assertThat(Results.values(job, "mean_e2el_ms")).containsExactly(90.0);
    }

    @Test
    void anArgumentThatTheServerRefusesIsNoFaultOfTheNode() {
        JobResult job = run(1, "type: vllm, config: {model: org/m, server_args: ['--no-such flag']}");

        assertThat(Results.findings(job)).containsExactly("ERROR bad-arguments n1");
        assertThat(job.findings().get(0).evidence().orElseThrow().text()).endsWith("unrecognized arguments: --no-such");
    }

    @Test
    void aStrangerAtThePortIsNotMeasured() throws IOException {
        try (ServerSocket stranger = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            JobResult job = run(1, "type: vllm, config: {model: org/m, port: " + stranger.getLocalPort() + "}");

            assertThat(Results.findings(job)).containsExactly("ERROR port-in-use n1");
        }
    }

    @Test
    void aTokenFileOfBlanksIsRefused() {
        Results.write(home.resolve("token"), " \n");

        assertThat(run(1, "type: vllm, config: {model: org/m, hf_token_file: ~/token}")
                        .findings())
                .extracting(Finding::message)
                .containsExactly("hf_token_file ~/token is empty or cannot be read");
    }

    @Test
    void theParticularModelMustBeWhole() {
        assertThat(run(1, "type: vllm, config: {model: org/other}")
                        .findings()
                        .get(0)
                        .message())
                .startsWith("the model org/other is not in ");

        Results.write(
                snapshot().resolve("model.safetensors.index.json"),
                "{\"a\": \"model.safetensors\", \"b\": \"two.safetensors\"}");

        assertThat(run(1, "type: sglang, config: {model: " + snapshot() + "}")
                        .findings()
                        .get(0)
                        .message())
                .endsWith("is incomplete: two.safetensors is missing");
    }

    private JobResult run(int nodes, String job) {
        List<String> names = IntStream.rangeClosed(1, nodes)
                .mapToObj(number -> "{name: n" + number + ", peer_address: 127.0.0.1}")
                .toList();
        Cluster cluster = Cluster.read(Results.write(home.resolve("cluster.yaml"), """
                orchestrator: local
                nodes: %1$s
                env: {HOME: '%2$s', PATH: '%2$s/bin:$PATH', HF_HUB_CACHE: '%2$s/hub', MEETING: '%2$s/meeting',
                  JAVA: '%3$s', CLASSES: '%4$s'}
                """.formatted(
                        names, home, Path.of(System.getProperty("java.home"), "bin/java"), classes())));
        Path folder = home.resolve(Files.exists(home.resolve("run")) ? "again" : "run");
        try (Orchestrator local = Orchestrator.open(cluster)) {
            return SuiteRunner.on(local)
                    .withRunFolder(folder)
                    .run(Results.suite(home, job))
                    .jobs()
                    .get(0);
        }
    }

    private static Path classes() {
        return Path.of(System.getProperty("cvs.root"), "cvs-jobs-inference/target/test-classes");
    }

    private Path snapshot() {
        return home.resolve("hub/models--org--m/snapshots/abc");
    }

    private void program(String name, String content) {
        assertThat(Results.write(home.resolve("bin").resolve(name), content)
                        .toFile()
                        .setExecutable(true))
                .isTrue();
    }
}
