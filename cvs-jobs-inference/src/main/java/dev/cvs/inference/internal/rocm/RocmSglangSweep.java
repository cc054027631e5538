package dev.cvs.inference.internal.rocm;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.jobs.internal.RocmThresholds;
import dev.cvs.translate.Section;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The cells and evaluations of an SGLang file, which are the keys of its threshold file. */
final class RocmSglangSweep {
    private static final Pattern CELL = Pattern.compile("ISL=(\\d+),OSL=(\\d+),(TP=\\d+,PP=\\d+),CONC=(\\d+)");
    private static final String NOT_RUN = "the long-context retrieval test is not run, here or by ROCm CVS";
    private static final String BENCH = "BENCH=";

    private final Section benchmark;
    private final Section tests;
    private final RocmJob job;
    private final String deployment;

    RocmSglangSweep(Section benchmark, RocmJob job, int tensor, int pipeline) {
        this.benchmark = benchmark;
        this.job = job;
        tests = benchmark.section("inference_tests");
        deployment = "TP=" + tensor + ",PP=" + pipeline;
    }

    void translate() {
        tests.drop("long_ctx_niah", NOT_RUN);
        Section random = tests.section("bench_serv_random");
        if (!benchmark.keys().contains("threshold_file") && random.keys().contains("expected_results")) {
            int requests = client(random);
            job.cell(
                    ImmutableMap.of(
                            InferenceMetrics.INPUT_LEN, random.required("input_length"),
                            InferenceMetrics.OUTPUT_LEN, random.required("output_length"),
                            InferenceMetrics.CONCURRENCY, benchmark.required("max_concurrency")),
                    requests,
                    RocmThresholds.bare(random.section("expected_results").section("auto"), RocmMetrics.ofSglang()));
            return;
        }
        benchmark.drop("max_concurrency", "the threshold file's cells give the concurrencies");
        Optional<Section> file = thresholdFile();
        if (file.isEmpty()) {
            return;
        }
        Section cells = file.get();
        sweep(cells);
        for (String test : tests.keys()) {
            if (test.startsWith("lm_eval_")) {
                evaluation(test, cells);
            }
        }
        for (String key : cells.keys()) {
            if (key.startsWith("ACC_")) {
                cells.drop(key, NOT_RUN);
            } else if (key.startsWith(BENCH) && !tests.keys().contains(key.substring(BENCH.length()))) {
                cells.refuse(key, "inference_tests has no such test");
            } else if (!key.startsWith(BENCH) && !CELL.matcher(key).matches()) {
                cells.refuse(key, "a cell is written like ISL=1024,OSL=1024,TP=8,PP=1,CONC=16");
            }
        }
    }

    /** The shipped files name it from the root of ROCm CVS's own tree, and keep it beside themselves. */
    private Optional<Section> thresholdFile() {
        Path named = Path.of(benchmark.required("threshold_file"));
        Optional<Path> found = Stream.of(named, named.toAbsolutePath(), Path.of(String.valueOf(named.getFileName())))
                .filter(path -> Files.isRegularFile(benchmark.file().resolveSibling(path)))
                .findFirst();
        if (found.isEmpty() && !named.toString().isEmpty()) {
            benchmark.refuse("threshold_file", named + " is neither there nor beside this file");
        }
        return found.map(benchmark::open);
    }

    /** Returns the number of requests in a cell. */
    private int client(Section random) {
        job.copy(random, "data_set_name", "dataset", String.class);
        if (random.text("data_set_name").orElse("random").startsWith("random")) {
            job.copy(random, "random_range_ratio", "range_ratio", Double.class);
        }
        job.config.put(
                "model_parameters",
                random.value("model_num_params", Double.class).orElse(70e9));
        job.config.put(
                "peak_tflops", random.value("peak_gpu_tflops", Double.class).orElse(1300.0));
        random.text("backend")
                .filter(name -> !name.equals("sglang"))
                .ifPresent(name -> job.clientArgs.addAll(List.of("--backend", name)));
        return random.value("num_prompts", Integer.class).orElse(1000);
    }

    private void sweep(Section cells) {
        int requests = client(tests.section("bench_serv_random"));
        List<Matcher> all = cells.keys().stream()
                .map(CELL::matcher)
                .filter(Matcher::matches)
                .toList();
        boolean anyFits = all.stream().anyMatch(cell -> cell.group(3).equals(deployment));
        if (all.isEmpty()) {
            benchmark.refuse("threshold_file", "it has no cell, so there is nothing to run");
        } else if (!anyFits) {
            // Dropping the limits would let the run pass ungated.
            benchmark.warn(
                    "threshold_file",
                    "no cell is for this deployment's " + deployment + ", so it is held to limits that were set for "
                            + all.get(0).group(3) + "; add cells of its own");
        }
        String chosen = anyFits || all.isEmpty() ? deployment : all.get(0).group(3);
        RocmThresholds thresholds = RocmThresholds.in(cells, RocmMetrics.ofSglang());
        for (Matcher cell : all) {
            if (cell.group(3).equals(chosen)) {
                job.cell(
                        ImmutableMap.of(
                                InferenceMetrics.INPUT_LEN, cell.group(1),
                                InferenceMetrics.OUTPUT_LEN, cell.group(2),
                                InferenceMetrics.CONCURRENCY, cell.group(4)),
                        requests,
                        thresholds.forCell(cell.group(), List.of()));
            } else {
                cells.drop(cell.group(), "the deployment is " + deployment);
            }
        }
    }

    private void evaluation(String name, Section cells) {
        Section test = tests.section(name);
        Map<String, Object> evaluation = new LinkedHashMap<>(Map.of("name", name));
        String task = test.text("tasks").orElse(name.substring("lm_eval_".length()));
        evaluation.put("task", task);
        test.value("num_fewshot", Integer.class).ifPresent(count -> evaluation.put("num_fewshot", count));
        test.value("limit", Integer.class).ifPresent(count -> evaluation.put("limit", count));
        test.value("num_concurrent", Integer.class).ifPresent(count -> evaluation.put("concurrency", count));
        test.value("exec_timeout_sec", Long.class)
                .ifPresent(seconds -> evaluation.put("timeout", Duration.ofSeconds(seconds)));
        evaluation.put("chat", test.text("lm_eval_model").orElse("").contains("chat"));
        test.text("batch_size").ifPresent(size -> evaluation.put("extra_args", List.of("--batch_size", size)));
        test.text("extra_model_args").ifPresent(pairs -> {
            try {
                evaluation.put(
                        "model_args",
                        Splitter.on(',')
                                .omitEmptyStrings()
                                .withKeyValueSeparator('=')
                                .split(pairs));
            } catch (IllegalArgumentException notPairs) {
                test.refuse("extra_model_args", "it takes NAME=VALUE with commas between");
            }
        });
        test.text("backend");
        test.drop("tolerance_frac", "a threshold means what its kind says");
        job.accuracy.add(evaluation);
        List<String> scores = cells.section(BENCH + name).keys();
        if (scores.isEmpty()) {
            tests.warn(name, "it has no threshold, so its scores are only recorded");
            return;
        }
        Optional<String> single = Optional.of(task).filter(given -> !given.contains(","));
        job.thresholds.addAll(RocmThresholds.in(
                        cells, Maps.toMap(scores, key -> RocmMetrics.score(name, single, key, ",")))
                .forCell(BENCH + name, List.of()));
    }
}
