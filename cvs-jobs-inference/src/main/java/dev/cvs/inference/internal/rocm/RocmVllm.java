package dev.cvs.inference.internal.rocm;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.Numbers;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.internal.shared.HostList;
import dev.cvs.jobs.internal.RocmSettings;
import dev.cvs.jobs.internal.RocmThresholds;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A file with {@code framework: vllm}. Where it is silent, ROCm CVS's defaults hold, and not ours. */
final class RocmVllm {
    private static final String ACCURACY = "accuracy";
    private static final ImmutableMap<String, String> USUAL_ENV = ImmutableMap.of(
            "VLLM_USE_AITER_UNIFIED_ATTENTION", "1",
            "VLLM_ROCM_USE_AITER_MHA", "0",
            "VLLM_ROCM_USE_AITER_FUSED_MOE_A16W4", "1");

    private final Section file;
    private final Section params;
    private final List<String> clusterNodes;
    private final RocmJob job = new RocmJob("vllm");
    private final int tensor;
    private final int pipeline;

    RocmVllm(Section file, List<String> clusterNodes) {
        this.file = file;
        this.clusterNodes = clusterNodes;
        params = file.section("params");
        tensor = params.value("tensor_parallelism", Integer.class).orElse(8);
        pipeline = params.value("pipeline_parallel_size", Integer.class).orElse(1);
    }

    Map<String, Object> job() {
        file.text("framework");
        if (file.value("schema_version", Integer.class).orElse(1) != 1) {
            file.refuse("schema_version", "only version 1 is known");
        }
        file.text("gpu_arch").ifPresent(gpu -> job.keys.put("labels", Map.of("gpu_arch", gpu)));
        file.container("container").ifPresent(block -> job.keys.put("container", block));
        model();
        nodes();
        server();
        RocmThresholds thresholds = RocmThresholds.of(file, RocmMetrics.ofVllm(client()));
        sweep(thresholds);
        accuracy(thresholds);
        // It waits two minutes, and then polls once a minute.
        return job.finish(Duration.ofMinutes(
                2L + params.value("client_poll_count", Integer.class).orElse(20)));
    }

    private void model() {
        Section paths = file.section("paths");
        Section model = file.section("model");
        job.config.put("model", model.required("id"));
        job.config.put("allow_download", model.value("remote", Integer.class).orElse(0) != 0);
        paths.text("shared_fs");
        paths.drop("log_dir", "logs are kept in the run folder");
        job.export(paths, "models_dir", "HF_HUB_CACHE");
        job.config.putAll(RocmSettings.token(paths));
    }

    private void nodes() {
        int count = params.value("nnodes", Integer.class).orElse(1);
        job.config.put("tensor_parallel", tensor);
        job.config.put("pipeline_parallel", pipeline);
        job.config.put("nodes_per_server", count);
        job.config.put("port", params.value("port_no", Integer.class).orElse(8888));
        Optional<String> master = params.text("master_addr").filter(address -> !address.equals("localhost"));
        int masterPort = params.value("master_port", Integer.class).orElse(29_501);
        if (count > 1) {
            master.ifPresent(address -> job.config.put("master_address", address));
            job.config.put("master_port", masterPort);
        }
        if (count >= 1 && clusterNodes.size() > count) {
            String used = HostList.fold(clusterNodes.subList(0, count));
            job.keys.put("nodes", clusterNodes.subList(0, count));
            params.warn(
                    "nnodes", "the server spans " + count + " of the cluster's nodes, so only " + used + " is tested");
        } else if (!clusterNodes.isEmpty() && clusterNodes.size() < count) {
            params.refuse("nnodes", "the cluster has only " + clusterNodes.size());
        }
    }

