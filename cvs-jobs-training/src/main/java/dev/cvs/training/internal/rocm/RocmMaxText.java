package dev.cvs.training.internal.rocm;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import dev.cvs.Numbers;
import dev.cvs.jobs.internal.RocmSettings;
import dev.cvs.training.Precision;
import dev.cvs.training.internal.plan.MaxTextRecipe;
import dev.cvs.training.internal.read.TrainingMetrics;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Translates ROCm CVS's layout for MaxText: {@code paths}, {@code model} and {@code training}. */
final class RocmMaxText {
    private static final Duration PER_STEP = Duration.ofMinutes(10);
    private static final ImmutableList<String> REQUIRED_METRICS = Stream.of(
                    "tflops_per_sec_per_gpu", "tokens_per_sec_per_gpu", "final_loss", "loss_decreased")
            .map(RocmMetrics.PREFIX::concat)
            .collect(ImmutableList.toImmutableList());

    private final Section file;
    private final Section training;
    private final RocmJobs jobs;
    private final Map<String, String> options = new LinkedHashMap<>();
    private final int steps;
    private final int gpusPerNode;
    private final boolean distributed;

    RocmMaxText(Section file, RocmJobs jobs) {
        this.file = file;
        this.jobs = jobs;
        training = file.section("training");
        steps = training.value("steps", Integer.class).orElse(30);
        gpusPerNode = training.value("gpus_per_node", Integer.class).orElse(8);
        distributed = training.value("distributed", Boolean.class)
                .orElse(!file.required("framework").endsWith("_single"));
    }

    void translate() {
        options.putAll(training.section("maxtext_config").textsByKey());
        training.text("enable_checkpointing").ifPresent(value -> options.put("enable_checkpointing", value));
        jobs.config.put("steps", steps);
        jobs.config.put("gpus_per_node", gpusPerNode);
        model();
        Section paths = file.section("paths");
        // It is only a placeholder.
        paths.text("shared_fs");
        jobs.copy(paths, "models_dir", "cache_dir", String.class);
        jobs.copy(paths, "log_dir", "log_dir", String.class);
        jobs.config.putAll(RocmSettings.token(paths));
        network();
        jobs.config.put("fail_on", training.section("error_patterns").textsByKey());
        if (training.keys().contains("error_patterns")) {
            training.warn("error_patterns", "they apply as well as the built-in signatures, not instead of them");
        }
        jobs.gates(training, true, steps, gpusPerNode);
        Map<String, Map<String, String>> sweeps = sweeps();
        sweeps.forEach((name, overrides) -> {
            Map<String, Object> own = cell(overrides);
            own.putAll(jobs.gates);
            jobs.add(name, type(), own, jobs.thresholds.get().forCell(name, REQUIRED_METRICS), PER_STEP);
        });
        checkpoint(sweeps);
    }

    private void model() {
        Section model = file.section("model");
        Optional<String> id = model.text("id");
        String name =
                Optional.ofNullable(options.remove("model_name")).or(() -> id).orElseGet(() -> model.required("id"));
        model.drop("precision", "dtype and quantization in maxtext_config and the sweeps decide it");
        if (model.value("remote", Integer.class).orElse(0) != 0) {
            model.drop("remote", "weights are not downloaded");
        }
        if (jobs.primus) {
            jobs.primusExperiment("maxtext", name);
            options.remove("base_config");
            return;
        }
        jobs.config.put("model", name);
        jobs.copy(file, "gpu_arch", "gpu_arch", String.class);
        List<String> scripts = training.texts("train_script_paths");
        jobs.config.put("scripts", scripts);
        scripts.stream()
                .filter(script -> script.startsWith("/") && script.indexOf("/src/") > 0)
                .findFirst()
                .ifPresent(script -> jobs.config.put("root", script.substring(0, script.lastIndexOf("/src/"))));
        Section tokenizer = training.section("tokenizer");
        jobs.copy(tokenizer, "tokenizer_path", "tokenizer_path", String.class);
        if (options.getOrDefault("dataset_type", "synthetic").equals("synthetic")) {
            tokenizer.drop("hf_model_id", "synthetic data needs no tokenizer, so none is downloaded");
        } else {
            jobs.copy(tokenizer, "hf_model_id", "tokenizer_repo", String.class);
        }
    }

