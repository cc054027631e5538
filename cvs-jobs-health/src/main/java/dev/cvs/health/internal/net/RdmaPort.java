package dev.cvs.health.internal.net;

import dev.cvs.health.internal.text.Field;
import dev.cvs.log.LogLine;
import dev.cvs.result.Measurement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One port of an RDMA device.
 *
 * @param state such as {@code ACTIVE}
 * @param physical such as {@code LINKUP}, or empty if the tool does not say
 * @param rate in Gb/s
 * @param line where its state stands
 * @param own the port's other fields
 * @param adapter its device's fields
 */
record RdmaPort(
        String device,
        String number,
        String state,
        String physical,
        Optional<Double> rate,
        LogLine line,
        Field own,
        Field adapter) {
    String name() {
        return device + "/" + number;
    }

    boolean isNamedBy(String wanted) {
        return wanted.equals(device) || wanted.replace(':', '/').equals(name());
    }

    boolean active() {
        return state.equals("ACTIVE") && (physical.isEmpty() || physical.equals("LINKUP"));
    }

    Map<String, String> label() {
        return Map.of(Measurement.DEVICE, name());
    }

    /** Ports of one model and kind of network should be alike. */
    List<String> kind() {
        return List.of(
                adapter.child("ca_type", "board_id").map(Field::value).orElse(""),
                own.child("link_layer").map(Field::value).orElse(""));
    }

    /** What the ports of one card share. */
    String card() {
        return adapter.child("pci_path")
                .map(path -> path.value().replaceFirst("\\.\\d$", ""))
                .orElse(device);
    }

    /** 1 if a RoCE port has a GID that comes from an IP address, and 0 if it has none. */
    Optional<Double> addressed() {
        return own.child("addressed")
                .filter(unused -> kind().contains("Ethernet"))
                .flatMap(Field::number);
    }
}
