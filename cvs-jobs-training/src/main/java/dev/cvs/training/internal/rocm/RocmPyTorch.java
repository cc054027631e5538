package dev.cvs.training.internal.rocm;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.Numbers;
import dev.cvs.jobs.internal.RocmSettings;
import dev.cvs.training.MegatronConfig;
import dev.cvs.training.internal.plan.StagedScript;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Translates ROCm CVS's layout for Megatron-LM, TorchTitan and Primus: {@code config}, {@code model_params} and {@code sweep}. */
final class RocmPyTorch {
    static final Duration PER_STEP = Duration.ofMinutes(4);
    private static final int GPUS_PER_NODE = 8;

    /** The family is found in the tokenizer's name. */
    private static final ImmutableMap<String, MegatronConfig.Model> FAMILIES = ImmutableMap.of(
            "llama-3", MegatronConfig.Model.LLAMA3,
            "llama-2", MegatronConfig.Model.LLAMA2,
            "deepseek", MegatronConfig.Model.DEEPSEEK_V2,
            "mixtral", MegatronConfig.Model.MIXTRAL,
            "qwen3", MegatronConfig.Model.QWEN3,
            "qwen2", MegatronConfig.Model.QWEN2);

    private record TitanModel(String name, String flavor, String repository) {}

    private static final ImmutableMap<String, TitanModel> TITAN_MODELS = ImmutableMap.of(
            "llama3_1_8b",
            new TitanModel("llama3", "8B", "meta-llama/Llama-3.1-8B"),
            "llama3_1_70b",
            new TitanModel("llama3", "70B", "meta-llama/Llama-3.1-70B"),
            "llama3_1_405b",
            new TitanModel("llama3", "405B", "meta-llama/Llama-3.1-405B"),
            "llama3_3_70b",
            new TitanModel("llama3", "70B", "meta-llama/Llama-3.3-70B-Instruct"),
            "deepseek_v3_16b",
            new TitanModel("deepseek_v3", "16B", "deepseek-ai/deepseek-moe-16b-base"),
            "deepseek_16b",
            new TitanModel("deepseek_v3", "16B", "deepseek-ai/deepseek-moe-16b-base"),
            "mixtral_8x22b",
            new TitanModel("mixtral", "8x22B", "mistralai/Mixtral-8x22B-v0.1"),
            "qwen3_32b",
            new TitanModel("qwen3", "32B", "Qwen/Qwen3-32B"));

    private static final ImmutableMap<String, String> TITAN_OPTIONS = ImmutableMap.of(
            "dataset", "training.dataset",
            "lr", "optimizer.lr",
            "warmup_steps", "lr_scheduler.warmup_steps",
            "activation_checkpointing", "activation_checkpoint.mode",
            "compile", "compile.enable",
            "enable_async_tensor_parallel", "parallelism.enable_async_tensor_parallel",
            "precompute_float8_dynamic_scale_for_fsdp",
                    "quantize.linear.float8.precompute_float8_dynamic_scale_for_fsdp");

    /** One combination of the sweep; the key is the name of its thresholds. */
    private record Cell(String name, String key, Map<String, Object> config) {}

    private final Section file;
    private final Section settings;
    private final Section model;
    private final String framework;
    private final RocmJobs jobs;

    RocmPyTorch(Section file, String framework, RocmJobs jobs, Section model) {
        this.file = file;
        this.framework = framework;
        this.jobs = jobs;
        settings = file.section("config");
        this.model = model;
    }

    void translate() {
        if (jobs.primus) {
            primus();
        } else if (framework.equals("megatron")) {
            megatron();
        } else if (framework.equals("torchtitan")) {
            torchTitan(model.required("model_name"));
        } else {
            file.refuse("framework", "jax needs a Primus image; for MaxText itself the framework is jaxmaxtext");
        }
        if (!jobs.primus) {
            file.drop("gpu_arch", "only Primus chooses by it, and the nodes' GPU model is not checked");
        }
        int steps = run(file.required("framework").endsWith("_single"), true);
        jobs.gates(file, framework.equals("megatron"), steps, GPUS_PER_NODE);
        List<Cell> cells = cells();
        String type = jobs.primus ? "primus" : framework;
        for (Cell cell : cells) {
            Map<String, Object> own = new LinkedHashMap<>(cell.config);
            own.putAll(jobs.gates);
            if (jobs.config.containsKey("config_file")) {
                own.remove("precision");
            }
            jobs.add(cell.name, type, own, jobs.thresholds.get().forCell(cell.key, List.of()), PER_STEP);
        }
        cells.stream().findFirst().ifPresent(this::checkpoint);
    }

