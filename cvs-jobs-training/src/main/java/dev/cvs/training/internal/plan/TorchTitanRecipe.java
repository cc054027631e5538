package dev.cvs.training.internal.plan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.math.LongMath;
import dev.cvs.Shell;
import dev.cvs.training.Precision;
import dev.cvs.training.TorchTitanConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Runs TorchTitan under torchrun, from a generated job file or with overrides of a given one. */
public record TorchTitanRecipe(TorchTitanConfig config) implements Recipe {
    public static final ImmutableList<String> MODELS =
            ImmutableList.of("llama3", "llama4", "deepseek_v3", "qwen3", "gpt_oss");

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

    private static final String FLOAT8 = "quantize.linear.float8";
    private static final String DOWNLOADER = "scripts/download_hf_assets.py";
    private static final ImmutableMap<String, String> GENERATED_DEFAULTS = ImmutableMap.of(
            "training.dataset", "c4",
            "training.local_batch_size", "1",
            "training.seq_len", "8192",
            "optimizer.lr", "3e-4",
            "lr_scheduler.warmup_steps", "200",
            "activation_checkpoint.mode", "selective",
            "compile.enable", "false");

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

    @Override
    public String root() {
        return config.root();
    }

    @Override
    public List<Need> files() {
        List<Need> files = new ArrayList<>(List.of(Need.of("root", "torchtitan/train.py")));
        config.configFile().ifPresent(file -> files.add(Need.of("config_file", file)));
        return files;
    }

    @Override
    public List<String> programs() {
        return List.of("torchrun");
    }

    @Override
    public Optional<String> misfit(int gpus) {
        long stages = config.pipelineParallel().orElse(1);
        long modelParallel = LongMath.saturatedMultiply(
                stages * config.tensorParallel().orElse(1),
                config.contextParallel().orElse(1));
        // A given configuration may have degrees of its own, which leave fewer data-parallel ranks.
        boolean allKnown = config.flavor().isPresent();
        Optional<String> misfit = Sizes.misfit(
                gpus,
                modelParallel,
                config.microBatchSize(),
                allKnown ? config.globalBatchSize() : OptionalInt.empty());
        if (misfit.isPresent() || !allKnown) {
            return misfit;
        }
        long dataParallel = gpus / modelParallel;
        long replicas = config.dataParallelReplicate().orElse(1);
        long shards = config.dataParallelShard().isPresent()
                ? config.dataParallelShard().getAsInt()
                : dataParallel / replicas;
        if (replicas * shards != dataParallel) {
            return Optional.of("data_parallel_replicate " + replicas + " times data_parallel_shard " + shards
                    + " is not the " + dataParallel + " data-parallel ranks that " + gpus + " GPUs give");
        }
        return gpus / stages / replicas % config.expertParallel().orElse(1) == 0
                ? Optional.empty()
                : Optional.of("expert_parallel " + config.expertParallel().getAsInt() + " does not divide the "
                        + gpus / stages / replicas + " GPUs of each stage and replica");
    }

    @Override
    public boolean everyNodeLogs() {
        return true;
    }

    @Override
    public void launch(StagedScript script, Launch launch) {
        script.line("export PYTHONPATH=$PWD${PYTHONPATH:+:$PYTHONPATH}")
                .setUnlessGiven("HSA_FORCE_FINE_GRAIN_PCIE", "1")
                .setUnlessGiven("PYTORCH_HIP_ALLOC_CONF", "expandable_segments:True");
        // With a fixed rendezvous, a node's ranks follow from its place in the job; c10d would sort the nodes anew.
        List<String> words = new ArrayList<>(
                List.of(
                        "exec torchrun --nnodes \"$NNODES\" --node_rank \"$NODE_RANK\" --nproc_per_node \"$GPUS_PER_NODE\"",
                        "--master_addr \"$MASTER_ADDR\" --master_port \"$MASTER_PORT\" --role rank --tee 3 --module torchtitan.train"));
        Map<String, String> settings = settings(launch);
        if (config.flavor().isPresent()) {
            script.write("\"$logs/job.toml\"", toml(settings));
            words.add("--job.config_file \"$logs/job.toml\" --job.dump_folder \"$logs\"");
        } else {
            words.add(config.configFile()
                    .map(file -> "--job.config_file " + StagedScript.path(file) + " --job.dump_folder \"$logs\"")
                    .orElseGet(() -> Shell.join(List.of(
                                    "--module",
                                    config.model().orElseThrow(),
                                    "--config",
                                    config.configName().orElseThrow()))
                            + " --dump_folder \"$logs\""));
            settings.forEach((key, value) -> words.add(flag(key, value)));
        }
        config.tokenizer()
                .ifPresent(tokenizer ->
                        words.add((config.configName().isPresent() ? "--hf_assets_path " : "--model.hf_assets_path ")
                                + assets(script, tokenizer)));
        script.line(String.join(" ", words));
    }

