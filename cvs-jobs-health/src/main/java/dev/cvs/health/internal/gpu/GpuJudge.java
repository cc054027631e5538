package dev.cvs.health.internal.gpu;

import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.Numbers;
import dev.cvs.health.GpuConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.internal.gpu.Gpu.Figure;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** Measures one GPU and holds it to the limits. A limit that was given and cannot be checked is an error. */
final class GpuJudge {
    private static final String DEVICE = Measurement.DEVICE;
    private static final Metric TEMPERATURE =
            Metric.lower("gpu_temperature", "C", DEVICE).asIncidental();
    private static final Metric EDGE_TEMPERATURE =
            Metric.lower("gpu_edge_temperature", "C", DEVICE).asIncidental();
    private static final Metric MEMORY_TEMPERATURE =
            Metric.lower("gpu_memory_temperature", "C", DEVICE).asIncidental();
    private static final Metric POWER = Metric.neutral("gpu_power", "W", DEVICE);
    static final Metric POWER_LIMIT = Metric.higher("gpu_power_limit", "W", DEVICE);
    private static final Metric MEMORY_TOTAL = Metric.higher("gpu_memory_total", "MiB", DEVICE);
    private static final Metric MEMORY_USED =
            Metric.lower("gpu_memory_used", "%", DEVICE).asIncidental();
    private static final Metric UNCORRECTED = Metric.lower("gpu_ecc_uncorrected", "", DEVICE);
    private static final Metric CORRECTED =
            Metric.lower("gpu_ecc_corrected", "", DEVICE).asIncidental();
    private static final Metric RETIRED =
            Metric.lower("gpu_retired_pages", "", DEVICE).asIncidental();
    private static final Metric SPEED =
            Metric.higher("gpu_pcie_speed", "GT/s", DEVICE).asIncidental();
    private static final Metric WIDTH = Metric.higher("gpu_pcie_width", "lanes", DEVICE);
    private static final Metric MAX_WIDTH = Metric.higher("gpu_pcie_max_width", "lanes", DEVICE);
    private static final Metric REPLAYS =
            Metric.lower("gpu_pcie_replays", "", DEVICE).asIncidental();
    static final ImmutableList<Metric> METRICS = ImmutableList.of(
            TEMPERATURE,
            EDGE_TEMPERATURE,
            MEMORY_TEMPERATURE,
            POWER,
            POWER_LIMIT,
            MEMORY_TOTAL,
            MEMORY_USED,
            UNCORRECTED,
            CORRECTED,
            RETIRED,
            SPEED,
            WIDTH,
            MAX_WIDTH,
            REPLAYS);

    private static final double USUAL_TEMPERATURE = 90;
    private static final double USUAL_MEMORY_TEMPERATURE = 95;
    private static final long USUAL_CORRECTED_ERRORS = 100_000;
    private static final long USUAL_DEFERRED_ERRORS = 10;
    private static final double IDLE_MEMORY_PERCENT = 10;

    private final Inspection node;
    private final GpuConfig config;
    private final Gpu gpu;
    private final boolean live;
    private final boolean busy;
    private final boolean idle;

    /** How the GPU was seen: in a file, on its node, or there while another job runs. */
    enum Sight {
        SAVED,
        LIVE,
        BUSY
    }

    GpuJudge(Inspection node, GpuConfig config, Gpu gpu, Sight sight) {
        this.node = node;
        this.config = config;
        this.gpu = gpu;
        live = sight != Sight.SAVED;
        busy = sight == Sight.BUSY;
        idle = !busy && config.idle().orElse(live);
    }

    void judge() {
        heat();
        use();
        memoryErrors();
        link();
        GpuAlarms.of(gpu, idle).forEach(this::report);
    }

    private void heat() {
        OptionalDouble die = config.maxTemperature();
        OptionalDouble memory = config.maxMemoryTemperature();
        measure(TEMPERATURE, gpu.temperature(), live || die.isPresent() || gpu.owesTemperature())
                .ifPresent(value -> atMost("gpu-temperature", "is at %s C", value, die.orElse(USUAL_TEMPERATURE)));
        measure(MEMORY_TEMPERATURE, gpu.figure(GpuProperty.MEMORY_TEMPERATURE), memory.isPresent())
                .ifPresent(value -> atMost(
                        "gpu-temperature", "has its memory at %s C", value, memory.orElse(USUAL_MEMORY_TEMPERATURE)));
        measure(EDGE_TEMPERATURE, gpu.figure(GpuProperty.EDGE_TEMPERATURE), false);
        measure(POWER, gpu.figure(GpuProperty.POWER), false);
        measure(POWER_LIMIT, gpu.figure(GpuProperty.POWER_LIMIT), false);
    }

