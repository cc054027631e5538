package dev.cvs.health.internal.gpu;

import dev.cvs.health.internal.text.Field;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.result.Inventory;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** A GPU as an inventory lists it. */
final class GpuPart {
    private GpuPart() {}

    static Inventory.Part of(Gpu gpu) {
        Map<String, String> details = new HashMap<>();
        BiConsumer<String, Optional<String>> text = (name, value) -> value.ifPresent(own -> details.put(name, own));
        BiConsumer<String, Optional<Gpu.Figure>> number =
                (name, value) -> text.accept(name, value.map(figure -> PartDetails.format(figure.value())));
        text.accept(PartDetails.ADDRESS, gpu.address());
        text.accept(PartDetails.FIRMWARE, gpu.text(GpuProperty.VBIOS));
        text.accept(PartDetails.DRIVER, gpu.text(GpuProperty.DRIVER));
        text.accept(PartDetails.PARTITION, GpuModes.partition(gpu));
        text.accept(
                PartDetails.LINKS, GpuInterconnect.down(gpu).map(unused -> String.valueOf(GpuInterconnect.up(gpu))));
        number.accept(PartDetails.MEMORY_MIB, gpu.mebibytes(GpuProperty.MEMORY_TOTAL));
        number.accept(PartDetails.POWER_LIMIT, gpu.figure(GpuProperty.POWER_LIMIT));
        number.accept(PartDetails.PCIE_WIDTH, gpu.pcieWidth());
        number.accept(PartDetails.PCIE_MAX_WIDTH, gpu.figure(GpuProperty.MAX_PCIE_WIDTH));
        number.accept(PartDetails.PCIE_SPEED, gpu.pcieSpeed().filter(unused -> gpu.hasSteadyLink()));
        Optional<String> serial = GpuProperty.SERIAL.paths.stream()
                .flatMap(path -> gpu.at(path).map(Field::value).stream())
                .filter(value -> !value.matches("(0x)?0+"))
                .findFirst();
        return new Inventory.Part(Inventory.Part.GPU, "gpu" + gpu.index, gpu.model(), serial, details);
    }
}
