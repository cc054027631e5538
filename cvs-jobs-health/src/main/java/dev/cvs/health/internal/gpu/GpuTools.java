package dev.cvs.health.internal.gpu;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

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
import java.util.Optional;
import java.util.Set;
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
    private static final String XGMI = "amd-smi-xgmi";
    private static final String NVLINK_STATES = "nvlink-states";
    private static final String NVLINK_ERRORS = "nvlink-errors";
    private static final String ROCM = "rocm-smi";
    private static final String RAS = "amdgpu-ras";
    private static final Pattern NO_GPU = Pattern.compile(
            "(?i)No devices were found|couldn't communicate with the NVIDIA driver|Unable to (detect any GPU|get devices)"
                    + "|drivers? not (initialized|loaded)|No AMD GPUs|Insufficient Permissions");

    static final ImmutableList<Probe> PROBES = ImmutableList.of(
            Probe.of(NVIDIA, "exec nvidia-smi -q").withSummary("nvidia-smi -q"),
            Probe.of(NVLINK_STATES, "exec nvidia-smi nvlink -s").withSummary("nvidia-smi nvlink -s"),
            // Most of its thousands of lines are zeros or traffic.
            Probe.of(
                            NVLINK_ERRORS,
                            "need nvidia-smi; set -o pipefail; nvidia-smi nvlink -e | awk '/^GPU|(Errors|events): [1-9]/'")
                    .withSummary("nvidia-smi nvlink -e"),
            ProbeScripts.asRoot(STATIC, "amd-smi", "static --json"),
            Probe.of(METRIC, ProbeScripts.shell("amd-smi-metric.sh")).withSummary("amd-smi metric --json"),
            Probe.of(XGMI, "exec amd-smi xgmi --json").withSummary("amd-smi xgmi --json"),
            ProbeScripts.asRoot(PROCESS, "amd-smi", "process --json"),
            ProbeScripts.asRoot(BAD_PAGES, "amd-smi", "bad-pages --json"),
            Probe.of(
                            ROCM,
                            "command -v amd-smi && exit 127; exec rocm-smi --showallinfo --showmeminfo vram --showxgmierr --json")
                    .withSummary("without amd-smi, rocm-smi --showallinfo --json and more"),
            Probe.of(RAS, ProbeScripts.shell("amdgpu-ras.sh"))
                    .withSummary("amdgpu's partitions and error counts in sysfs"));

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
        gpus.addAll(vendor(NVIDIA, NVLINK_STATES, NVLINK_ERRORS));
        List<Gpu> amd = readings.apply(STATIC).unavailable()
                ? vendor(ROCM, RAS)
                : vendor(STATIC, METRIC, PROCESS, BAD_PAGES, XGMI, RAS);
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
        Set<String> listed = found.stream()
                .flatMap(gpu -> Stream.concat(Stream.of(gpu.index), gpu.address().stream()))
                .collect(toSet());
        for (String other : others) {
            if (!found.isEmpty()) {
                // sysfs also shows the GPUs that are hidden from the tool.
                read(readings.apply(other)).stream()
                        .filter(gpu -> listed.contains(gpu.index)
                                || gpu.address().filter(listed::contains).isPresent())
                        .forEach(found::add);
            }
        }
        if (first.equals(NVIDIA)) {
            requireLinks(found);
        }
        return physical(found);
    }

    /** A GPU without NVLink may refuse the question. Several on one board may not. */
    private void requireLinks(List<Gpu> descriptions) {
        ProbeReading states = readings.apply(NVLINK_STATES);
        boolean owed = physical(descriptions).stream().filter(Gpu::isOnBoard).count() > 1;
        if (owed
                && !states.hung()
                && descriptions.stream()
                        .allMatch(gpu -> GpuInterconnect.down(gpu).isEmpty())) {
            findings.add(
                    states.succeeded()
                            ? Finding.warning("unavailable", "NVLinks are not checked: nvidia-smi lists none")
                            : Finding.error("tool-failed", states.explain()));
        }
    }

    private List<Gpu> read(ProbeReading reading) {
        Optional<Finding> lost = GpuFormats.lostGpu(reading.lines()).or(() -> GpuFormats.lostGpu(reading.errors()));
        // With 64 partitions, listing every pair takes long. A GPU that hangs stops the other commands too.
        if (lost.isPresent() || (reading.hung() && !reading.probe().equals(XGMI))) {
            findings.add(lost.orElseGet(() -> Finding.fail("hung", reading.explain())));
            return List.of();
        }
        if (reading.probe().equals(NVLINK_STATES) || reading.probe().equals(NVLINK_ERRORS)) {
            return NvLinkText.read(reading.lines());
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
            // A virtual function has no list of bad pages, and a card no xGMI. A limit on pages still demands one.
            findings.add(
                    switch (reading.probe()) {
                        case BAD_PAGES ->
                            Finding.warning("unavailable", "bad pages are not checked: " + e.getMessage());
                        case XGMI -> Finding.warning("unavailable", "xGMI links are not checked: " + e.getMessage());
                        default -> e.finding();
                    });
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
        // Each is joined once, since a tool that loops describes a GPU thousands of times.
        return descriptions.stream().collect(groupingBy(identity, LinkedHashMap::new, toList())).values().stream()
                .map(same -> same.get(0)
                        .with(same.stream()
                                .skip(1)
                                .flatMap(later -> later.root.children().stream())
                                .toList()))
                .toList();
    }
}
