package dev.cvs.inference.internal.rocm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.inference.FakeEngine;
import dev.cvs.inference.Results;
import dev.cvs.inference.SglangConfig;
import dev.cvs.inference.VllmConfig;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Threshold;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import dev.cvs.translate.Translation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RocmTranslatorTest {
    private static final String VLLM = """
            {"schema_version": 1, "framework": "vllm", "threshold_json": "limits.json",
             "paths": {"shared_fs": "/shared", "models_dir": "{shared_fs}/models", "log_dir": "/logs"},
             "model": {"id": "org/m"},
             "roles": {"server": {"ib_netdev": "eth1", "ib_hca_devices": ["a", "b"], "serve_args": {
               "enforce-eager": true, "off": false, "twice": ["x", "y"], "compilation-config": {"level": 3, "m": "full"},
               "max-model-len": 8192, "distributed-executor-backend": "ray"}}},
             "params": {"nnodes": "2", "pipeline_parallel_size": "2", "num_prompts": "200", "surprise": 1},
             "sweep": {"sequence_combinations": [{"name": "short", "isl": "100", "osl": "10"}],
                       "runs": [{"combo": "short", "concurrency": 4}]},
             "accuracy": {"tasks": [{"id": "maths", "task": "gsm8k"}, {"id": "loose", "task": "hellaswag"}]}}
            """;

    private static final String VLLM_LIMITS = """
            {"ISL=100,OSL=10,TP=8,PP=2,CONC=4": {
               "client.per_gpu_throughput": {"kind": "min_tok_s", "value": 5}, "client.success_rate": {"kind": "min", "value": 0.99},
               "gpu.model_load_s": {"kind": "max", "value": 600}},
             "accuracy": {"maths": {"gsm8k.exact_match__strict-match": {"kind": "min", "value": 0.9}}}}
            """;

    private static final String SGLANG = """
            {"config": {"container_image": "img", "prefill_node_list": ["n2"], "decode_node_list": ["n3"],
                        "proxy_router_node": "n1", "benchmark_serv_node": "n1", "nccl_ib_hca": "rdma0"},
             "benchmark_params": {"only": {"model": "org/m", "threshold_file": "cvs/input/limits.json",
               "add_flags": ["--attention-backend aiter", "", "--context-length 4096"], "add_export_env": ["A='b c'"],
               "inference_tests": {"bench_serv_random": {"num_prompts": "10"}, "lm_eval_gsm8k": {"tolerance_frac": "0.05"}}}}}
            """;

    private static final String SGLANG_LIMITS = """
            {"ISL=100,OSL=10,TP=8,PP=1,CONC=4": {"goodput": {"kind": "min", "value": 0.99}, "mfu": {"kind": "min", "value": 0.03}},
             "ISL=100,OSL=10,TP=4,PP=1,CONC=4": {"mfu": {"kind": "min", "value": 0.9}},
             "BENCH=lm_eval_gsm8k": {"exact_match,flexible-extract": {"kind": "min", "value": 0.95}}}
            """;

    @TempDir
    Path folder;

    @Test
    void aVllmFileBecomesOneJobThatRuns() {
        Translation translation = translate(VLLM, VLLM_LIMITS);
        JobSpec job = translation.suite().jobs().get(0);
        VllmConfig config = (VllmConfig) job.config();

        assertThat(job.nodes()).containsExactly("n1", "n2");
        assertThat(job.env())
                .contains(
                        entry("HF_HUB_CACHE", "/shared/models"),
                        entry("NCCL_IB_HCA", "a,b"),
                        entry("TP_SOCKET_IFNAME", "eth1"));
        assertThat(config.serverArgs())
                .containsExactly(
                        "--enforce-eager",
                        "--twice",
                        "x",
                        "--twice",
                        "y",
                        "--compilation-config",
                        "{\"level\":3,\"m\":\"full\"}");
        assertThat(config.executor()).isEqualTo(VllmConfig.Executor.RAY);
        assertThat(config.rangeRatio()).hasValue(0.8);
        assertThat(config.maxFailed()).hasToString("2");
        assertThat(job.thresholds())
                .extracting(Threshold::metric)
                .containsExactly("total_token_throughput_per_gpu", "success_rate", "startup_time", "accuracy");
        assertThat(String.join("\n", translation.notes()))
                .contains(
                        "params.surprise is not honoured", "paths.log_dir is not honoured", "'loose' has no threshold");

        FakeOrchestrator cluster = FakeEngine.on("n[1-3]")
                .reply("ray start", FakeReply.printing("Ray runtime started.\n").hang())
                .reply(
                        "lm_eval --model",
                        FakeReply.printing(
                                "cvs-result\n{\"results\": {\"gsm8k\": {\"exact_match,strict-match\": 0.8}}}\n"));
        assertThat(cluster.runner().run(translation.suite()).jobs().get(0).findings())
                .filteredOn(Finding::blocks)
                .extracting(Finding::message)
                .containsExactly("accuracy is 0.8, below the limit of 0.9");
    }

    @Test
    void anSglangFileTakesItsSweepFromTheCellsThatDescribeItsDeployment() {
        Translation translation = translate(SGLANG, SGLANG_LIMITS);
        JobSpec job = translation.suite().jobs().get(0);
        SglangConfig config = (SglangConfig) job.config();

        assertThat(job.nodes()).containsExactly("n2", "n3", "n1");
        assertThat(job.env()).containsEntry("A", "b c");
        assertThat(config.sweep()).hasSize(1);
        assertThat(config.maxModelLen()).hasValue(4096);
        assertThat(config.serverArgs())
                .containsSequence("--attention-backend", "aiter", "--disaggregation-ib-device", "rdma0");
        assertThat(job.thresholds()).extracting(Threshold::metric).containsExactly("success_rate", "mfu", "accuracy");
        assertThat(job.thresholds().get(1).min()).hasValueCloseTo(0.01, within(1e-12));
        assertThat(job.thresholds().get(2).max())
                .as("a better score is no miss")
                .isEmpty();
        assertThat(String.join("\n", translation.notes()))
                .contains("TP=4,PP=1,CONC=4 is not honoured: the deployment is TP=8,PP=1");
    }

    @Test
    void limitsOfAnotherDeploymentAreNotAppliedSilently() {
        Translation translation =
                translate(SGLANG.replace("\"model\"", "\"pipeline_parallelism\": 2, \"model\""), SGLANG_LIMITS);

        assertThat(String.join("\n", translation.notes())).contains("no cell is for this deployment's TP=8,PP=2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CONC=4                    | CONC=8             | this cell is run, but has no thresholds
            client.per_gpu_throughput | client.p98_ttft_ms | unknown metric 'client.p98_ttft_ms'
            client.per_gpu_throughput | client.goodput     | unknown metric 'request_goodput'
            "maths"                   | "math"             | unknown cell 'math'
            """)
    void aThresholdThatWouldNeverBeEvaluatedIsRefused(String from, String to, String message) {
        assertThatThrownBy(() -> translate(VLLM, VLLM_LIMITS.replace(from, to))).hasMessageContaining(message);
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
    void everyShippedFileRunsOnceItIsFilledInAndConvertsToTheSameSuite() throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(Path.of(System.getenv("CVS_CORPUS"), "cvs-configs/inference"))) {
            files = all.filter(Files::isRegularFile).toList();
        }
        for (Path file : files) {
            Results.write(folder.resolve(file.getFileName()), filledIn(Files.readString(file)));
        }

        assertThat(files)
                .filteredOn(file -> !file.toString().endsWith("threshold.json"))
                .hasSizeGreaterThan(5)
                .allSatisfy(file -> {
                    assertThatThrownBy(() -> read(file)).hasMessageContaining("<changeme>");
                    Translation translation = read(folder.resolve(file.getFileName()));
                    assertThat(Suite.read(Results.write(
                                            folder.resolve("suite.yaml"),
                                            translation.yaml().orElseThrow()))
                                    .jobs()
                                    .get(0)
                                    .config())
                            .isEqualTo(translation.suite().jobs().get(0).config());
                    FakeOrchestrator cluster = FakeEngine.on("n[1-4]");
                    JobResult job =
                            cluster.runner().run(translation.suite()).jobs().get(0);
                    assertThat(Results.values(job, "completed"))
                            .as("%s: %s", file, job.findings())
                            .isNotEmpty();
                });
    }

    /** Thresholds are switched on too, wherever the file names its own. */
    private static String filledIn(String template) {
        return template.replaceAll("(\"(server|prefill)_node_list\"): \\[[^]]*]", "$1: [\"n1\", \"n2\"]")
                .replaceAll("(\"decode_node_list\"): \\[[^]]*]", "$1: [\"n3\", \"n4\"]")
                .replaceAll(
                        "\"enforce_thresholds\": false(,\\s*\"threshold_json\": \"mi)",
                        "\"enforce_thresholds\": true$1")
                .replace("<changeme-models-mount>", "/models")
                .replace("<changeme>", "n1");
    }

    private Translation translate(String config, String limits) {
        Results.write(folder.resolve("limits.json"), limits);
        return read(Results.write(folder.resolve("config.json"), config));
    }

    private Translation read(Path file) {
        Cluster cluster =
                Cluster.read(Results.write(folder.resolve("cluster.yaml"), "{orchestrator: local, nodes: 'n[1-4]'}"));
        return Translation.read(file, Plugins.load(), Optional.of(cluster));
    }
}