    /** The keys under {@code config}. Returns the number of steps. */
    int run(boolean single, boolean countsNodes) {
        int steps =
                settings.value("training_iterations", Integer.class).orElse(framework.equals("torchtitan") ? 30 : 10);
        jobs.config.put("steps", steps);
        network(single, countsNodes);
        jobs.config.putAll(RocmSettings.token(settings));
        jobs.copy(settings, "log_dir", "log_dir", String.class);
        jobs.copy(settings, "data_cache_dir", "cache_dir", String.class);
        jobs.export(settings, "rocm_dir", "ROCM_PATH");
        settings.drop("scripts_dir", "scripts are staged in the job's own work folder");
        return steps;
    }

    private void primus() {
        jobs.primusExperiment(framework.equals("jax") ? "maxtext" : framework, model.required("model_name"));
        jobs.copy(settings, "primus_root", "root", String.class);
        jobs.copy(settings, "primus_cli", "cli", String.class);
        model.keys().stream()
                .filter(key -> !key.equals("model_name") && !key.equals("precision"))
                .forEach(key -> model.drop(key, "with a Primus image, the experiment file decides it"));
    }

    void megatron() {
        String tokenizer = model.required("tokenizer_model");
        FAMILIES.keySet().stream()
                .filter(Ascii.toLowerCase(tokenizer)::contains)
                .findFirst()
                .ifPresentOrElse(
                        family -> jobs.config.put("model", requireNonNull(FAMILIES.get(family))),
                        () -> model.refuse(
                                "tokenizer_model",
                                "'" + tokenizer + "' names none of the families "
                                        + String.join(", ", FAMILIES.keySet())));
        model.drop("model_name", "tokenizer_model and model_size select the model");
        jobs.config.put("model_size", model.required("model_size"));
        jobs.config.put("tokenizer", tokenizer);
        jobs.copy(settings, "megatron_root", "root", String.class);
        jobs.copy(model, "sequence_length", "sequence_length", Integer.class);
        jobs.copy(model, "tensor_parallelism", "tensor_parallel", Integer.class);
        jobs.copy(model, "pipeline_parallelism", "pipeline_parallel", Integer.class);
        for (String key : List.of("fsdp", "recompute")) {
            model.text(key)
                    .ifPresent(value -> jobs.config.put(
                            key, Map.of("0", "false", "1", "true").getOrDefault(value, value)));
        }
    }

    void torchTitan(String name) {
        TitanModel known = TITAN_MODELS.get(name);
        if (known == null) {
            model.refuse("model_name", "'" + name + "' is not one of " + String.join(", ", TITAN_MODELS.keySet()));
            return;
        }
        jobs.copy(settings, "torchtitan_root", "root", String.class);
        if (!settings.value("use_generated_config", Boolean.class).orElse(true)) {
            String toml = "torchtitan/models/%1$s/train_configs/%1$s_%2$s.toml"
                    .formatted(known.name, Ascii.toLowerCase(known.flavor));
            jobs.config.put("config_file", toml);
            jobs.config.put("tokenizer", model.text("tokenizer_path").orElse(known.repository));
            model.keys().stream()
                    .filter(key -> !key.matches("model_name|tokenizer_path|result_dict"))
                    .forEach(key -> model.drop(key, toml + " decides it"));
            return;
        }
        jobs.config.put("model", known.name);
        jobs.config.put("flavor", known.flavor);
        Optional<String> assets =
                model.text("hf_assets_path").map(path -> StagedScript.isPath(path) ? path : "./" + path);
        assets.ifPresent(path -> model.drop("hf_model_name", "the tokenizer must be in hf_assets_path already"));
        jobs.config.put(
                "tokenizer", assets.or(() -> model.text("hf_model_name")).orElse(known.repository));
        jobs.copy(model, "sequence_length", "sequence_length", Integer.class);
        for (String degree : List.of("tensor_parallel", "pipeline_parallel", "context_parallel", "expert_parallel")) {
            jobs.copy(model, degree + "_degree", degree, Integer.class);
        }
        int shards = model.value("data_parallel_shard_degree", Integer.class).orElse(GPUS_PER_NODE);
        if (shards != -1) {
            jobs.config.put("data_parallel_shard", shards);
        }
        Map<String, String> options = new LinkedHashMap<>();
        TITAN_OPTIONS.forEach((theirs, ours) -> model.text(theirs).ifPresent(value -> options.put(ours, value)));
        jobs.config.put("options", options);
    }

