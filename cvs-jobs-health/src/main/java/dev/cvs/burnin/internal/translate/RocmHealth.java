package dev.cvs.burnin.internal.translate;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.cvs.ByteSize;
import dev.cvs.Numbers;
import dev.cvs.burnin.internal.transferbench.TransferBenchReader;
import dev.cvs.internal.shared.Durations;
import dev.cvs.result.Metric;
import dev.cvs.translate.Section;
import dev.cvs.translate.Translator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Translates the {@code transferbench} and {@code rvs} sections of ROCm CVS's health configuration. */
public record RocmHealth() implements Translator {
    private static final String INSTALLED = "the tool has to be installed already";
    private static final int USUAL_LEVEL = 4;
    private static final int USUAL_SECONDS = 9000;

    /** A key of {@code results}, and the measurements of a preset that it limits. */
    private record Limit(String key, String preset, Metric metric, Map<String, String> where) {}

    private static final ImmutableList<Limit> LIMITS = ImmutableList.<Limit>builder()
            .add(new Limit("gpu_to_gpu_a2a_rtotal", "a2a", TransferBenchReader.A2A_RECEIVE, Map.of()))
            .add(p2p("unidir", "unidirectional"), p2p("bidir", "bidirectional"))
            .add(new Limit("best_gpu0_bw", "scaling", TransferBenchReader.SCALING, Map.of("peer", "gpu0")))
            .addAll(Lists.transform(TransferBenchReader.OPERATIONS, RocmHealth::schmoo))
            .build();

    /** The presets that ROCm CVS runs, with the variables for which its limits are meant. */
    private static final ImmutableMap<String, Map<String, String>> PRESETS = ImmutableMap.of(
            "a2a", Map.of(),
            "p2p", Map.of(),
            "scaling", ImmutableMap.of("GFX_TEMPORAL", "3", "GFX_UNROLL", "32"),
            "schmoo", ImmutableMap.of("GFX_UNROLL", "32", "SWEEP_MIN", "32"),
            "healthcheck", Map.of());

    private static Limit p2p(String word, String direction) {
        return new Limit(
                "avg_gpu_to_gpu_p2p_" + word + "_bw",
                "p2p",
                TransferBenchReader.P2P_AVERAGE,
                ImmutableMap.of("direction", direction, "path", "gpu-gpu"));
    }

    private static Limit schmoo(String operation) {
        return new Limit(
                "32_cu_" + operation.replace("remote", "rem"),
                "schmoo",
                TransferBenchReader.SCHMOO,
                ImmutableMap.of("operation", operation, "cus", "32"));
    }

    @Override
    public boolean recognizes(Section file) {
        return !Collections.disjoint(file.keys(), List.of("rvs", "transferbench", "agfhc"));
    }

    @Override
    public List<Map<String, Object>> jobs(Section file, List<String> nodes) {
        List<Map<String, Object>> jobs = new ArrayList<>();
        if (file.keys().contains("transferbench")) {
            jobs.addAll(transferBench(file.section("transferbench")));
        }
        if (file.keys().contains("rvs")) {
            jobs.add(rvs(file.section("rvs")));
        }
        String why = "there is no job type for AGFHC; run it as a job of the type command";
        if (jobs.isEmpty()) {
            file.refuse("agfhc", why);
        } else {
            file.leaveUnchecked("agfhc", why);
        }
        return jobs;
    }