    private void network() {
        if (!distributed) {
            jobs.singleNode(training, "distributed");
        }
        Section variables = training.section("env_vars");
        jobs.env.putAll(Maps.filterKeys(variables.textsByKey(), name -> !RocmSettings.RANK_VARIABLES.contains(name)));
        RocmSettings.RANK_VARIABLES.forEach(name -> variables.drop(name, "it follows from the job's nodes"));
        Map<String, String> flags = training.section("xla_flags").textsByKey();
        if (!jobs.primus) {
            jobs.config.put("xla_flags", flags);
        } else if (!flags.isEmpty()) {
            jobs.env.put("XLA_FLAGS", MaxTextRecipe.xlaFlags(flags));
        }
        Section nccl = training.section("nccl");
        jobs.export(nccl, "ib_hca_list", "NCCL_IB_HCA");
        for (String key : List.of("ib_hca_list", "ib_hca", "socket_ifname", "ib_tc", "ib_sl", "ib_gid_index")) {
            jobs.export(nccl, key, "NCCL_" + Ascii.toUpperCase(key));
        }
        jobs.export(nccl, "gloo_socket_ifname", "GLOO_SOCKET_IFNAME");
        Section jax = training.section("jax_distributed");
        jax.text("coordinator_ip")
                .filter(address -> !address.equals("auto"))
                .ifPresent(address -> jobs.config.put("master_address", address));
        jobs.copy(jax, "coordinator_port", "master_port", Integer.class);
        jax.value("initialization_timeout_seconds", Integer.class).ifPresent(seconds -> {
            options.put("jax_distributed_initialization_timeout", seconds.toString());
            // Compiling comes on top of it.
            jobs.config.put("startup_timeout", Duration.ofSeconds(seconds).plusMinutes(30));
        });
        // A node that has gone silent stops the steps of all, so this is when it is given up.
        jax.value("heartbeat_timeout_seconds", Integer.class)
                .ifPresent(seconds -> jobs.config.put("step_timeout", Duration.ofSeconds(seconds)));
        jobs.adapters(training, "", distributed);
        jobs.watch(training, "verify_dmesg", "kernel-log");
    }

    /** The overrides of each sweep that is run, by name. */
    private Map<String, Map<String, String>> sweeps() {
        Map<String, Map<String, String>> all = new LinkedHashMap<>();
        List<String> enabled = training.texts("enabled_sweep_list");
        for (Section sweep : training.sections("sweeps")) {
            String name = sweep.required("name");
            Map<String, String> overrides = sweep.section("maxtext_overrides").textsByKey();
            if (all.put(name, overrides) != null) {
                sweep.refuse("name", "another sweep has this name");
            }
            if (enabled.isEmpty() || enabled.contains(name)) {
                checkLabels(sweep, name, merged(overrides));
            }
        }
        if (all.isEmpty()) {
            all.put("default", Map.of());
        }
        enabled.stream()
                .filter(name -> !all.containsKey(name))
                .forEach(name -> training.refuse("enabled_sweep_list", "'" + name + "' is not among the sweeps"));
        Map<String, Map<String, String>> run =
                Maps.filterKeys(all, name -> enabled.isEmpty() || enabled.contains(name));
        jobs.thresholds.get().checkCells(all.keySet(), run.keySet());
        return run;
    }

    /** A sweep's name selects its thresholds, but nothing in it takes effect. */
    private void checkLabels(Section sweep, String name, Map<String, String> settings) {
        Map<String, String> actual = new HashMap<>(Map.of(
                "STEPS",
                Integer.toString(steps),
                "PRECISION",
                precision(settings).name()));
        Optional.ofNullable(settings.get("max_target_length")).ifPresent(length -> actual.put("SEQLEN", length));
        Optional<String> batch = Optional.ofNullable(settings.get("per_device_batch_size"));
        batch.ifPresent(size -> actual.put("BATCH", size));
        int nodes = distributed ? jobs.clusterNodes.size() : 1;
        if (nodes > 0) {
            actual.put("NNODES", Integer.toString(nodes));
            batch.map(Doubles::tryParse)
                    .ifPresent(size -> actual.put("GBS", Numbers.format(size * nodes * gpusPerNode)));
        }
        for (String label : Splitter.on(',').split(name)) {
            String value = actual.get(label.replaceFirst("=.*", ""));
            if (value != null && !Ascii.equalsIgnoreCase(label.replaceFirst(".*=", ""), value)) {
                sweep.warn(
                        "name",
                        "it says " + label + ", but the run has " + value + "; its thresholds may be for another run");
            }
        }
    }

