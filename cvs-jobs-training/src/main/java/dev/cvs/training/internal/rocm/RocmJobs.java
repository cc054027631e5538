package dev.cvs.training.internal.rocm;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import dev.cvs.Shell;
import dev.cvs.jobs.internal.RocmSettings;
import dev.cvs.jobs.internal.RocmThresholds;
import dev.cvs.training.internal.read.TrainingMetrics;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Collects the jobs of one ROCm CVS file, and translates the keys that its two layouts share. */
final class RocmJobs {
    private static final Duration MIN_TIMEOUT = Duration.ofHours(2);

    /** Whether the image's name selects Primus. */
    final boolean primus;

    final Supplier<RocmThresholds> thresholds;
    final List<String> clusterNodes;

    /** The variables of every job. */
    final Map<String, String> env = new LinkedHashMap<>();

    /** The configuration keys of every job. */
    final Map<String, Object> config = new LinkedHashMap<>();

    /** The keys that judge a cell of the sweep, which a checkpoint test does without. */
    final Map<String, Object> gates = new LinkedHashMap<>();

    private final Section file;
    private final Optional<Object> container;
    private final List<Map<String, Object>> jobs = new ArrayList<>();
    private final List<String> watchers = new ArrayList<>();
    Optional<String> onlyNode = Optional.empty();

    RocmJobs(Section file, List<String> clusterNodes) {
        this.file = file;
        this.clusterNodes = clusterNodes;
        primus = Ascii.toLowerCase(file.section("container").text("image").orElse(""))
                .contains("primus");
        container = file.keys().contains("framework")
                ? file.container("container")
                : Optional.of(RocmSettings.container(file.section("config")));
        thresholds = Suppliers.memoize(() -> RocmThresholds.of(file, RocmMetrics.counterparts(RocmMetrics.PREFIX)));
    }

    List<Map<String, Object>> all() {
        return jobs;
    }

    /** ROCm CVS allows about this long for each step. */
    void add(String name, String type, Map<String, Object> own, List<Map<String, Object>> limits, Duration perStep) {
        Map<String, Object> keys = new LinkedHashMap<>(config);
        keys.putAll(own);
        Map<String, Object> job = new LinkedHashMap<>();
        job.put("name", name);
        job.put("type", type);
        onlyNode.ifPresent(node -> job.put("nodes", node));
        Duration allowed = perStep.multipliedBy((Integer) keys.getOrDefault("steps", 1));
        job.put("timeout", Collections.max(List.of(MIN_TIMEOUT, allowed)));
        container.ifPresent(block -> job.put("container", block));
        job.put("env", env);
        job.put("watch", watchers);
        job.put("config", keys);
        job.put("thresholds", limits);
        jobs.add(job);
        if (!keys.containsKey("baseline_tokens_per_gpu")
                && limits.stream()
                        .anyMatch(limit -> TrainingMetrics.SCALING.name().equals(limit.get("metric")))) {
            file.warn(
                    "scaling_baseline",
                    "scaling_efficiency_pct has a threshold but no baseline, so the run cannot pass;"
                            + " set tokens_per_sec_total, or make the threshold's kind info");
        }
    }

    /** Copies a value into the configuration of every job, if it is given. */
    void copy(Section from, String theirs, String ours, Class<?> type) {
        from.value(theirs, type).ifPresent(value -> config.put(ours, value));
    }

    void export(Section from, String key, String variable) {
        from.text(key).ifPresent(value -> env.put(variable, value));
    }

    void singleNode(Section section, String key) {
        config.put("node_count", 1);
        if (clusterNodes.size() > 1) {
            onlyNode = Optional.of(clusterNodes.get(0));
            section.warn(key, "the configuration is for one node, so only " + clusterNodes.get(0) + " is tested");
        }
    }

