package dev.cvs.health.internal;

import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.text.PciListing;
import java.util.List;

/** What is on the bus, whatever the drivers and their tools say. */
public final class PciBus {
    /** Lists the GPUs and NICs. */
    public static final Probe DEVICES =
            Probe.of("bus", ProbeScripts.shell("pci.sh", "devices")).withSummary("the devices in /sys/bus/pci");

    /** Lists them with their links, and with the bridges above them. */
    public static final Probe PATHS =
            Probe.of("pci", ProbeScripts.shell("pci.sh", "paths")).withSummary("the PCIe links in /sys/bus/pci");

    private PciBus() {}

    /** What one of the two probes saw. It reports a probe that failed. */
    public static List<PciListing.Device> read(Inspection node, Probe probe) {
        return node.output(probe.name())
                .filter(PciListing::isIn)
                .map(lines -> new PciListing(lines).devices)
                .orElse(List.of());
    }
}
