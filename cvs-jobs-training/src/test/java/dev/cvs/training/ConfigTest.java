package dev.cvs.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.Workload;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is refused when a suite is loaded or planned, rather than replaced or found out late. */
class ConfigTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "megatron | model: llama3, model_size: 8, precision: fp7 | precision: unknown value 'fp7'",
                "megatron | model: gpt9, model_size: 8 | model: unknown value 'gpt9'",
                "megatron | model: qwen2, model_size: 7, precision: mxfp4 | precision mxfp4 is not available for qwen2",
                "megatron | model: llama3, model_size: 8, fsdp: true, tensor_parallel: 2 | would reset it to 1",
                "megatron | model: llama3, model_size: 8, steps: 0 | steps must be from 1",
                "megatron | model: llama3, model_size: 8, min_scaling_efficiency: 80% | needs baseline_tokens_per_gpu",
                "megatron | model: llama3, model_size: 8, ignore: ['('] | is not a valid RE2 expression",
                "megatron | model: llama3, model_size: 8, ignore: ['.*'] | matches every line",
                "megatron | model: llama3, model_size: 8, tensor_parallel: 3 | multiply to 3, which does not divide 16 GPUs",
                "megatron | model: llama3, model_size: 8, gpus_per_node: 8, global_batch_size: 8 | is not a multiple of 16",
                "megatron | model: llama3, model_size: 8, node_count: 4 | node_count is 4, but the job has 2 nodes",
                "megatron | model: qwen2, model_size: 7, fsdp: true | fsdp is ignored by the qwen2 script",
                "megatron | model: qwen2, model_size: 7, steps: 3 | steps must be at least 4",
                "megatron | model: mixtral, model_size: 8x7B | needs tokenizer",
                "megatron | model: deepseek-v2, model_size: 236B | model_size must be 16B",
                "megatron | model: deepseek-v2, model_size: 16B, tensor_parallel: 2 | tensor_parallel must be 1",
                "megatron | model: deepseek-v2, model_size: 16B, steps: 51 | steps must be at most 50",
                "megatron | model: deepseek-v2, model_size: 16B | runs on one node with 8 GPUs only",
                "maxtext | model: m, device: cpu, master_port: 9000 | master_port has no effect",
                "maxtext | model: m, device: cpu, gpus_per_node: 0 | gpus_per_node must be from 1",
                "torchtitan | model: lama3, flavor: 8B, tokenizer: t | model 'lama3' is not one of",
                "torchtitan | model: llama3, flavor: 8B, tokenizer: t, precision: mxfp8 | is not available for torchtitan",
                "torchtitan | config_file: a.toml, precision: fp8 | precision needs flavor",
                "torchtitan | config_file: a.toml, options: {metrics.log_freq: 10} | options cannot set metrics.log_freq",
                "torchtitan | model: llama3, flavor: 8B, tokenizer: t, data_parallel_shard: 5 | is not the 16 data-parallel ranks",
                "primus | backend: megatron | give model and gpu_arch, or experiment",
                "primus | experiment: e | needs the key 'backend'",
                "primus | backend: megatron, experiment: e, precision: fp8 | experiment cannot be combined",
                "primus | backend: megatron, experiment: e, micro_batch_size: 3, global_batch_size: 16 | is not a multiple of 3",
                "primus | backend: megatron, experiment: e, steps: 4, checkpoint: {} | needs more steps",
                "maxtext | model: m, precision: fp8 | needs a gpu_arch",
                "maxtext | model: m, precision: bf16, options: {quantization: fp8} | options cannot set quantization",
                "maxtext | model: m, options: {ici_fsdp_parallelism: 64} | does not divide 16 GPUs",
                "maxtext | model: m, micro_batch_size: 2, global_batch_size: 100 | is not micro_batch_size times 16 GPUs"
            })
    void aConfigurationIsRefused(String type, String keys, String message) {
        assertThatThrownBy(() -> plan("{type: " + type + ", config: {" + keys + "}}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY})
    void aLimitThatNoRunCouldMissIsRefused(double limit) {
        assertThatThrownBy(() -> MaxTextConfig.builder()
                        .model("m")
                        .fallingLoss(true)
                        .maxLossSlope(limit)
                        .build())
                .hasMessage("max_loss_slope must be finite");
        assertThatThrownBy(() ->
                        MaxTextConfig.builder().model("m").targetLoss(limit).build())
                .hasMessage("target_loss must be finite");
        assertThatThrownBy(() -> CheckpointConfig.builder().maxLossChange(limit).build())
                .hasMessage("max_loss_change must be finite");
    }

    @ParameterizedTest
    @ValueSource(strings = {"throughput", "steps_to_target", "resumed_step"})
    void aThresholdOnAMetricThatTheJobNeverYieldsIsRefused(String metric) {
        assertThatThrownBy(() ->
                        plan("{type: maxtext, config: {model: m}, thresholds: [{metric: " + metric + ", min: 1}]}"))
                .hasMessageContaining("unknown metric '" + metric + "'");
    }

    @Test
    void thePlanHasEachNodesOwnScriptAndTheGlobalBatchFollowsFromTheDataParallelSize() {
        Map<String, String> plan = plan(
                "{type: megatron, config: {model: llama3, model_size: 70, tensor_parallel: 4, micro_batch_size: 3, hf_token: hf_secret}}");

        assertThat(plan.get("n2"))
                .contains("NODE_RANK=1\n", "MASTER_ADDR=n1\n", "export BS=12\n", "cache=\"$node_home\"/.cache/cvs")
                .doesNotContain("hf_secret");
    }

    private Map<String, String> plan(String job) {
        JobSpec spec = Suite.read(Logs.write(folder.resolve("suite.yaml"), "jobs:\n- " + job))
                .jobs()
                .get(0);
        return Workload.of(spec.factory(), spec.config()).plan(Node.list("n[1-2]"));
    }
}