    private void use() {
        measure(MEMORY_TOTAL, gpu.mebibytes(GpuProperty.MEMORY_TOTAL), false);
        double most = config.maxMemoryUsed()
                .filter(unused -> !busy)
                .map(Percent::value)
                .orElse(idle ? IDLE_MEMORY_PERCENT : 100);
        // That a GPU is idle takes evidence too: its memory, or a list of its processes.
        boolean listsProcesses =
                gpu.root.children().stream().anyMatch(field -> field.key().matches("processes|process_(list|info)"));
        measure(MEMORY_USED, gpu.memoryUsedPercent(), config.maxMemoryUsed().isPresent() || (idle && !listsProcesses))
                .ifPresent(value -> atMost("gpu-memory-used", "has %s%% of its memory in use", value, most));
        if (idle) {
            GpuProcesses.foreignOn(gpu, config.allowedProcesses()).forEach(node::report);
        }
    }

    private void memoryErrors() {
        measure(UNCORRECTED, gpu.uncorrectedErrors(), false)
                .ifPresent(value -> atMost("gpu-ecc", "has %s uncorrected ECC errors", value, 0));
        counted(
                CORRECTED,
                gpu.correctedErrors(),
                config.maxCorrectedErrors(),
                USUAL_CORRECTED_ERRORS,
                "gpu-ecc-corrected",
                "has %s corrected ECC errors");
        counted(
                RETIRED,
                gpu.retiredPages(),
                config.maxRetiredPages(),
                Long.MAX_VALUE,
                "gpu-retired-pages",
                "has %s retired pages or remapped rows");
        gpu.lifetimeErrors()
                .ifPresent(value -> remark("gpu-ecc-history", "has had %s uncorrected ECC errors in its life", value));
        gpu.figure(GpuProperty.DEFERRED_ERRORS)
                .ifPresent(
                        value -> few("gpu-ecc-deferred", "has %s deferred ECC errors", value, USUAL_DEFERRED_ERRORS));
        gpu.pendingPages()
                .ifPresent(value -> atMost("gpu-needs-reset", "has %s bad pages that wait for a reset", value, 0));
        gpu.badPages("un_res")
                .ifPresent(value -> atMost("gpu-memory-worn", "has %s bad pages that cannot be retired", value, 0));
    }

    private void link() {
        Optional<Figure> width =
                measure(WIDTH, gpu.pcieWidth(), config.pcieWidth().isPresent());
        Optional<Figure> speed =
                measure(SPEED, gpu.pcieSpeed(), config.pcieSpeed().isPresent());
        Optional<Figure> widest = measure(MAX_WIDTH, gpu.figure(GpuProperty.MAX_PCIE_WIDTH), false);
        measure(REPLAYS, gpu.figure(GpuProperty.PCIE_REPLAYS), false);
        width.ifPresent(value -> atLeast(
                "gpu-pcie-width", "has %s PCIe lanes", value, config.pcieWidth().orElse(0)));
        speed.ifPresent(value -> atLeast(
                "gpu-pcie-speed",
                "has a PCIe speed of %s GT/s",
                value,
                config.pcieSpeed().orElse(0)));
        // Some slots are narrower than the card by design.
        if (config.pcieWidth().isEmpty() && widest.isPresent()) {
            width.filter(value -> value.value() < widest.get().value())
                    .ifPresent(value -> remark(
                            "gpu-pcie-narrow",
                            "uses %s of its " + Numbers.format(widest.get().value()) + " PCIe lanes",
                            value));
        }
    }

    private void counted(
            Metric metric, Optional<Figure> figure, OptionalLong most, long usual, String code, String words) {
        measure(metric, figure, most.isPresent()).ifPresent(value -> {
            if (most.isPresent()) {
                atMost(code, words, value, (double) most.getAsLong());
            } else {
                few(code, words, value, usual);
            }
        });
    }

    /** Some are a warning, and more than usual a fault. */
    private void few(String code, String words, Figure value, long usual) {
        if (value.value() > (double) usual) {
            atMost(code, words, value, (double) usual);
        } else {
            remark(code, words, value);
        }
    }

    @CanIgnoreReturnValue
    private Optional<Figure> measure(Metric metric, Optional<Figure> figure, boolean needed) {
        figure.ifPresent(value -> node.measure(
                metric.measured(value.value()).labelled(gpu.label()).shownBy(value.line())));
        if (figure.isEmpty() && needed) {
            report(Finding.error("not-measured", gpu.title() + " does not report " + metric.name())
                    .shownBy(gpu.root.line()));
        }
        return figure;
    }

    private void atMost(String code, String words, Figure value, double limit) {
        if (value.value() > limit) {
            String above = limit == 0 ? "" : ", above the limit of " + Numbers.format(limit);
            report(Finding.fail(code, sentence(words, value) + above)
                    .withValue(value.value(), limit)
                    .shownBy(value.line()));
        }
    }

    private void atLeast(String code, String words, Figure value, double limit) {
        if (value.value() < limit) {
            report(Finding.fail(code, sentence(words, value) + ", not " + Numbers.format(limit))
                    .withValue(value.value(), limit)
                    .shownBy(value.line()));
        }
    }

    private void remark(String code, String words, Figure value) {
        if (value.value() > 0) {
            report(Finding.warning(code, sentence(words, value)).shownBy(value.line()));
        }
    }

    private String sentence(String words, Figure value) {
        return gpu.title() + " "
                + words.replace("%s", Numbers.format(value.value())).replace("%%", "%");
    }

    private void report(Finding finding) {
        node.report(finding.labelled(gpu.label()));
    }
}
