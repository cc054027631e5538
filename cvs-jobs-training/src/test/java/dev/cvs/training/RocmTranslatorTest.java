package dev.cvs.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.Workload;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.translate.Translation;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ROCm CVS's training configurations, with their threshold files. */
@Execution(ExecutionMode.CONCURRENT)
class RocmTranslatorTest {
    private static final String MEGATRON = """
            {"schema_version": 1, "framework": "megatron_distributed", "_comment": "<changeme> is fine here",
             "config": {"training_iterations": "6", "nnodes": "2", "megatron_root": "~/it's here", "nic_type": "none",
                        "data_cache_dir": "~/{user-id}", "nccl_socket_ifname": "eth7"},
             "model_params": {"tokenizer_model": "org/Llama-3.1-8B", "model_size": "8", "sequence_length": "100", "fsdp": "0"},
             "sweep": {"combinations": {"a": {"name": "small", "micro_batch_size": "1", "global_batch_size": "16", "precision": "FP8"},
                                        "b": {"micro_batch_size": "2", "global_batch_size": "32", "precision": "BF16"}},
                       "runs": ["a"]}}
            """;
    private static final String MAXTEXT = """
            {"framework": "jaxmaxtext", "enforce_thresholds": false, "model": {"id": "m"},
             "paths": {"log_dir": "{models_dir}/logs", "models_dir": "{shared_fs}/models", "shared_fs": "~/{user-id}"},
             "training": {"distributed": true, "steps": 5, "train_script_paths": ["%s/it's here/src/MaxText/train.py"],
                          "maxtext_config": {"per_device_batch_size": 1, "async_checkpointing": true, "mesh_axes": ["data", "fsdp"]},
                          "tokenizer": {"tokenizer_path": "{paths.models_dir}/t"},
                          "env_vars": {"NNODES": "auto", "A": "b"}, "nccl": {"ib_hca": "rdma0"},
                          "jax_distributed": {"initialization_timeout_seconds": "60", "heartbeat_timeout_seconds": "90"},
                          "checkpoint_resume": {"enabled": true, "steps_before_ckpt": 7, "max_save_seconds": 3},
                          "sweeps": [{"name": "STEPS=5,BATCH=3", "maxtext_overrides": {"per_device_batch_size": 2}}, {"name": "off"}],
                          "enabled_sweep_list": ["STEPS=5,BATCH=3"]}}
            """;
    private static final String CELL = "MBS=1,GBS=16,PRECISION=FP8";
    private static final String ANY_LIMIT = limit("tokens_per_gpu", "\"kind\": \"min\", \"value\": 1");

    @TempDir
    Path folder;

