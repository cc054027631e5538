package dev.cvs.health.internal.gpu;

import com.google.common.collect.ImmutableList;
import dev.cvs.Numbers;
import dev.cvs.health.Check;
import dev.cvs.health.GpuConfig;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.PciBus;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.PciListing;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Looks at every GPU through its vendor's tool. */
public final class GpuCheck extends Described implements Check {
    static final Metric COUNT = Metric.neutral("gpu_count", "");

    public GpuCheck() {
        super(
                "gpu",
                "GPU count, temperature, use, ECC, retired pages, throttling, modes, PCIe, NVLink and xGMI.",
                Stream.concat(Stream.of(COUNT, GpuInterconnect.LINKS), GpuJudge.METRICS.stream())
                        .toList());
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        return ImmutableList.<Probe>builder()
                .addAll(GpuTools.PROBES)
                .add(PciBus.DEVICES, GpuPresence.OWED)
                .build();
    }

    @Override
    public void judge(Inspection node) {
        GpuTools tools = new GpuTools(node::reading);
        tools.findings.forEach(node::report);
        GpuPresence.judge(tools, node);
        if (!tools.gpus.isEmpty()) {
            Optional<String> job = GpuPresence.otherJob(node);
            job.ifPresent(id -> node.report(ChosenChecks.skipped("whether the GPUs are idle, since "
                    + (id.equals("unknown")
                            ? "Slurm does not say which jobs run here"
                            : "the Slurm job " + id + " runs here"))));
            judge(node, tools.gpus, tools.gpus, job.isPresent() ? GpuJudge.Sight.BUSY : GpuJudge.Sight.LIVE);
            tools.gpus.forEach(gpu -> node.part(GpuPart.of(gpu)));
        } else if (tools.findings.isEmpty()) {
            none(node, tools);
        }
    }

    /** A tool that finds no GPU is evidence, even if the check is optional. A tool that is missing is not. */
    private static void none(Inspection node, GpuTools tools) {
        int expected = node.config().gpu().map(gpu -> gpu.count().orElse(0)).orElse(0);
        if (tools.foundNone && expected > 0) {
            node.report(Finding.fail("gpu-count", "gpu-count is 0, not " + expected + ": " + tools.lack));
            return;
        }
        node.unavailable(tools.lack);
        if (tools.foundNone) {
            node.compareWithBest("gpu-count", "0", COUNT.measured(0));
        }
    }

    /** Some models have no ECC. A GPU that is silent beside one of its kind that counts is in doubt. */
    private static void uncounted(Inspection node, List<Gpu> gpus, boolean live) {
        Set<Optional<String>> counting = new HashSet<>();
        gpus.forEach(gpu -> gpu.uncorrectedErrors().ifPresent(count -> counting.add(gpu.text(GpuProperty.NAME))));
        node.compareWithBest(
                "gpu-ecc-mode", counting.isEmpty() ? "off" : "on", COUNT.measured(counting.isEmpty() ? 0 : 1));
        for (Gpu gpu : gpus) {
            boolean doubt = counting.contains(gpu.text(GpuProperty.NAME));
            if (gpu.uncorrectedErrors().isEmpty() && (doubt || live)) {
                String message = gpu.title() + " does not count ECC errors" + (doubt ? ", though others do" : "");
                node.report(Finding.of(doubt ? Verdict.ERROR : Verdict.PASS, "gpu-no-ecc", message)
                        .labelled(gpu.label()));
            }
        }
    }

    @Override
    public void judgeSaved(List<LogLine> lines, Inspection file) {
        GpuFormats.lostGpu(lines).ifPresent(file::report);
        List<Gpu> samples = PciListing.isIn(lines) ? fromPci(new PciListing(lines)) : GpuFormats.read(lines);
        if (samples.isEmpty()) {
            throw new UnreadableOutputException("the output describes no GPU", lines.get(0));
        }
        List<Gpu> gpus = GpuTools.physical(samples);
        boolean looped = RepeatedGpuOutput.isLoop(samples, gpus);
        if (looped) {
            boolean counted =
                    file.config().gpu().filter(gpu -> gpu.count().isPresent()).isPresent();
            RepeatedGpuOutput.gap(samples, counted).ifPresent(file::report);
        }
        judge(file, gpus, looped ? samples : gpus, GpuJudge.Sight.SAVED);
    }

