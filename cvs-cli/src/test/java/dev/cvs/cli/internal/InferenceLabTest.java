package dev.cvs.cli.internal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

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
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The inference job types over SSH: {@code openai} with a real llama-server, and the engines with stand-ins. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class InferenceLabTest {
    /** A path that the nodes see. */
    private static final String STAGE = "/mnt/inference";

    @TempDir
    Path folder;

    @BeforeAll
    static void stageTheModelAndTheStandIns() throws IOException {
        Path stage = Lab.folder().resolve("inference");
        Path module = Cli.ROOT.resolve("cvs-jobs-inference");
        String server = "dev/cvs/inference/StandInServer.java";
        Files.createDirectories(stage);
        Files.write(
                stage.resolve("tiny_model.py"),
                Resources.toByteArray(Resources.getResource(InferenceLabTest.class, "tiny_model.py")));
        Cli.file(
                stage,
                "stand-in.sh",
                Files.readString(module.resolve("src/test/resources/dev/cvs/inference/stand-in.sh")));
        assertThat(javax.tools.ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-encoding",
                                "UTF-8",
                                "-proc:none",
                                "-d",
                                stage.toString(),
                                module.resolve("src/test/java/" + server).toString()))
                .isZero();
        Lab.on("lab1", """
                set -e; cd %s; %s/python tiny_model.py tiny.gguf
                rm -rf bin meeting; mkdir bin meeting; chmod 777 meeting; chmod 755 stand-in.sh
                for name in vllm ray python3; do ln -s ../stand-in.sh bin/$name; done
                """.formatted(STAGE, llama()));
    }

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(Lab.leftovers()).isEmpty();
    }

    @Test
    void oneLlamaServerIsSweptAtTwoConcurrencies() {
        JobResult job = run("""
                type: openai, nodes: lab1, thresholds: [{metric: output_throughput, min: 1}], config: {model: tiny, vocab_size: 354,
                  smoke: [completions, chat], latency_limits: {p99_ttft_ms: 600000}, command: '%s --host 0.0.0.0',
                  sweep: {input_len: 32, output_len: 16, concurrency: [1, 4], num_prompts: 12}}""".formatted(serve()));

        assertThat(job.nodes()).as("%s", job.findings()).containsExactly(entry("lab1", Verdict.PASS));
        assertThat(job.findings()).extracting(Finding::code).doesNotContain("tunnelled", "no-usage");
        assertThat(values(job, "total_input_tokens")).containsExactly(12 * 32.0, 12 * 32.0);
        assertThat(values(job, "total_output_tokens")).containsExactly(12 * 16.0, 12 * 16.0);
        assertThat(values(job, "max_concurrency_within_limits")).containsExactly(4.0);
        assertThat(job.logs()).containsExactly("openai/lab1.server.log");
        assertThat(job.facts()).containsKey("server");
    }

    @Test
    void aServerOnTheNodesLoopbackIsMeasuredThroughATunnelAndSaysSo() {
        JobResult job = run("""
                type: openai, nodes: lab1, config: {model: tiny, api: chat, command: '%s --host 127.0.0.1',
                  sweep: {input_len: 8, output_len: 8, request_rate: 20, num_prompts: 8}}""".formatted(serve()));

        assertThat(job.verdict()).as("%s", job.findings()).isEqualTo(Verdict.PASS);
        assertThat(job.findings()).extracting(Finding::code).contains("tunnelled");
    }

    @Test
    void killingTheServerMidSweepFailsThatCellWithTheCause() {
        // The server is killed once it has taken far more requests than the first cell has. The second would never end.
        String killer =
                "(until [ $(cat $CVS_WORK_DIR/../proc/*/log | grep -c launch_slot_) -gt 30 ]; do sleep 0.1; done; kill -9 $self) &";
        JobResult job = run("""
                type: openai, nodes: lab1, config: {model: tiny, command: 'self=$BASHPID; [ -e once ] || { touch once; %s }; exec %s --host 0.0.0.0',
                  sweep: [{input_len: 8, output_len: 8, concurrency: 1, num_prompts: 4},
                          {input_len: 8, output_len: 8, concurrency: 2, num_prompts: 100000000},
                          {input_len: 8, output_len: 8, concurrency: 3, num_prompts: 4}]}""".formatted(killer, serve()));

        assertThat(job.findings()).filteredOn(Finding::blocks).singleElement().satisfies(finding -> {
            assertThat(finding.message()).isEqualTo("the server on lab1 exited with 137 (SIGKILL): it was killed");
            assertThat(finding.labels()).containsEntry("concurrency", "2");
        });
        assertThat(job.nodes()).containsExactly(entry("lab1", Verdict.FAIL));
        assertThat(values(job, "completed")).containsExactly(4.0, 4.0);
    }

    @Test
    void aModelThatLlamaServerCannotLoadIsNoFaultOfTheNode() {
        JobResult job = run("type: openai, nodes: lab1, config: {model: tiny, command: '%s'}"
                .formatted(serve().replace("tiny.gguf", "none.gguf")));

        assertThat(job.findings())
                .extracting(Finding::code, Finding::verdict)
                .containsExactly(tuple("model-not-loaded", Verdict.ERROR));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vllm   | 4 | seed: 0
            vllm   | 2 | pipeline_parallel: 2
            vllm   | 1 | pipeline_parallel: 4, executor: ray
            sglang | 1 | pipeline_parallel: 4
            sglang | 1 | prefill: {servers: 1}, decode: {tensor_parallel: 24}
            """)
    void everyTopologyFindsItsPeers(String type, int servers, String keys) {
        JobResult job = run("""
                type: %s, env: {PATH: '%2$s/bin:$PATH', MEETING: %2$s/meeting, CLASSES: %2$s, JAVA: %3$s/bin/java, MARK: x},
                  config: {model: %2$s/tiny.gguf, %4$s}""".formatted(type, STAGE, System.getProperty("java.home"), keys));

        assertThat(job.findings()).isEmpty();
        assertThat(job.nodes().values()).hasSize(4).containsOnly(Verdict.PASS);
        assertThat(values(job, "output_throughput")).hasSize(servers);
    }

    private static String llama() {
        return requireNonNull(
                        System.getenv("CVS_LAB_LLAMA"),
                        "CVS_LAB_LLAMA must name an environment with llama-server and gguf")
                + "/bin";
    }

    private static String serve() {
        return llama() + "/llama-server -m " + STAGE + "/tiny.gguf -t 1 -c 4096 -np 4 --port $CVS_PORT";
    }

    private static List<Double> values(JobResult job, String metric) {
        return job.measurements().stream()
                .filter(value -> value.metric().equals(metric))
                .map(Measurement::value)
                .toList();
    }

    private JobResult run(String job) {
        Path suite = Cli.file(folder, "suite.yaml", "jobs:\n- {timeout: 150s, " + job + "}\n");
        Cli run = Cli.run("run", suite, "--cluster", Lab.clusterFile(), "--out", folder.resolve("run"), "--json");
        assertThat(run.out()).as(run.err()).isNotEmpty();
        return run.result(folder).jobs().get(0);
    }
}