    private void server() {
        Section server = file.section("roles").section("server");
        job.env.putAll(USUAL_ENV);
        // With auto, every adapter is used, which is what the library does when it is told of none.
        List<String> adapters = server.texts("ib_hca_devices");
        if (!adapters.isEmpty() && !adapters.equals(List.of("auto"))) {
            job.env.put("NCCL_IB_HCA", String.join(",", adapters));
        }
        job.export(server, "ib_netdev", "NCCL_SOCKET_IFNAME", "GLOO_SOCKET_IFNAME", "TP_SOCKET_IFNAME");
        job.env.putAll(server.section("env").textsByKey());
        job.config.put("prefix_caching", true);
        job.config.put("sample_gpus", true);
        Section arguments = server.section("serve_args");
        arguments.textsByKey().forEach((key, value) -> argument(arguments, key, value));
    }

    private void argument(Section arguments, String key, String value) {
        boolean on = value.equalsIgnoreCase("true");
        switch (key.replace('_', '-')) {
            case "max-model-len" -> job.copy(arguments, key, "max_model_len", Integer.class);
            case "data-parallel-size" -> job.copy(arguments, key, "data_parallel", Integer.class);
            case "distributed-executor-backend" -> job.config.put("executor", value);
            case "trust-remote-code" -> job.config.put("trust_remote_code", on);
            case "no-enable-prefix-caching" -> job.config.put("prefix_caching", !on);
            case "enable-prefix-caching" -> job.config.put("prefix_caching", true);
            case "host" -> arguments.drop(key, "the server listens only where its client needs it to");
            default -> {
                if (on) {
                    job.serverArgs.add("--" + key);
                } else if (value.startsWith("[")) {
                    listed(arguments, key, value).forEach(item -> job.serverArgs.addAll(List.of("--" + key, item)));
                } else if (!value.equalsIgnoreCase("false") && !value.isEmpty()) {
                    job.serverArgs.addAll(
                            List.of("--" + key, arguments.json(key).orElse(value)));
                }
            }
        }
    }

    /** A list repeats the flag. Text that merely looks like one is a single item. */
    private static List<String> listed(Section arguments, String key, String value) {
        return value.equals("[]") ? List.of() : arguments.texts(key);
    }

    /** Returns the percentiles that the client reports. */
    private List<Double> client() {
        job.copy(params, "dataset_name", "dataset", String.class);
        job.copy(params, "seed", "seed", Integer.class);
        if (params.text("request_rate").orElse("inf").equalsIgnoreCase("inf")) {
            params.text("burstiness");
        } else {
            job.copy(params, "burstiness", "burstiness", Double.class);
        }
        if (params.text("dataset_name").orElse("random").startsWith("random")) {
            job.copy(params, "random_prefix_len", "prefix_len", Integer.class);
            job.config.put(
                    "range_ratio",
                    params.value("random_range_ratio", Double.class).orElse(0.8));
        }
        params.text("backend")
                .filter(name -> !name.equals("vllm"))
                .ifPresent(name -> job.clientArgs.addAll(List.of("--backend", name)));
        params.text("tokenizer_mode")
                .filter(mode -> !mode.equals("auto"))
                .ifPresent(mode -> job.clientArgs.addAll(List.of("--tokenizer-mode", mode)));
        // All four latencies are always measured.
        params.text("percentile_metrics");
        if (!params.text("base_url")
                .orElse("localhost")
                .matches("(http://)?(0\\.0\\.0\\.0|localhost|127\\.0\\.0\\.1)/?")) {
            params.drop("base_url", "the client calls the server that the job started");
        }
        List<Double> percentiles = Splitter.on(',')
                .trimResults()
                .splitToStream(params.text("metric_percentiles").orElse("50,90,95,99"))
                .map(text -> Numbers.parse(text).orElse(Double.NaN))
                .toList();
        if (!percentiles.stream().allMatch(Double::isFinite)) {
            params.refuse("metric_percentiles", "it takes numbers with commas between");
        }
        job.config.put("percentiles", percentiles);
        return percentiles;
    }

