package dev.cvs.health.internal.net;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.cvs.health.internal.text.Field;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.result.Inventory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** RDMA ports as an inventory lists them. */
final class NicParts {
    private NicParts() {}

    static List<Inventory.Part> of(List<RdmaPort> ports, List<String> gpuPaths) {
        ListMultimap<String, String> gpus = ArrayListMultimap.create();
        for (String gpu : gpuPaths) {
            RdmaCheck.nearest(ports, List.of(gpu)).forEach(port -> gpus.put(port.name(), slot(gpu)));
        }
        return ports.stream().map(port -> part(port, gpus.get(port.name()))).toList();
    }

    private static Inventory.Part part(RdmaPort port, List<String> gpus) {
        Function<String, Optional<String>> adapter =
                key -> port.adapter().child(key).filter(Field::known).map(Field::value);
        Function<String, Optional<String>> number =
                key -> port.adapter().child(key).flatMap(Field::number).map(PartDetails::format);
        Map<String, String> details = new HashMap<>();
        BiConsumer<String, Optional<String>> put = (name, value) -> value.ifPresent(own -> details.put(name, own));
        details.put(PartDetails.STATE, port.state());
        put.accept(PartDetails.RATE, port.rate().filter(unused -> port.active()).map(PartDetails::format));
        put.accept(PartDetails.LINK_LAYER, port.own().child("link_layer").map(Field::value));
        put.accept(PartDetails.FIRMWARE, adapter.apply("firmware_version"));
        put.accept(PartDetails.ADDRESS, adapter.apply("pci_path").map(NicParts::slot));
        put.accept(PartDetails.PCIE_WIDTH, number.apply("pcie_width"));
        put.accept(PartDetails.PCIE_SPEED, number.apply("pcie_speed"));
        put.accept(PartDetails.NEAREST_GPUS, Optional.of(String.join(" ", gpus)).filter(list -> !list.isEmpty()));
        String model = Stream.of("pci_id", "ca_type")
                .flatMap(key -> adapter.apply(key).stream())
                .collect(joining(" "));
        // Only root may read the serial number on the label.
        return new Inventory.Part(Inventory.Part.NIC, port.name(), model, adapter.apply("system_image_guid"), details);
    }

    /** The last address of a path in the PCI tree, without its function. */
    private static String slot(String path) {
        return path.replaceAll(".*/|\\.\\d$", "");
    }
}