    private void network(boolean single, boolean countsNodes) {
        Optional<Integer> nodes = settings.value("nnodes", Integer.class)
                .filter(count -> countsNodes)
                .or(() -> Optional.of(1).filter(one -> single));
        boolean distributed = nodes.map(count -> count > 1).orElse(true);
        if (single && distributed) {
            settings.refuse("nnodes", "the framework is for a single node");
        }
        if (distributed) {
            nodes.ifPresent(count -> jobs.config.put("node_count", count));
        } else if (single && countsNodes) {
            jobs.singleNode(settings, "nnodes");
        } else {
            jobs.config.put("node_count", 1);
        }
        jobs.copy(settings, "master_address", "master_address", String.class);
        jobs.env.put("NCCL_DEBUG", settings.text("nccl_debug").orElse("ERROR"));
        if (distributed) {
            jobs.export(settings, "nccl_ib_hca_list", "NCCL_IB_HCA_LIST");
            jobs.export(settings, "nccl_ib_hca_list", "NCCL_IB_HCA");
            jobs.export(settings, "nccl_ib_hca", "NCCL_IB_HCA");
            jobs.env.put("NCCL_IB_GID_INDEX", settings.text("nccl_ib_gid_index").orElse("3"));
        }
        if (distributed || jobs.primus) {
            jobs.export(settings, "nccl_socket_ifname", "NCCL_SOCKET_IFNAME");
            jobs.export(settings, "gloo_socket_ifname", "GLOO_SOCKET_IFNAME");
        }
        if (!distributed) {
            settings.keys().stream()
                    .filter(key -> key.startsWith("nccl_ib_") || (key.endsWith("_ifname") && !jobs.primus))
                    .forEach(key -> settings.drop(key, "it is for runs on several nodes"));
        }
        jobs.adapters(settings, "thor2", distributed);
        jobs.watch(settings, "verify_network_errors", "nic-counters", "kernel-log");
    }

    /** The cells that are run, in order. */
    private List<Cell> cells() {
        Section sweep = file.section("sweep");
        Section combinations = sweep.section("combinations");
        Map<String, Cell> all = Maps.toMap(combinations.keys(), id -> cell(id, combinations.section(id)));
        List<String> runs = sweep.keys().contains("runs") ? sweep.texts("runs") : combinations.keys();
        if (runs.isEmpty()) {
            sweep.refuse("runs", "the sweep runs nothing");
        }
        runs.stream()
                .filter(id -> !all.containsKey(id))
                .forEach(id -> sweep.refuse("runs", "'" + id + "' is not among the combinations"));
        List<Cell> cells =
                runs.stream().flatMap(id -> Stream.ofNullable(all.get(id))).toList();
        jobs.thresholds
                .get()
                .checkCells(all.values().stream().map(Cell::key).toList(), Lists.transform(cells, Cell::key));
        return cells;
    }

    private Cell cell(String id, Section combination) {
        combination.drop("result_dict", "limits come from the threshold file, here and in ROCm CVS");
        String micro = combination.required("micro_batch_size");
        String global = combination.required("global_batch_size");
        Optional<String> usual = model.text("precision");
        String precision =
                combination.text("precision").or(() -> usual).orElseGet(() -> combination.required("precision"));
        return new Cell(
                combination.text("name").orElse(id),
                "MBS=" + micro + ",GBS=" + global + ",PRECISION=" + precision,
                ImmutableMap.of(
                        "micro_batch_size",
                        micro,
                        "global_batch_size",
                        global,
                        "precision",
                        Ascii.toLowerCase(precision)));
    }

    private void checkpoint(Cell cell) {
        Section test = file.section("checkpoint");
        if (!test.value("enforce", Boolean.class).orElse(false)) {
            test.textsByKey();
            return;
        }
        if (!jobs.primus) {
            file.leaveUnchecked("checkpoint", "the checkpoint test needs a Primus image");
            return;
        }
        int saveSteps = test.value("save_iters", Integer.class).orElse(21);
        Map<String, Object> keys = new LinkedHashMap<>();
        test.text("checkpoint_dir").ifPresent(folder -> keys.put("dir", folder));
        keys.put("interval", test.value("save_interval", Integer.class).orElse(5));
        keys.put("extra_steps", test.value("resume_iters", Integer.class).orElse(25) - saveSteps);
        keys.put(
                "loss_tolerance",
                Numbers.format(100 * test.value("loss_rtol", Double.class).orElse(0.05)) + "%");
        Map<String, Object> own = new LinkedHashMap<>(cell.config);
        own.put("steps", saveSteps);
        own.put("checkpoint", keys);
        jobs.add("checkpoint", "primus", own, List.of(), PER_STEP);
    }
}
