package dev.cvs.health.internal.gpu;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import dev.cvs.Numbers;
import dev.cvs.health.Inspection;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Percent;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Finds a GPU that is set up unlike its twins or the other nodes, or so that no job can use it. */
final class GpuModes {
    private static final ImmutableMap<String, GpuProperty> MODES = ImmutableMap.of(
            "MIG", GpuProperty.MIG,
            "compute mode", GpuProperty.COMPUTE_MODE,
            "compute partition", GpuProperty.COMPUTE_PARTITION,
            "memory partition", GpuProperty.MEMORY_PARTITION);

    /** Some boards shift a little power between their GPUs. */
    private static final Percent POWER_TOLERANCE = new Percent(10);

    private GpuModes() {}

    static void judge(List<Gpu> gpus, Inspection node) {
        for (Gpu gpu : gpus) {
            gpu.field(GpuProperty.COMPUTE_MODE)
                    .filter(mode -> mode.value().equals("Prohibited"))
                    .ifPresent(mode -> node.report(fault(
                            gpu,
                            "gpu-mode",
                            " is closed to all programs: its compute mode is Prohibited",
                            mode.line())));
            gpu.field(GpuProperty.ECC_MODE)
                    .filter(mode -> gpu.isOnBoard() && mode.value().equals("Disabled"))
                    .ifPresent(mode -> node.report(fault(gpu, "gpu-ecc-mode", " has ECC switched off", mode.line())));
        }
        Collection<Collection<Gpu>> models = Multimaps.index(
                        Iterables.filter(gpus, gpu -> !gpu.model().isEmpty()), Gpu::model)
                .asMap()
                .values();
        for (Collection<Gpu> twins : models) {
            MODES.forEach((name, property) -> mode(twins, name, property, node)
                    .filter(usual -> models.size() == 1)
                    .ifPresent(usual -> node.compare("gpu-mode (" + name + ")", usual)));
            powerLimit(twins, node)
                    .filter(most -> models.size() == 1)
                    .ifPresent(most ->
                            node.compareNear("gpu-power-limit", GpuJudge.POWER_LIMIT.measured(most), POWER_TOLERANCE));
        }
    }

    /** How the GPU is divided, if it is. */
    static Optional<String> partition(Gpu gpu) {
        return gpu.text(GpuProperty.MIG)
                .filter("Enabled"::equals)
                .map(unused -> "MIG")
                .or(() -> gpu.text(GpuProperty.COMPUTE_PARTITION).filter(mode -> !mode.equals("SPX")));
    }

    /** Returns what most of them have. */
    private static Optional<String> mode(Collection<Gpu> twins, String name, GpuProperty property, Inspection node) {
        Multiset<String> votes = LinkedHashMultiset.create();
        twins.forEach(gpu -> gpu.text(property).ifPresent(votes::add));
        Optional<String> usual = votes.elementSet().stream().max(Comparator.comparingInt(votes::count));
        for (Gpu gpu : twins) {
            gpu.field(property)
                    .filter(mode -> !mode.value().equals(usual.orElseThrow())
                            && !mode.value().equals("Prohibited"))
                    .ifPresent(mode -> node.report(fault(
                            gpu,
                            "gpu-mode",
                            " has " + name + " " + mode.value() + ", where its twins have " + usual.orElseThrow(),
                            mode.line())));
        }
        return usual;
    }

    /** Returns the highest. The second die of an MI250 reports a limit of 0. */
    private static Optional<Double> powerLimit(Collection<Gpu> twins, Inspection node) {
        Function<Gpu, Optional<Gpu.Figure>> limit =
                gpu -> gpu.figure(GpuProperty.POWER_LIMIT).filter(watts -> watts.value() > 0);
        Optional<Double> most = twins.stream()
                .flatMap(gpu -> limit.apply(gpu).stream())
                .map(Gpu.Figure::value)
                .max(Double::compare);
        for (Gpu gpu : twins) {
            limit.apply(gpu)
                    .filter(own -> own.value() < most.orElseThrow() * (1 - POWER_TOLERANCE.fraction()))
                    .ifPresent(own -> node.report(fault(
                                    gpu,
                                    "gpu-power-limit",
                                    " is limited to " + Numbers.format(own.value(), "W") + ", and its twins to "
                                            + Numbers.format(most.orElseThrow()),
                                    own.line())
                            .withValue(own.value(), most.orElseThrow())));
        }
        return most;
    }

    private static Finding fault(Gpu gpu, String code, String words, LogLine line) {
        return Finding.fail(code, gpu.title() + words).labelled(gpu.label()).shownBy(line);
    }
}