    private Map<String, Object> cell(Map<String, String> overrides) {
        Map<String, String> settings = merged(overrides);
        Map<String, Object> own = new LinkedHashMap<>();
        Optional.ofNullable(settings.remove("model_name")).ifPresent(name -> own.put("model", name));
        for (String key : List.of("steps", "run_name", "base_output_directory", "tokenizer_path")) {
            if (settings.remove(key) != null) {
                training.warn("maxtext_config", key + " is not honoured here or in a sweep: the job sets it");
            }
        }
        if (jobs.primus) {
            own.put("precision", precision(settings));
            own.put(
                    "extra_args",
                    settings.entrySet().stream()
                            .flatMap(setting -> Stream.of("--" + setting.getKey(), setting.getValue()))
                            .toList());
        } else {
            own.put("options", settings);
        }
        return own;
    }

    private void checkpoint(Map<String, Map<String, String>> sweeps) {
        Section test = training.section("checkpoint_resume");
        if (!test.value("enabled", Boolean.class).orElse(false) || sweeps.isEmpty()) {
            test.textsByKey();
            return;
        }
        String name = test.text("sweep").orElse(sweeps.keySet().iterator().next());
        if (!sweeps.containsKey(name)) {
            test.refuse("sweep", "'" + name + "' is not among the sweeps that are run");
        }
        if (!test.value("delete_ckpt_dir", Boolean.class).orElse(true)) {
            test.drop("delete_ckpt_dir", "the test always removes its own checkpoints");
        }
        Map<String, String> overrides = new LinkedHashMap<>(sweeps.getOrDefault(name, Map.of()));
        overrides.putAll(test.section("smoke_model_overrides").textsByKey());
        // The test decides these. The sweeps have their own copies already.
        for (String key : List.of("enable_checkpointing", "async_checkpointing", "checkpoint_period")) {
            options.remove(key);
            overrides.remove(key);
        }
        Map<String, Object> keys = new LinkedHashMap<>();
        file.section("paths").text("log_dir").ifPresent(folder -> keys.put("dir", folder));
        keys.put("interval", test.value("checkpoint_period", Integer.class).orElse(5));
        keys.put("extra_steps", test.value("steps_after_resume", Integer.class).orElse(6));
        keys.put("max_loss_change", test.value("loss_tolerance", Double.class).orElse(0.1));
        Map<String, Object> own = cell(overrides);
        own.put("steps", test.value("steps_before_ckpt", Integer.class).orElse(6));
        own.put("checkpoint", keys);
        List<Map<String, Object>> limits = new ArrayList<>();
        ImmutableMap.of("max_save_seconds", TrainingMetrics.SAVE_TIME, "max_load_seconds", TrainingMetrics.LOAD_TIME)
                .forEach((key, metric) -> test.value(key, Double.class)
                        .filter(seconds -> seconds > 0)
                        .ifPresent(seconds -> limits.add(ImmutableMap.of("metric", metric.name(), "max", seconds))));
        jobs.add("checkpoint", type(), own, limits, PER_STEP);
    }

    private Map<String, String> merged(Map<String, String> overrides) {
        Map<String, String> settings = new LinkedHashMap<>(options);
        settings.putAll(overrides);
        return settings;
    }

    private static Precision precision(Map<String, String> settings) {
        return settings.getOrDefault("quantization", "").contains("fp8") ? Precision.FP8 : Precision.BF16;
    }

    private String type() {
        return jobs.primus ? "primus" : "maxtext";
    }
}