    private static void judge(Inspection node, List<Gpu> gpus, List<Gpu> samples, GpuJudge.Sight sight) {
        GpuConfig config =
                node.config().gpu().orElseGet(() -> GpuConfig.builder().build());
        node.measure(COUNT.measured(gpus.size()));
        config.count()
                .ifPresentOrElse(
                        count -> node.expect(
                                "gpu-count", String.valueOf(gpus.size()), Optional.of(String.valueOf(count)), null),
                        () -> node.expectBest("gpu-count", gpus.size(), "", null));
        distinct(gpus, gpu -> gpu.text(GpuProperty.NAME))
                .ifPresent(names -> node.expect("gpu-model", names, Optional.empty(), null));
        distinct(gpus, gpu -> gpu.text(GpuProperty.DRIVER)).ifPresent(versions -> node.fact("gpu-driver", versions));
        distinct(gpus, gpu -> gpu.text(GpuProperty.CUDA)).ifPresent(versions -> node.fact("gpu-driver-cuda", versions));
        distinct(gpus, gpu -> gpu.text(GpuProperty.VBIOS)).ifPresent(versions -> node.fact("gpu-vbios", versions));
        distinct(gpus, Gpu::address).ifPresent(addresses -> node.fact("gpu-addresses", addresses));
        samples.forEach(gpu -> new GpuJudge(node, config, gpu, sight).judge());
        uncounted(node, gpus, sight != GpuJudge.Sight.SAVED);
        GpuModes.judge(gpus, node);
        GpuInterconnect.judge(gpus, node);
        if (config.pcieWidth().isEmpty()) {
            links(node, gpus, "gpu-pcie-width", "lanes", Gpu::pcieWidth);
        }
        if (config.pcieSpeed().isEmpty()) {
            links(node, gpus.stream().filter(Gpu::hasSteadyLink).toList(), "gpu-pcie-speed", "GT/s", Gpu::pcieSpeed);
        }
    }

    /** A link must be as good as the best of that GPU model in the node, and that as good as on the other nodes. */
    private static void links(
            Inspection node, List<Gpu> gpus, String code, String unit, Function<Gpu, Optional<Gpu.Figure>> link) {
        Map<Optional<String>, Double> best = new HashMap<>();
        gpus.forEach(gpu ->
                link.apply(gpu).ifPresent(own -> best.merge(gpu.text(GpuProperty.NAME), own.value(), Math::max)));
        for (Gpu gpu : gpus) {
            double usual = best.getOrDefault(gpu.text(GpuProperty.NAME), 0.0);
            link.apply(gpu)
                    .filter(own -> own.value() < usual)
                    .ifPresent(own -> node.report(Finding.fail(
                                    code,
                                    gpu.title() + " has a PCIe link of " + Numbers.format(own.value(), unit)
                                            + ", where others have " + Numbers.format(usual))
                            .withValue(own.value(), usual)
                            .labelled(gpu.label())
                            .shownBy(own.line())));
        }
        if (!best.isEmpty()) {
            node.expectBest(code, Collections.max(best.values()), unit, null);
        }
    }

    private static Optional<String> distinct(List<Gpu> gpus, Function<Gpu, Optional<String>> value) {
        return gpus.stream()
                .flatMap(gpu -> value.apply(gpu).stream())
                .distinct()
                .sorted()
                .reduce((some, next) -> some + ", " + next);
    }

    private static List<Gpu> fromPci(PciListing listing) {
        List<Gpu> gpus = new ArrayList<>();
        for (PciListing.Device device : listing.gpus()) {
            List<Field> fields = new ArrayList<>(List.of(
                    Field.of("name", device.description(), device.line()),
                    Field.of("bdf", device.address(), device.line())));
            device.link("LnkSta").ifPresent(link -> {
                fields.add(Field.of("pcie_speed", Numbers.format(link.speed()), link.line()));
                fields.add(Field.of("pcie_width", String.valueOf(link.width()), link.line()));
            });
            device.link("LnkCap")
                    .ifPresent(link ->
                            fields.add(Field.of("pcie_link_width_max", String.valueOf(link.width()), link.line())));
            gpus.add(new Gpu(String.valueOf(gpus.size()), device.line(), fields));
        }
        return gpus;
    }
}