    /** The blocks {@code loss_curve}, {@code convergence} and {@code scaling_baseline}. */
    void gates(Section parent, boolean fallingByDefault, int steps, int gpusPerNode) {
        Section curve = parent.section("loss_curve");
        boolean given = parent.keys().contains("loss_curve");
        boolean falling = curve.value("enforce", Boolean.class).orElse(given || fallingByDefault) && steps >= 2;
        double maxSlope = curve.value("max_slope", Double.class).orElse(0.0);
        if (falling) {
            gates.put("falling_loss", true);
            gates.put("max_loss_slope", maxSlope);
        }
        if (falling || given) {
            gates.put(
                    "loss_sample_every",
                    curve.value("sample_every", Integer.class).orElse(10));
            gates.put(
                    "loss_milestones",
                    curve.keys().contains("milestone_steps")
                            ? curve.texts("milestone_steps")
                            : List.of(100, 500, 1000, 5000));
        }
        Section convergence = parent.section("convergence");
        String kind = convergence.text("target_metric").orElse("auto").replaceFirst("_loss$", "");
        convergence
                .value("target_value", Double.class)
                .filter(target -> target > 0)
                .ifPresent(target -> {
                    gates.put("target_loss", target);
                    gates.put("target_loss_of", kind);
                    // There, only a threshold on steps_to_target makes the target a gate.
                    gates.put("require_target_loss", false);
                });
        Section baseline = parent.section("scaling_baseline");
        int baselineNodes = baseline.value("num_nodes", Integer.class).orElse(1);
        baseline.value("tokens_per_sec_total", Double.class)
                .filter(total -> total > 0)
                .ifPresent(total -> gates.put("baseline_tokens_per_gpu", total / baselineNodes / gpusPerNode));
    }

    /** Broadcom adapters need the host's own verbs library, which the container has mounted beside its own. */
    void adapters(Section section, String defaultType, boolean distributed) {
        Section library = section.section("rdma_lib");
        // The volume that mounts it is in the container block.
        library.text("host_source_file");
        String target = library.text("container_dest_file").orElse(RocmSettings.BROADCOM_LIBRARY);
        String mounted = library.text("container_mount_file").orElse(target + ".host");
        String pattern = section.text("hca_id_pattern").orElse("bnxt_|rocep");
        boolean broadcom = section.text("nic_type").orElse(defaultType).matches("(?i).*(thor|broadcom).*");
        if (!broadcom || !distributed) {
            return;
        }
        if (container.isEmpty()) {
            section.drop("nic_type", "without a container block, no library is replaced");
            return;
        }
        config.put(
                "setup",
                "[ ! -f %1$s ] || cp %1$s %2$s\nibv_devinfo | grep -qiE %3$s || { echo %4$s; exit 1; }\n"
                        .formatted(
                                Shell.quote(mounted),
                                Shell.quote(target),
                                Shell.quote("hca_id:\\s+(" + pattern + ")"),
                                Shell.quote("ibv_devinfo shows no adapter like " + pattern)));
    }

    /** These looks at the hosts are watchers here. Like ROCm CVS, they read the kernel log through sudo. */
    void watch(Section section, String key, String... names) {
        if (section.value(key, Boolean.class).orElse(false)) {
            watchers.addAll(List.of(names));
            env.put("CVS_SUDO", "1");
        }
    }

    /** Primus's examples have exact names, such as MI355X and llama3.1_8B, which ROCm CVS's files spell loosely. */
    void primusExperiment(String backend, String model) {
        String gpu = Ascii.toUpperCase(file.required("gpu_arch"));
        config.put("backend", backend);
        config.put("gpu_arch", gpu.matches("MI\\d+") ? gpu + "X" : gpu);
        config.put(
                "model",
                model.matches("(llama|qwen).*b")
                        ? model.replace('-', '_')
                                .replaceFirst("^([a-z]+\\d)_(\\d)_", "$1.$2_")
                                .replaceFirst("b$", "B")
                        : model);
    }
}
