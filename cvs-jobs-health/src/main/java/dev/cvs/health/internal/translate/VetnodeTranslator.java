package dev.cvs.health.internal.translate;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.cvs.ByteSize;
import dev.cvs.result.Percent;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates vetnode's evaluations: the collective ones to jobs of their own, and the others to one health job. */
final class VetnodeTranslator {
    private static final Pattern QUANTITY = Pattern.compile("(\\d+(?:\\.\\d+)?) ?([KMGT]?)i?B(/s)?");
    private static final ImmutableMap<String, String> METHODS = ImmutableMap.of(
            "allreduce",
            "all-reduce",
            "broadcast",
            "broadcast",
            "gather",
            "gather",
            "allreduce-gather",
            "all-gather",
            "roundrobin",
            "round-robin");
    private static final ImmutableSet<String> PIP_FLAGS_WITH_VALUE = ImmutableSet.of(
            "-i",
            "--index-url",
            "--extra-index-url",
            "-f",
            "--find-links",
            "-c",
            "--constraint",
            "-r",
            "--requirement",
            "--trusted-host",
            "--only-binary",
            "--no-binary",
            "-t",
            "--target",
            "--platform");

    private final Section file;
    private final HealthConfigDraft health = new HealthConfigDraft();
    private final List<Section> collectives = new ArrayList<>();
    private final List<Map<String, Object>> targets = new ArrayList<>();
    private final Set<String> packages = new LinkedHashSet<>();
    private boolean needsTorch;

    VetnodeTranslator(Section file) {
        this.file = file;
    }

    List<Map<String, Object>> jobs() {
        file.text("name");
        file.text("scheduler");
        file.drop("pip", "nothing is installed");
        file.sections("evals").forEach(this::evaluation);
        if (!targets.isEmpty()) {
            health.list("tcp", targets);
        }
        if (health.isEmpty() && collectives.isEmpty()) {
            file.refuse("evals", "there is nothing to evaluate, so no node could be vetted");
        }
        requirements();
        List<Map<String, Object>> jobs = new ArrayList<>(List.of(health.job()));
        Set<String> names = new HashSet<>(Set.of(HealthConfigDraft.NAME));
        for (Section collective : collectives) {
            String name = collective.text("name").orElse("collective");
            jobs.add(collective(collective, names.add(name) ? name : name + "-" + jobs.size()));
        }
        return jobs;
    }

    private void evaluation(Section eval) {
        eval.text("name");
        String type = eval.required("type");
        switch (type.replaceFirst("^vetnode\\.evaluations\\.", "")) {
            case "gpu_eval.GPUEval" -> gpu(eval);
            case "cuda_eval.CUDAEval" -> {
                needsTorch = true;
                health.check("gpu-compute");
                eval.drop("cuda_home", "PyTorch finds its own libraries");
            }
            case "internet_access.InternetAccessEval" ->
                targets.add(ImmutableMap.of(
                        "host", eval.required("host"),
                        "port", eval.value("port", Integer.class).orElse(53),
                        "timeout",
                                Duration.ofMillis(Math.round(1000
                                        * eval.value("timeout", Double.class).orElse(3.0)))));
            case "nccl_lib_eval.NcclLibEval", "rccl_lib_eval.RcclLibEval", "nccl_pytorch_eval.NcclPytorchEval" -> {
                needsTorch = true;
                collectives.add(eval);
            }
            case "random.RandomEval" ->
                eval.warn("type", "RandomEval is not honoured: a coin toss says nothing about a node");
            case "" -> {}
            default ->
                eval.refuse(
                        "type", "'" + type + "' is not one of vetnode's evaluations; a script check can run your own");
        }
        packages.addAll(packagesIn(eval));
    }

    /** Of several evaluations, the strictest limit holds. */
    private void gpu(Section eval) {
        Map<String, Object> gpu = health.check("gpu");
        eval.value("max_temp", Double.class)
                .ifPresent(limit -> gpu.merge("max_temperature", limit, (old, next) -> Math.min((Double) old, limit)));
        eval.value("max_used_memory", Double.class).ifPresent(share -> {
            if (share < 0 || share > 1) {
                eval.refuse("max_used_memory", "it is a share between 0 and 1");
            } else {
                Percent limit = new Percent(share * 100);
                gpu.merge(
                        "max_memory_used", limit, (old, next) -> ((Percent) old).value() < limit.value() ? old : next);
            }
        });
    }

    /** Our own evaluations need PyTorch and nothing else, so only its absence keeps a node from being vetted. */
    private void requirements() {
        Predicate<String> torch = requirement -> needsTorch && requirement.matches("(?i)torch([^\\w.-].*)?");
        if (needsTorch && packages.stream().noneMatch(torch)) {
            packages.add("torch");
        }
        if (!packages.isEmpty()) {
            Map<String, Object> settings = health.check("python-packages");
            settings.put("required", packages.stream().filter(torch).toList());
            settings.put("wanted", packages.stream().filter(torch.negate()).toList());
        }
    }

    /** A requirement is a package, or a list of arguments for pip. */
    private static List<String> packagesIn(Section eval) {
        List<String> found = new ArrayList<>();
        boolean isValue = false;
        for (String word : eval.flatTexts("requirements")) {
            if (!isValue && !word.startsWith("-")) {
                found.add(word);
            }
            isValue = PIP_FLAGS_WITH_VALUE.contains(word);
        }
        return found;
    }

    private Map<String, Object> collective(Section eval, String name) {
        eval.text("scheduler");
        String operation = "all-reduce";
        if (eval.required("type").endsWith("NcclPytorchEval")) {
            String method = eval.text("method").orElse("broadcast");
            if (!METHODS.containsKey(method)) {
                eval.refuse("method", "it is one of " + String.join(", ", METHODS.keySet()));
            }
            operation = requireNonNull(METHODS.getOrDefault(method, operation));
        } else if (!eval.text("method").orElse("allreduce").equals("allreduce")) {
            eval.warn("method", "as in vetnode, this evaluation is always an all-reduce");
        }
        Section warmup = eval.section("warmup");
        Map<String, Object> config = new LinkedHashMap<>();
        config.put("operation", operation);
        config.put("topology", eval.text("topology").orElse("full"));
        config.put("size", new ByteSize(Math.round(quantity(eval, "payload", "4 GB", 1024))));
        config.put("iterations", operation.equals("round-robin") ? 1 : 3);
        config.put("warmup_size", new ByteSize(Math.round(quantity(warmup, "payload", "256 MB", 1024))));
        config.put("warmup_iterations", warmup.value("runs", Integer.class).orElse(3));
        // vetnode counts a broadcast's payload once for each receiver. It prints GB/s as 10^9 bytes, and so do we.
        return health.gate(
                name,
                config,
                operation.equals("broadcast") ? "total_bw" : "bus_bw",
                quantity(eval, "min_bandwidth", "15 GB/s", 1000) / 1e9);
    }

    private static double quantity(Section section, String key, String usual, int base) {
        String text = section.text(key).orElse(usual).strip();
        Matcher parts = QUANTITY.matcher(text.matches("\\d+") ? text + (usual.endsWith("/s") ? "B/s" : "B") : text);
        if (!parts.matches() || (parts.group(3) != null) != usual.endsWith("/s")) {
            section.refuse(key, "write it like " + usual);
            return 0;
        }
        int power = parts.group(2).isEmpty() ? 0 : "KMGT".indexOf(parts.group(2)) + 1;
        return Double.parseDouble(parts.group(1)) * Math.pow(text.contains("i") ? 1024 : base, power);
    }
}