    private Map<String, String> settings(Launch launch) {
        Map<String, String> settings = new LinkedHashMap<>();
        config.flavor().ifPresent(flavor -> {
            settings.put("model.name", config.model().orElseThrow());
            settings.put("model.flavor", flavor);
            settings.putAll(GENERATED_DEFAULTS);
            settings.put(
                    "comm.init_timeout_seconds",
                    Long.toString(Math.max(1, config.startupTimeout().toSeconds())));
        });
        if (config.precision().equals(Optional.of(Precision.FP8))) {
            // The float8 section does nothing unless its converter is listed.
            settings.put("model.converters", "[" + Literals.string(FLOAT8) + "]");
            settings.put(FLOAT8 + ".enable_fsdp_float8_all_gather", "true");
            settings.put(FLOAT8 + ".precompute_float8_dynamic_scale_for_fsdp", "true");
        }
        settings.put("training.steps", Integer.toString(launch.steps()));
        // By default only every tenth step is logged, and the final one may not be among them.
        settings.put("metrics.log_freq", "1");
        config.microBatchSize().ifPresent(size -> settings.put("training.local_batch_size", Integer.toString(size)));
        config.globalBatchSize().ifPresent(size -> settings.put("training.global_batch_size", Integer.toString(size)));
        config.sequenceLength().ifPresent(length -> settings.put("training.seq_len", Integer.toString(length)));
        degrees(config).forEach((name, degree) -> settings.put("parallelism." + name + "_degree", degree.toString()));
        settings.putAll(config.options());
        return settings;
    }

    private static String toml(Map<String, String> settings) {
        Map<String, StringBuilder> sections = new LinkedHashMap<>();
        settings.forEach((key, value) -> {
            int dot = key.lastIndexOf('.');
            boolean text = key.equals("model.flavor") || key.endsWith(".selective_ac_option");
            sections.computeIfAbsent(key.substring(0, dot), section -> new StringBuilder("[" + section + "]\n"))
                    .append(key.substring(dot + 1) + " = " + (text ? Literals.string(value) : Literals.of(value))
                            + "\n");
        });
        return String.join("\n", sections.values());
    }

    /** On its command line a truth value is a bare flag. */
    private static String flag(String key, String value) {
        return switch (Literals.of(value)) {
            case "true" -> "--" + key;
            case "false" -> "--" + key.replaceFirst("(\\w+)$", "no_$1");
            default -> Shell.quote("--" + key + "=" + value);
        };
    }

    /** The downloader makes a folder that is named after the repository's last part. */
    private static String assets(StagedScript script, String tokenizer) {
        if (StagedScript.isPath(tokenizer)) {
            return StagedScript.path(tokenizer);
        }
        String folder = "\"$cache\"/tokenizers/" + Shell.quote(tokenizer);
        script.line("compgen -G " + folder + "/'tokenizer*' >/dev/null || " + StagedScript.PYTHON + " " + DOWNLOADER
                + " --repo_id " + Shell.quote(tokenizer) + " --local_dir \"$(dirname " + folder
                + ")\" --assets tokenizer || exit");
        return folder;
    }
}
