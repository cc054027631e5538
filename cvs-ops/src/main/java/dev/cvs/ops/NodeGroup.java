package dev.cvs.ops;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multisets;
import com.google.common.math.IntMath;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.jobs.internal.HardwareCatalogue;
import dev.cvs.result.Inventory;
import dev.cvs.result.Inventory.Part;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Nodes that were built alike. The number of their parts plays no role, or a node that has lost one would be compared with nothing.
 *
 * @param name for the names of its jobs
 * @param nodes all of them
 * @param inventories of those that answered
 */
record NodeGroup(String name, List<String> nodes, List<Inventory> inventories, HardwareCatalogue catalogue) {
    static List<NodeGroup> sort(List<String> nodes, Map<String, Inventory> inventories, HardwareCatalogue catalogue) {
        Map<List<String>, String> gpuOfServer = new HashMap<>();
        inventories
                .values()
                .forEach(own -> gpuModel(own).ifPresent(model -> gpuOfServer.putIfAbsent(server(own), model)));
        ListMultimap<List<Object>, String> alike = Multimaps.index(nodes, node -> {
            Inventory own = inventories.get(node);
            // A server without GPUs belongs with those of its model that have some.
            return own == null
                    ? List.of()
                    : List.of(server(own), gpuModel(own).orElse(gpuOfServer.getOrDefault(server(own), "")));
        });
        List<NodeGroup> groups = new ArrayList<>();
        for (List<String> members : Multimaps.asMap(alike).values()) {
            groups.add(new NodeGroup(
                    "group" + (groups.size() + 1),
                    members,
                    members.stream()
                            .flatMap(node -> Stream.ofNullable(inventories.get(node)))
                            .toList(),
                    catalogue));
        }
        return groups;
    }

    private static List<String> server(Inventory node) {
        return node.ofKind(Part.HOST).stream()
                .flatMap(host ->
                        Stream.of(host.model(), host.detail(PartDetails.CPU).orElse("")))
                .toList();
    }

    private static Optional<String> gpuModel(Inventory node) {
        return Multisets.copyHighestCountFirst(
                        ImmutableMultiset.copyOf(Lists.transform(node.ofKind(Part.GPU), Part::model)))
                .stream()
                .findFirst();
    }

    List<Part> parts(String kind) {
        return inventories.stream().flatMap(node -> node.ofKind(kind).stream()).toList();
    }

    String model() {
        return inventories.stream()
                .flatMap(node -> gpuModel(node).stream())
                .findFirst()
                .orElse("");
    }

    Optional<HardwareCatalogue.Gpu> entry() {
        return mostGpus() == 0 ? Optional.empty() : catalogue.gpu(model());
    }

    /** The entry, unless the GPUs are divided, since its figures are those of a whole one. */
    Optional<HardwareCatalogue.Gpu> wholeGpu() {
        return entry().filter(unused -> !isPartitioned());
    }

    boolean isPartitioned() {
        return mostGpus() > 0
                && parts(Part.GPU).stream()
                        .allMatch(gpu -> gpu.detail(PartDetails.PARTITION).isPresent());
    }

    boolean isVirtual() {
        return model().endsWith(" VF")
                || parts(Part.HOST).stream()
                        .anyMatch(host -> host.detail(PartDetails.VIRTUAL).isPresent());
    }

    int mostGpus() {
        return inventories.stream()
                .mapToInt(node -> node.ofKind(Part.GPU).size())
                .max()
                .orElse(0);
    }

    /** How many GPUs each node should have: the smallest board that holds what the best one has. */
    int gpus() {
        List<Integer> boards = boards();
        int most = mostGpus();
        if (boards.isEmpty()) {
            return most;
        }
        int largest = Math.max(most, Collections.max(boards));
        // Only the largest boards have switches.
        if (PartDetails.best(parts(Part.HOST), PartDetails.NVSWITCHES).isPresent()) {
            return largest;
        }
        // Clouds divide a board into halves, quarters and single GPUs.
        return isVirtual()
                ? Math.min(largest, IntMath.ceilingPowerOfTwo(most))
                : boards.stream().filter(size -> size >= most).findFirst().orElse(most);
    }

    List<Integer> boards() {
        return entry().map(HardwareCatalogue.Gpu::perBoard).orElse(List.of());
    }

    /** The tools of a vendor are of use only if they can drive these GPUs. */
    boolean isNvidia() {
        return anyHas("nvidia-smi") && !model().matches(".*(AMD|Instinct|Radeon).*");
    }

    boolean anyHas(String tool) {
        return inventories.stream().anyMatch(node -> has(node, tool));
    }

    boolean allHave(String tool) {
        return inventories.stream().allMatch(node -> has(node, tool));
    }

    private static boolean has(Inventory node, String tool) {
        return node.ofKind(Part.SOFTWARE).stream().anyMatch(part -> part.name().equals(tool));
    }
}
