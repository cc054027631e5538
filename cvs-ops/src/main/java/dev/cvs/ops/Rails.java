package dev.cvs.ops;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.jobs.internal.HardwareCatalogue;
import dev.cvs.result.Inventory;
import dev.cvs.result.Inventory.Part;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The RDMA ports through which the GPUs of a group reach other nodes, as opposed to those for storage and management.
 *
 * @param count on each node
 * @param alike the most ports of their model that a node has, whether they are near a GPU or not
 * @param rate what each should run at, in Gb/s
 * @param devices their names for perftest, or none if those differ between the nodes
 * @param reason where the rate comes from
 */
record Rails(int count, int alike, double rate, List<String> devices, String reason) {
    private static final int LANES = 16;
    private static final int MANY_GPUS = 8;

    /** The rails are the model that is nearest to most GPUs or, if that does not tell, that has most bandwidth. */
    static Optional<Rails> of(NodeGroup group) {
        Comparator<List<Part>> byRole = Comparator.<List<Part>>comparingLong(ports -> ports.stream()
                        .flatMap(port -> port.detail(PartDetails.NEAREST_GPUS).stream())
                        .flatMap(Splitter.on(' ')::splitToStream)
                        .distinct()
                        .count())
                .thenComparingDouble(
                        ports -> ports.stream().mapToDouble(Rails::rateOf).sum());
        return Multimaps.asMap(Multimaps.index(active(group.parts(Part.NIC)), Rails::kind)).values().stream()
                .max(byRole)
                .map(ports -> of(group, ports));
    }

    private static Rails of(NodeGroup group, List<Part> all) {
        int gpus = group.gpus();
        List<List<Part>> byNode = group.inventories().stream()
                .map(node -> railsOf(node, kind(all.get(0)), gpus))
                .toList();
        List<Part> best = Collections.max(byNode, Comparator.comparingInt(List::size));
        Set<List<String>> layouts = byNode.stream()
                .filter(ports -> ports.size() == best.size())
                .map(ports -> ports.stream()
                        .map(port -> port.name().replaceFirst("/1$", "").replace('/', ':'))
                        .toList())
                .collect(toSet());
        List<String> devices = layouts.size() == 1 ? layouts.iterator().next() : List.of();
        // No server is built with one rail fewer than its many GPUs.
        int count = gpus >= MANY_GPUS && best.size() == gpus - 1 ? gpus : best.size();
        int alike = group.inventories().stream()
                .mapToInt(node -> Collections.frequency(
                        Lists.transform(active(node.ofKind(Part.NIC)), Rails::kind), kind(all.get(0))))
                .max()
                .orElseThrow();
        double fastest = PartDetails.best(all, PartDetails.RATE).orElseThrow();
        Optional<HardwareCatalogue.Nic> entry =
                group.catalogue().nic(best.get(0).model());
        if (entry.isEmpty()) {
            return new Rails(
                    count,
                    alike,
                    fastest,
                    devices,
                    "The NIC '" + best.get(0).model()
                            + "' is not in the catalogue, so the fastest rail sets the rate.");
        }
        double card = entry.get().rateGbps();
        // Cards are sold at half their rate for slots that could not carry more.
        double slot = PartDetails.best(all, PartDetails.PCIE_SPEED).orElse(Double.POSITIVE_INFINITY) * LANES;
        while (card > slot && slot > 0) {
            card /= 2;
        }
        long cards = best.stream()
                .map(port -> port.detail(PartDetails.ADDRESS).orElse(port.name()))
                .distinct()
                .count();
        return new Rails(
                count,
                alike,
                card * (double) cards / best.size(),
                devices,
                "A " + entry.get().name() + " carries " + Numbers.format(card, "Gb/s")
                        + " in such a slot; if the fabric is built for less, say so with --hardware.");
    }

    /** Cards of the same model may serve the storage. They are nearest to no GPU, but so is the rail of a GPU that is lost. */
    private static List<Part> railsOf(Inventory node, List<String> kind, int gpus) {
        List<Part> ports = active(node.ofKind(Part.NIC)).stream()
                .filter(port -> kind(port).equals(kind))
                .toList();
        List<Part> near = ports.stream()
                .filter(port -> port.detail(PartDetails.NEAREST_GPUS).isPresent())
                .toList();
        return !near.isEmpty() && (near.size() >= gpus || gpus % near.size() == 0) ? near : ports;
    }

    private static List<Part> active(List<Part> ports) {
        return ports.stream().filter(port -> rateOf(port) > 0).toList();
    }

    private static double rateOf(Part port) {
        return PartDetails.number(port, PartDetails.RATE).orElse(0.0);
    }

    private static List<String> kind(Part port) {
        return List.of(port.model(), port.detail(PartDetails.LINK_LAYER).orElse(""));
    }

    /** Of all together, in GB/s. */
    double bandwidth() {
        return count * rate / Byte.SIZE;
    }
}
