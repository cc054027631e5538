package dev.cvs.health.internal.gpu;

import com.google.common.collect.ImmutableList;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Asks whichever of the vendors' tools a node has, and puts their answers together. */
final class GpuTools {
    private static final String NVIDIA = "nvidia-smi";
    private static final String STATIC = "amd-smi-static";
    private static final String METRIC = "amd-smi-metric";
    private static final String PROCESS = "amd-smi-process";
    private static final String BAD_PAGES = "amd-smi-bad-pages";
    private static final String ROCM = "rocm-smi";
    private static final String RAS = "amdgpu-ras";
    private static final Pattern NO_GPU = Pattern.compile(
            "(?i)No devices were found|couldn't communicate with the NVIDIA driver|Unable to (detect any GPU|get devices)"
                    + "|drivers? not (initialized|loaded)|No AMD GPUs|Insufficient Permissions");

    static final ImmutableList<Probe> PROBES = ImmutableList.of(
            Probe.of(NVIDIA, "exec nvidia-smi -q").withSummary("nvidia-smi -q"),
            Probe.of(STATIC, "exec amd-smi static --json").withSummary("amd-smi static --json"),
            // All metrics run to a megabyte, but versions differ in their options.
            Probe.of(
                            METRIC,
                            "need amd-smi; some=$(amd-smi metric --temperature --mem-usage --power --pcie --ecc --xgmi-err"
                                    + " --throttle --json) && echo \"$some\" || amd-smi metric --json")
                    .withSummary("amd-smi metric --json"),
            ProbeScripts.asRoot(PROCESS, "amd-smi", "process --json"),
            ProbeScripts.asRoot(BAD_PAGES, "amd-smi", "bad-pages --json"),
            Probe.of(ROCM, "command -v amd-smi && exit 127; exec rocm-smi --showallinfo --showmeminfo vram --json")
                    .withSummary("without amd-smi, rocm-smi --showallinfo --showmeminfo vram --json"),
            Probe.of(RAS, ProbeScripts.shell("amdgpu-ras.sh"))
                    .withSummary("without amd-smi, amdgpu's error counts in sysfs"));

    /** The GPUs, a partitioned one only once. */
    final List<Gpu> gpus = new ArrayList<>();
    /** Tools that hung, failed or could not be understood. */
    final List<Finding> findings = new ArrayList<>();
    /** Why there is no GPU to look at, if there is none and no finding says why. */
    String lack = "none of nvidia-smi, amd-smi and rocm-smi is installed";

    /** Whether a tool ran and said that there is no GPU, or no driver. */
    boolean foundNone;

    private final Function<String, ProbeReading> readings;

    GpuTools(Function<String, ProbeReading> readings) {
        this.readings = readings;
        gpus.addAll(vendor(NVIDIA));
        List<Gpu> amd =
                readings.apply(STATIC).unavailable() ? vendor(ROCM, RAS) : vendor(STATIC, METRIC, PROCESS, BAD_PAGES);
        boolean both = !gpus.isEmpty();
        amd.forEach(gpu -> gpus.add(both ? new Gpu(gpu.index + "-amd", gpu.root.line(), gpu.root.children()) : gpu));
    }

    /** The first probe lists the GPUs, and the others add to them. */
    private List<Gpu> vendor(String first, String... others) {
        ProbeReading reading = readings.apply(first);
        Optional<LogLine> refusal = Stream.concat(reading.lines().stream().limit(10), reading.errors().stream())
                .filter(line -> NO_GPU.matcher(line.text()).find())
                .findFirst();
        if (refusal.isPresent() && !reading.hung()) {
            foundNone = !refusal.get().text().contains("Permissions");
            lack = first + " finds no GPU: " + refusal.get().text().strip();
            return List.of();
        }
        if (reading.unavailable()) {
            return List.of();
        }
        List<Gpu> found = new ArrayList<>(read(reading));
        for (String other : others) {
            if (!found.isEmpty()) {
                found.addAll(read(readings.apply(other)));
            }
        }
        return physical(found);
    }

    private List<Gpu> read(ProbeReading reading) {
        Optional<Finding> lost = GpuFormats.lostGpu(reading.lines()).or(() -> GpuFormats.lostGpu(reading.errors()));
        if (lost.isPresent() || reading.hung()) {
            findings.add(lost.orElseGet(() -> Finding.fail("hung", reading.explain())));
            return List.of();
        }
        try {
            if (!reading.succeeded()) {
                throw new UnreadableOutputException(
                        reading.explain(), reading.lastWords().orElse(null));
            }
            return reading.probe().equals(RAS) && reading.lines().isEmpty()
                    ? List.of()
                    : GpuFormats.read(reading.lines());
        } catch (UnreadableOutputException e) {
            // A virtual function has no list of bad pages. A limit on them still demands one.
            boolean dispensable = reading.probe().equals(BAD_PAGES);
            findings.add(
                    dispensable
                            ? Finding.warning("unavailable", "bad pages are not checked: " + e.getMessage())
                            : e.finding());
            return List.of();
        }
    }

    /** Joins what has one index, and then what has one address: the partitions of an AMD GPU, or two tools' views of it. */
    static List<Gpu> physical(List<Gpu> descriptions) {
        Predicate<Gpu> amd = gpu -> gpu.field(GpuProperty.CORE_TEMPERATURE).isEmpty();
        return joined(
                joined(descriptions, gpu -> gpu.index),
                gpu -> gpu.address().filter(address -> amd.test(gpu)).orElse(gpu.index));
    }

    private static List<Gpu> joined(List<Gpu> descriptions, Function<Gpu, String> identity) {
        Map<String, Gpu> gpus = new LinkedHashMap<>();
        for (Gpu gpu : descriptions) {
            gpus.merge(identity.apply(gpu), gpu, (first, later) -> first.with(later.root.children()));
        }
        return List.copyOf(gpus.values());
    }
}