    private void sweep(RocmThresholds thresholds) {
        Section sweep = file.section("sweep");
        Map<String, Map<String, Object>> combinations = new LinkedHashMap<>();
        sweep.sections("sequence_combinations")
                .forEach(combination -> combinations.put(combination.required("name"), lengths(combination)));
        int requests = params.value("num_prompts", Integer.class).orElse(3200);
        Optional<String> rate = params.text("request_rate").filter(text -> !text.equalsIgnoreCase("inf"));
        List<String> cells = new ArrayList<>(List.of(ACCURACY));
        List<Section> runs = sweep.sections("runs");
        if (runs.isEmpty()) {
            sweep.refuse("runs", "it selects no cell");
        }
        for (Section run : runs) {
            String name = run.required("combo");
            Map<String, Object> load = new LinkedHashMap<>(combinations.getOrDefault(name, Map.of()));
            if (load.isEmpty()) {
                run.refuse("combo", "'" + name + "' is not among " + combinations.keySet());
                continue;
            }
            load.put(InferenceMetrics.CONCURRENCY, run.required("concurrency"));
            rate.ifPresent(perSecond -> load.put(InferenceMetrics.REQUEST_RATE, perSecond));
            String cell = "ISL=" + load.get(InferenceMetrics.INPUT_LEN) + ",OSL="
                    + load.get(InferenceMetrics.OUTPUT_LEN) + ",TP=" + tensor + (pipeline > 1 ? ",PP=" + pipeline : "")
                    + ",CONC=" + load.get(InferenceMetrics.CONCURRENCY);
            cells.add(cell);
            job.cell(load, requests, thresholds.forCell(cell, List.of()));
        }
        thresholds.checkCells(cells, cells);
    }

    private static Map<String, Object> lengths(Section combination) {
        return ImmutableMap.of(
                InferenceMetrics.INPUT_LEN,
                combination.required("isl"),
                InferenceMetrics.OUTPUT_LEN,
                combination.required("osl"),
                "goodput",
                combination.section("goodput_slo").textsByKey());
    }

    private void accuracy(RocmThresholds thresholds) {
        Optional<Section> limits = thresholds.file().map(cells -> cells.section(ACCURACY));
        List<String> ids = new ArrayList<>();
        for (Section task : file.section(ACCURACY).sections("tasks")) {
            String id = task.required("id");
            ids.add(id);
            job.accuracy.add(evaluation(id, task));
            List<String> scores = limits.map(all -> all.section(id).keys()).orElse(List.of());
            if (!scores.isEmpty()) {
                job.thresholds.addAll(RocmThresholds.in(limits.orElseThrow(), Maps.toMap(scores, key -> score(id, key)))
                        .forCell(id, List.of()));
            } else if (limits.isPresent()) {
                task.warn("id", "the task '" + id + "' has no threshold, so its scores are only recorded");
            }
        }
        limits.ifPresent(all -> RocmThresholds.in(all, Map.of()).checkCells(ids, ids));
    }

    /** The key is like {@code gsm8k.exact_match__strict-match}. */
    private static RocmThresholds.Counterpart score(String id, String key) {
        int dot = key.lastIndexOf('.', key.contains("__") ? key.lastIndexOf("__") : key.length());
        return RocmMetrics.score(
                id, dot < 0 ? Optional.empty() : Optional.of(key.substring(0, dot)), key.substring(dot + 1), "__");
    }

    private static Map<String, Object> evaluation(String id, Section task) {
        List<String> args = new ArrayList<>();
        task.text("include_path").ifPresent(path -> args.addAll(List.of("--include_path", path)));
        task.json("metadata")
                .filter(json -> !json.equals("{}"))
                .ifPresent(json -> args.addAll(List.of("--metadata", json)));
        Map<String, String> generation = task.section("gen_kwargs").textsByKey();
        if (!generation.isEmpty()) {
            args.addAll(List.of(
                    "--gen_kwargs", Joiner.on(',').withKeyValueSeparator('=').join(generation)));
        }
        return ImmutableMap.of(
                "name", id,
                "task", task.required("task"),
                "num_fewshot", task.value("num_fewshot", Integer.class).orElse(0),
                "concurrency", task.value("num_concurrent", Integer.class).orElse(8),
                "chat", task.value("apply_chat_template", Boolean.class).orElse(false),
                "model_args", Map.of("trust_remote_code", "True"),
                "extra_args", args);
    }
}