    /** The stand-in makes 400 TFLOP/s and 200 tokens/s, in steps of 500 ms, with half of the memory. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "throughput_per_gpu | \"kind\": \"min\", \"value\": | 400 | 401",
                "tokens_per_gpu | \"kind\": \"min_tok_s\", \"value\": | 200 | 201",
                "mem_usage | \"kind\": \"max\", \"value\": | 0.5 | 0.49",
                "elapsed_time_per_iteration | \"kind\": \"max_ms\", \"value\": | 500 | 499",
                "throughput_per_gpu | \"kind\": \"within\", \"tolerance_pct\": 20, \"value\": | 500 | 330",
                "tokens_per_gpu | \"kind\": \"min_ratio\", \"reference\": \"training.elapsed_time_per_iteration\", \"value\": | 0.4 | 0.41"
            })
    void eachKindOfThresholdHoldsAtItsLimitAndFailsBeyond(String metric, String spec, String held, String missed) {
        StandIns nodes = new StandIns(folder).install("examples/llama/train_llama3.sh");

        Logs.assertPassed(nodes.run(read(MEGATRON, limit(metric, spec + held)).suite())
                .jobs()
                .get(0));
        assertThat(Logs.fault(nodes.run(read(MEGATRON, limit(metric, spec + missed))
                                        .suite())
                                .jobs()
                                .get(0))
                        .code())
                .isEqualTo("threshold");
        assertThat(nodes.saw("n2", "environment").lines())
                .contains("TE_FP8=1", "BS=16", "TOTAL_ITERS=6", "NCCL_SOCKET_IFNAME=eth7", "DATA_CACHE_PATH=~/ops");
    }

    @Test
    void infoOnlyAsksThatAMetricExists() {
        assertThat(read(MEGATRON, limit("mem_usage", "\"kind\": \"info\", \"value\": 9"))
                        .suite()
                        .jobs()
                        .get(0)
                        .thresholds())
                .containsExactly(Threshold.on("memory_used_percent").build());
        assertThat(read(MEGATRON, limit("eval_loss", "\"kind\": \"info\""))
                        .suite()
                        .jobs()
                        .get(0)
                        .thresholds())
                .isEmpty();
    }

    @Test
    void anImageNamedPrimusSelectsPrimusWithItsCheckpointTest() {
        String config = MEGATRON.replace(
                        "\"schema_version\": 1",
                        "\"gpu_arch\": \"mi355\", \"container\": {\"image\": \"rocm/PRIMUS:1\"}, \"checkpoint\": {\"enforce\": \"True\", \"loss_rtol\": 0.02}")
                .replace("\"fsdp\"", "\"model_name\": \"llama3_1_8b\", \"fsdp\"")
                .replace("none", "thor2");

        Translation translation = read(config, ANY_LIMIT);

        assertThat(translation.suite().jobs())
                .extracting(JobSpec::name, JobSpec::type)
                .containsExactly(tuple("small", "primus"), tuple("checkpoint", "primus"));
        JobSpec checkpoint = translation.suite().jobs().get(1);
        assertThat(checkpoint.container().orElseThrow().image()).contains("rocm/PRIMUS:1");
        assertThat(Workload.of(checkpoint.factory(), checkpoint.config())
                        .plan(Node.list("n[1-2]"))
                        .get("n1"))
                .contains(
                        "examples/megatron/configs/MI355X/llama3.1_8B-FP8-pretrain.yaml",
                        "--train_iters 21",
                        "--train_iters 25");
        assertThat(translation.yaml().orElseThrow()).contains("loss_tolerance: 2%", "libbnxt_re-rdmav34.so.host");
        assertThat(translation.notes())
                .anyMatch(note -> note.endsWith(
                        "model_params.fsdp is not honoured: with a Primus image, the experiment file decides it"));
    }

    @Test
    void maxTextRunsItsEnabledSweepsAndItsCheckpointTest() {
        StandIns nodes = new StandIns(folder).install("src/MaxText/train.py");
        Translation translation = read(MAXTEXT.formatted(folder), "");

        RunResult result = nodes.run(translation.suite());

        assertThat(result.jobs())
                .extracting(JobResult::name, JobResult::verdict)
                .containsExactly(tuple("STEPS=5,BATCH=3", Verdict.PASS), tuple("checkpoint", Verdict.FAIL));
        assertThat(Logs.fault(result.jobs().get(1)).message())
                .isEqualTo("checkpoint_save_time is 3.5 s, above the limit of 3 s");
        assertThat(nodes.saw("n1", "file").lines())
                .contains(
                        "per_device_batch_size: 2",
                        "mesh_axes: [data, fsdp]",
                        "async_checkpointing: false",
                        "jax_distributed_initialization_timeout: 60",
                        "tokenizer_path: '~/ops/models/t'");
        assertThat(nodes.saw("n1", "environment").lines()).contains("A=b", "NNODES=2", "NCCL_IB_HCA=rdma0");
        assertThat(translation.yaml().orElseThrow()).contains("step_timeout: 1m30s", "log_dir: ~/ops/models/logs");
        assertThat(translation.notes())
                .anyMatch(note -> note.contains("it says BATCH=3, but the run has 2"))
                .noneMatch(note -> note.contains("says STEPS"));
    }

    @Test
    void everyKeyThatIsNotHonouredIsReportedWithItsLine() {
        Translation translation = read(
                MEGATRON.replace("\"nic_type\"", "\"novel\": 1, \"nic_type\""),
                limit("scaling_efficiency_pct", "\"kind\": \"min\", \"value\": 85, \"slack\": 2"));

        assertThat(translation.notes())
                .satisfiesExactlyInAnyOrder(
                        note -> assertThat(note).contains("config.json:1: scaling_baseline:", "the run cannot pass"),
                        note -> assertThat(note).contains("config.json:2: config.novel is not honoured"),
                        note -> assertThat(note).contains("a_threshold.json:1: ", "slack is not honoured"));
    }

    @ParameterizedTest
    @CsvSource({"True, 2", "False, 0"})
    void verifyingNetworkErrorsWatchesTheCountersAndTheKernelLog(String value, int watchers) {
        Translation translation = read(
                MEGATRON.replace("\"nic_type\"", "\"verify_network_errors\": \"" + value + "\", \"nic_type\""),
                limit("throughput_per_gpu", "\"kind\": \"min\", \"value\": 1"));

        assertThat(translation.suite().jobs())
                .isNotEmpty()
                .allMatch(job ->
                        job.watch().equals(List.of("nic-counters", "kernel-log").subList(0, watchers)));
        assertThat(translation.notes()).noneMatch(note -> note.contains("verify_network_errors"));
    }

    @Test
    void verifyingDmesgWatchesTheKernelLogOfEveryJobThroughSudo() {
        Translation translation =
                read(MAXTEXT.formatted("").replace("\"steps\": 5", "\"steps\": 5, \"verify_dmesg\": true"), "");

        assertThat(translation.suite().jobs()).hasSize(2).allSatisfy(job -> {
            assertThat(job.watch()).containsExactly("kernel-log");
            assertThat(job.env()).containsEntry("CVS_SUDO", "1");
        });
        assertThat(translation.notes()).noneMatch(note -> note.contains("verify_dmesg"));
    }

    @Test
    void aSingleNodeConfigurationRunsOnTheFirstNodeAndSaysSo() {
        Translation translation = read(
                MEGATRON.replace("_distributed", "_single").replace("\"nnodes\": \"2\"", "\"nnodes\": \"1\""),
                ANY_LIMIT);

        assertThat(translation.suite().jobs().get(0).nodes()).containsExactly("n1");
        assertThat(translation.notes()).anyMatch(note -> note.endsWith("only n1 is tested"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "eth7 | <ChangeMe> | config.json:3: nccl_socket_ifname still has the template's <ChangeMe>",
                "org/Llama-3.1-8B | org/gpt | 'org/gpt' names none of the families",
                "\"6\" | \"six\" | config.json:2: config.training_iterations: 'six' is not a whole number",
                "[\"a\"] | [\"c\"] | 'c' is not among the combinations",
                "[\"a\"] | [\"a\", \"b\"] | MBS=2,GBS=32,PRECISION=BF16: this cell is run, but has no thresholds",
                "\"16\" | \"48\" | unknown cell 'MBS=1,GBS=16,PRECISION=FP8'",
                "FP8 | FP7 | precision: unknown value 'fp7'",
                "megatron_distributed | torchtitan_distributed | model_params.model_name: it needs a value",
                "megatron_distributed | nemo | no job type translates the framework 'nemo'",
                "training.tokens_per_gpu | training.tokens | unknown metric 'training.tokens'",
                "\"min\" | \"least\" | unknown kind 'least'",
                "\"value\" | \"valeu\" | value: it needs a value"
            })
    void aMistakeIsRefused(String good, String bad, String message) {
        String limits = good.equals("\"16\"") ? ANY_LIMIT : ANY_LIMIT.replace(good, bad);

        assertThatThrownBy(() -> read(MEGATRON.replace(good, bad), limits))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aThresholdFileIsNotGuessedAmongSeveral() {
        Logs.write(folder.resolve("b_threshold.json"), ANY_LIMIT);

        assertThatThrownBy(() -> read(MEGATRON, ANY_LIMIT)).hasMessageContaining("2 files beside this one");
    }

    private static String limit(String metric, String spec) {
        return "{\"" + CELL + "\": {\"training." + metric + "\": {" + spec + ", \"_note\": \"a comment\"}}}";
    }

    private Translation read(String config, String limits) {
        Logs.write(folder.resolve("a_threshold.json"), limits);
        Cluster cluster = Cluster.builder()
                .orchestrator("local")
                .nodes(Node.list("n[1-2]"))
                .user("ops")
                .build();
        return Translation.read(
                Logs.write(folder.resolve("config.json"), config), Plugins.load(), Optional.of(cluster));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'training_iterations': 6         | 'tokenizer_model': 'o/Llama-3-8B', 'model_size': 8, 'batch_size': 128 | megatron   | export BS=64
            'use_generated_config': 'True'   | 'tokenizer_path': 'o/t', 'global_batch_size': 32                    | torchtitan | flavor = "8B"
            'use_generated_config': 'False'  | 'tokenizer_path': 'o/t'                                             | torchtitan | train_configs/llama3_8b.toml
            'training_steps': 6              | 'per_device_batch_size': 2, 'fsdp': 0                               | maxtext    | per_device_batch_size: 2
            """)
    void aTableOfModelsAndGpusBecomesJobsWithTheLimitsOfOneGpu(
            String settings, String model, String type, String launch) {
        String table =
                "'config': {'container_image': 'i', 'nnodes': 2, %s}, 'model_params': {'multi_node': {'llama3_1_8b': {"
                        + "'mi300x': {%2$s, 'result_dict': {'tokens_per_gpu': 100}}, 'mi325': {%2$s, 'result_dict': {'tokens_per_gpu': 120}}}}}}";

        Map.of("{", 100.0, "{'gpu_arch': 'MI325X', ", 120.0).forEach((start, limit) -> {
            Path file = Logs.write(
                    folder.resolve("table.json"), (start + table.formatted(settings, model)).replace('\'', '"'));
            JobSpec job = Iterables.getOnlyElement(Translation.read(file, Plugins.load(), Optional.empty())
                    .suite()
                    .jobs());

            assertThat(job.type()).isEqualTo(type);
            assertThat(job.thresholds())
                    .containsExactly(Threshold.on("tokens_per_gpu").min(limit).build());
            assertThat(((TrainingConfig) job.config()).setup().orElseThrow())
                    .contains(limit == 100 ? "'mi325|" : "'mi300x|");
            assertThat(Workload.of(job.factory(), job.config())
                            .plan(Node.list("n[1-2]"))
                            .get("n1"))
                    .contains(launch);
        });
    }
}
