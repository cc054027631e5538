package dev.cvs.training.internal.config;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.cvs.training.TorchTitanConfig;
import java.util.LinkedHashMap;
import java.util.Map;

/** Which of TorchTitan's settings the keys of a job stand for. */
public final class TorchTitanKeys {
    public static final ImmutableList<String> MODELS =
            ImmutableList.of("llama3", "llama4", "deepseek_v3", "qwen3", "gpt_oss", "mixtral");

    /** The settings that the job's own keys decide. */
    public static final ImmutableSet<String> OWNED = ImmutableSet.of(
            "model.name",
            "model.flavor",
            "model.hf_assets_path",
            "training.steps",
            "training.local_batch_size",
            "training.global_batch_size",
            "training.seq_len",
            "metrics.log_freq",
            "parallelism.tensor_parallel_degree",
            "parallelism.pipeline_parallel_degree",
            "parallelism.context_parallel_degree",
            "parallelism.expert_parallel_degree",
            "parallelism.data_parallel_shard_degree",
            "parallelism.data_parallel_replicate_degree");

    private TorchTitanKeys() {}

    /** The parallel degrees that are given, by TorchTitan's names. */
    public static Map<String, Integer> degrees(TorchTitanConfig config) {
        Map<String, Integer> degrees = new LinkedHashMap<>();
        config.dataParallelReplicate().ifPresent(degree -> degrees.put("data_parallel_replicate", degree));
        config.dataParallelShard().ifPresent(degree -> degrees.put("data_parallel_shard", degree));
        config.tensorParallel().ifPresent(degree -> degrees.put("tensor_parallel", degree));
        config.pipelineParallel().ifPresent(degree -> degrees.put("pipeline_parallel", degree));
        config.contextParallel().ifPresent(degree -> degrees.put("context_parallel", degree));
        config.expertParallel().ifPresent(degree -> degrees.put("expert_parallel", degree));
        return degrees;
    }
}
