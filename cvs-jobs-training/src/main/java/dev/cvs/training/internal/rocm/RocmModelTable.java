package dev.cvs.training.internal.rocm;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.jobs.internal.RocmSettings;
import dev.cvs.jobs.internal.RocmThresholds;
import dev.cvs.translate.Section;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Translates ROCm CVS's layout without {@code framework}, whose {@code model_params} hold a table of models and GPUs. */
final class RocmModelTable {
    private static final ImmutableList<String> GPUS = ImmutableList.of("mi300x", "mi325", "mi350", "mi355");

    /** They stand among MaxText's own keys, and ROCm CVS passes them over too. */
    private static final String NOT_MAXTEXTS =
            "result_dict|xla_flags|tokenizer_.*|model_size|(micro_)?batch_size|precision|sequence_length|(tensor|pipeline)_parallelism|recompute|fsdp";

    private final Section file;
    private final Section settings;
    private final Section model;
    private final RocmJobs jobs;
    private final boolean single;

    private RocmModelTable(Section file, Section model, RocmJobs jobs, boolean single) {
        this.file = file;
        this.model = model;
        this.jobs = jobs;
        this.single = single;
        settings = file.section("config");
    }

    static boolean recognizes(Section file) {
        return !file.keys().contains("framework")
                && !Collections.disjoint(file.section("model_params").keys(), List.of("single_node", "multi_node"));
    }

    /** A job for each model. That for a single node runs on as many nodes in turn as the file says. */
    static List<Map<String, Object>> jobs(Section file, List<String> nodes) {
        List<Map<String, Object>> all = new ArrayList<>();
        for (String scope : file.section("model_params").keys()) {
            Section models = file.section("model_params").section(scope);
            for (String name : models.keys()) {
                RocmJobs jobs = new RocmJobs(file, nodes);
                Section byGpu = models.section(name);
                String gpu = gpu(file, byGpu);
                new RocmModelTable(file, byGpu.section(gpu), jobs, scope.equals("single_node")).add(name, gpu);
                all.addAll(jobs.all());
            }
        }
        return all;
    }

    /** ROCm CVS asks a node for its GPU. A suite is made before that, so the first entry counts unless the file says. */
    private static String gpu(Section file, Section byGpu) {
        String asked = Ascii.toLowerCase(file.text("gpu_arch").orElse(""));
        Optional<String> gpu = byGpu.keys().stream()
                .filter(key -> asked.isEmpty() || asked.startsWith(key))
                .findFirst();
        if (gpu.isEmpty()) {
            file.refuse("gpu_arch", "a model has settings only for " + byGpu.keys());
        }
        gpu.ifPresent(chosen -> byGpu.keys().stream()
                .filter(other -> !other.equals(chosen))
                .forEach(other -> byGpu.drop(
                        other,
                        "the settings for " + chosen + " are used; a key gpu_arch at the top of the file chooses")));
        return gpu.orElse("");
    }

    private void add(String name, String gpu) {
        String type = settings.keys().contains("training_steps")
                ? "maxtext"
                : model.keys().contains("tokenizer_model") ? "megatron" : "torchtitan";
        if (type.equals("maxtext")) {
            maxText(name);
        } else {
            pyTorch(type, name);
        }
        Stream.of("distributed_training", "mock_data").forEach(settings::text);
        // Another GPU's limits would let a node pass, or fail it, for no reason.
        String others = GPUS.stream().filter(other -> !other.equals(gpu)).collect(joining("|"));
        jobs.config.merge(
                "setup",
                "if rocm-smi -a 2>/dev/null | grep -qiE '" + others + "'; then echo "
                        + Shell.quote("these settings are for " + gpu + "; set gpu_arch") + "; exit 1; fi\n",
                (first, second) -> first + "" + second);
        List<Map<String, Object>> limits =
                RocmThresholds.bare(model.section("result_dict"), RocmMetrics.counterparts(""));
        if (!single || jobs.clusterNodes.size() < 2) {
            jobs.add(name, type, Map.of(), limits, RocmPyTorch.PER_STEP);
            return;
        }
        jobs.clusterNodes.stream()
                .limit(Math.max(1, settings.value("nnodes", Integer.class).orElse(1)))
                .forEach(node -> {
                    jobs.onlyNode = Optional.of(node);
                    jobs.add(name + "-" + node, type, Map.of(), limits, RocmPyTorch.PER_STEP);
                });
    }

    private void pyTorch(String type, String name) {
        RocmPyTorch keys = new RocmPyTorch(file, type, jobs, model);
        keys.run(single, !single);
        if (type.equals("torchtitan")) {
            keys.torchTitan(name);
            if (jobs.config.containsKey("flavor")) {
                jobs.config.put("tokenizer", model.required("tokenizer_path"));
                jobs.config.put(
                        "precision", model.value("enable_float8", Boolean.class).orElse(true) ? "fp8" : "bf16");
                jobs.copy(model, "micro_batch_size", "micro_batch_size", Integer.class);
                jobs.copy(model, "global_batch_size", "global_batch_size", Integer.class);
            }
            return;
        }
        keys.megatron();
        jobs.copy(model, "micro_batch_size", "micro_batch_size", Integer.class);
        // The scripts know no fp16, and train in bf16 unless fp8 is on.
        jobs.config.put("precision", model.text("precision").orElse("TE_FP8").contains("FP8") ? "fp8" : "bf16");
        int batch = model.value("batch_size", Integer.class).orElse(128);
        // ROCm CVS takes such a size to be meant for four nodes.
        int nodes = single || batch <= 32 || batch % 32 != 0
                ? 4
                : settings.value("nnodes", Integer.class).orElse(4);
        jobs.config.put("global_batch_size", (long) batch * nodes / 4);
    }

    private void maxText(String name) {
        jobs.config.put("model", name);
        jobs.config.putAll(RocmSettings.token(settings));
        jobs.copy(settings, "training_steps", "steps", Integer.class);
        jobs.copy(settings, "data_cache_dir", "cache_dir", String.class);
        jobs.copy(settings, "log_dir", "log_dir", String.class);
        jobs.copy(model, "tokenizer_path", "tokenizer_path", String.class);
        Map<String, String> flags =
                new LinkedHashMap<>(settings.section("xla_flags").textsByKey());
        flags.putAll(model.section("xla_flags").textsByKey());
        jobs.config.put("xla_flags", flags);
        Map<String, String> options =
                new LinkedHashMap<>(Maps.filterKeys(model.textsByKey(), key -> !key.matches(NOT_MAXTEXTS)));
        settings.text("enable_checkpointing").ifPresent(value -> options.put("enable_checkpointing", value));
        jobs.config.put("options", options);
        jobs.env.putAll(settings.section("env_vars").textsByKey());
        if (!single) {
            jobs.copy(settings, "nnodes", "node_count", Integer.class);
            jobs.copy(settings, "coordinator_ip", "master_address", String.class);
            Stream.of("nccl_ib_hca", "nccl_socket_ifname", "gloo_socket_ifname")
                    .forEach(key -> jobs.export(settings, key, Ascii.toUpperCase(key)));
            jobs.adapters(settings, "", true);
        }
    }
}