    private static List<Map<String, Object>> transferBench(Section section) {
        Stream.of("git_install_path", "git_url", "git_tag").forEach(key -> section.drop(key, INSTALLED));
        Section results = section.section("results");
        List<Map<String, Object>> jobs = new ArrayList<>();
        PRESETS.forEach((preset, variables) -> {
            Map<String, Object> config = new LinkedHashMap<>(ImmutableMap.of("presets", preset, "sudo", true));
            section.text("path").ifPresent(folder -> config.put("program", below(folder, "TransferBench")));
            results.value("bytes_to_transfer", ByteSize.class)
                    .filter(size -> !preset.equals("healthcheck"))
                    .ifPresent(size -> config.put("size", size));
            Map<String, String> env = new LinkedHashMap<>(variables);
            env.putAll(libraries(section.text("rocm_path").map(folder -> below(folder, "lib")).stream()));
            List<Map<String, Object>> thresholds = LIMITS.stream()
                    .filter(limit -> limit.preset().equals(preset))
                    .flatMap(limit -> limit(results, limit.key())
                            .<Map<String, Object>>map(value -> ImmutableMap.of(
                                    "metric",
                                    limit.metric().name(),
                                    "where",
                                    limit.where(),
                                    "min",
                                    Numbers.format(value)))
                            .stream())
                    .toList();
            jobs.add(ImmutableMap.of(
                    "name",
                    "transferbench-" + preset,
                    "type",
                    "transferbench",
                    "env",
                    env,
                    "config",
                    config,
                    "thresholds",
                    thresholds));
        });
        return jobs;
    }

    private static Map<String, Object> rvs(Section section) {
        Stream.of("git_install_path", "git_url", "nfs_install").forEach(key -> section.drop(key, INSTALLED));
        section.drop("config_path_mi300x", "a subfolder of config_path_default for the GPU's model comes first");
        int level = section.value("rvs_test_level", Integer.class).orElse(USUAL_LEVEL);
        List<String> modules = new ArrayList<>();
        Set<String> patterns = new LinkedHashSet<>();
        long levelSeconds = level > 0 ? USUAL_SECONDS : 0;
        long moduleSeconds = 0;
        for (Section test : section.sections("tests")) {
            String name = test.required("name");
            int seconds = test.value("timeout", Integer.class).orElse(USUAL_SECONDS);
            if (name.equals("level_config")) {
                levelSeconds = seconds;
            } else {
                modules.add(test.text("config_file").orElse(name + ".conf"));
                moduleSeconds += seconds;
            }
            patterns.addAll(test.texts("fail_regex_patterns"));
            test.text("fail_regex_pattern").ifPresent(patterns::add);
            // It is a comment in all but name.
            test.texts("description");
            if (!test.value("expected_pass", Boolean.class).orElse(true)) {
                test.warn("expected_pass", "a test that fails always fails its node");
            }
        }
        Map<String, Object> config = new LinkedHashMap<>(
                ImmutableMap.of("modules", modules, "fail_patterns", List.copyOf(patterns), "sudo", true));
        if (level != 0) {
            config.put("level", level);
        } else if (modules.isEmpty()) {
            section.refuse("rvs_test_level", "it is 0, and tests names no module");
        }
        section.text("path").ifPresent(folder -> config.put("program", below(folder, "rvs")));
        section.text("config_path_default").ifPresent(folder -> config.put("conf_dir", folder));
        Stream<String> libraries = Stream.concat(
                section.text("rocm_runtime_lib_path").stream(),
                section.text("rocm_path").map(folder -> below(folder, "lib")).stream());
        Duration timeout = Duration.ofSeconds(Math.max(levelSeconds, moduleSeconds));
        return ImmutableMap.of(
                "name",
                "rvs",
                "type",
                "rvs",
                "timeout",
                Durations.format(timeout),
                "env",
                libraries(libraries),
                "config",
                config);
    }

    /** A limit that could never be missed is refused. */
    static Optional<Double> limit(Section section, String key) {
        Optional<Double> value = section.value(key, Double.class);
        if (section.keys().contains(key)
                && value.filter(number -> number > 0 && Double.isFinite(number)).isEmpty()) {
            section.refuse(key, "a limit above 0 is expected here");
            return Optional.empty();
        }
        return value;
    }

    static String below(String folder, String name) {
        return folder.endsWith("/") ? folder + name : folder + "/" + name;
    }

    static Map<String, String> libraries(Stream<String> folders) {
        String path = folders.collect(joining(":"));
        return path.isEmpty() ? Map.of() : Map.of("LD_LIBRARY_PATH", path + ":$LD_LIBRARY_PATH");
    }
}
