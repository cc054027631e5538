package dev.cvs.health.internal.gpu;

import com.google.common.collect.Multimaps;
import dev.cvs.Numbers;
import dev.cvs.health.Inspection;
import dev.cvs.health.internal.text.Field;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Judges the links between a node's GPUs: NVLink and xGMI. */
final class GpuInterconnect {
    /** The field of each link, which is {@code U} if it is up and {@code D} if it is down. */
    static final String STATUS = "link_status";

    /** The field of each NVLink's rate. */
    static final String RATE = "link_rate";

    static final Metric LINKS = Metric.higher("gpu_links", "", Measurement.DEVICE);

    private GpuInterconnect() {}

    /** The number of links that are down, if the tool has listed any link. */
    static Optional<Gpu.Figure> down(Gpu gpu) {
        return gpu.at(STATUS).map(first -> {
            List<Field> down = links(gpu, "D");
            return new Gpu.Figure(down.size(), (down.isEmpty() ? first : down.get(0)).line());
        });
    }

    static int up(Gpu gpu) {
        return links(gpu, "U").size();
    }

    /** MIG switches a GPU's links off. */
    static void judge(List<Gpu> all, Inspection node) {
        List<Gpu> gpus = all.stream()
                .filter(gpu -> !gpu.text(GpuProperty.MIG).orElse("").equals("Enabled"))
                .toList();
        for (Collection<Gpu> twins : Multimaps.index(gpus, Gpu::model).asMap().values()) {
            if (twins.stream().anyMatch(gpu -> down(gpu).isPresent())) {
                states(twins, node);
            }
            rates(twins, node);
        }
        gpus.forEach(gpu -> errors(gpu, node));
        gpus.stream()
                .filter(gpu -> down(gpu).isPresent())
                .map(GpuInterconnect::up)
                .max(Integer::compare)
                .ifPresent(most ->
                        node.compareWithBest("gpu-links up on each GPU", String.valueOf(most), LINKS.measured(most)));
    }

    /** Cards in slots have links that are unused by design, and only some of them may have a bridge. */
    private static void states(Collection<Gpu> twins, Inspection node) {
        int most = twins.stream().mapToInt(GpuInterconnect::up).max().orElseThrow();
        for (Gpu gpu : twins) {
            int up = up(gpu);
            LogLine evidence = down(gpu).map(Gpu.Figure::line).orElse(gpu.root.line());
            node.measure(LINKS.measured(up).labelled(gpu.label()).shownBy(evidence));
            boolean allDown = most == 0
                    && twins.size() > 1
                    && gpu.isOnBoard()
                    && !links(gpu, "D").isEmpty();
            if (allDown || (up < most && (up > 0 || gpu.isOnBoard()))) {
                String message = gpu.title()
                        + (allDown
                                ? " has no link up to the other GPUs"
                                : " has " + up + " links up to the other GPUs, where its twins have " + most);
                node.report(Finding.fail("gpu-links", message)
                        .withValue(up, Math.max(1, most))
                        .labelled(gpu.label())
                        .shownBy(evidence));
            }
        }
    }

    private static void rates(Collection<Gpu> twins, Inspection node) {
        double best = twins.stream()
                .flatMap(GpuInterconnect::rates)
                .mapToDouble(Gpu.Figure::value)
                .max()
                .orElse(0);
        for (Gpu gpu : twins) {
            rates(gpu)
                    .filter(rate -> rate.value() < best)
                    .findFirst()
                    .ifPresent(rate -> node.report(Finding.fail(
                                    "gpu-link-rate",
                                    gpu.title() + " has a link that carries " + Math.round(100 * rate.value() / best)
                                            + "% of what others do")
                            .withValue(rate.value(), best)
                            .labelled(gpu.label())
                            .shownBy(rate.line())));
        }
        if (best > 0) {
            node.compareWithBest("gpu-link-rate", Numbers.format(best), LINKS.measured(best));
        }
    }

    private static Stream<Gpu.Figure> rates(Gpu gpu) {
        return Stream.concat(
                gpu.figure(GpuProperty.LINK_BANDWIDTH).stream(),
                gpu.root.children().stream()
                        .filter(field -> field.key().equals(RATE))
                        .flatMap(field -> field.number().map(rate -> new Gpu.Figure(rate, field.line())).stream()));
    }

    private static void errors(Gpu gpu, Inspection node) {
        gpu.figure(GpuProperty.LINK_FAILURES)
                .filter(count -> count.value() > 0)
                .ifPresent(count ->
                        node.report(Finding.fail("gpu-link-errors", gpu.title() + " has a link that failed to recover")
                                .labelled(gpu.label())
                                .shownBy(count.line())));
        gpu.figure(GpuProperty.LINK_ERRORS)
                .filter(count -> count.value() > 0)
                .ifPresent(count -> node.report(Finding.warning(
                                "gpu-link-errors",
                                gpu.title() + " has had " + Numbers.format(count.value()) + " errors on its links")
                        .labelled(gpu.label())
                        .shownBy(count.line())));
    }

    private static List<Field> links(Gpu gpu, String status) {
        return gpu.root.children().stream()
                .filter(field -> field.key().equals(STATUS) && field.value().equals(status))
                .toList();
    }
}
