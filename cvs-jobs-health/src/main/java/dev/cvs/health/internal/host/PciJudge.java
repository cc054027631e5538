package dev.cvs.health.internal.host;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.cvs.health.Inspection;
import dev.cvs.health.internal.text.PciListing;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Judges what only lspci shows: ACS, and the error bits of GPUs and fast NICs. */
final class PciJudge {
    private static final Metric DEVICES = Metric.neutral("pci_devices", "");
    private static final Metric GPUS = Metric.neutral("pci_gpus", "");
    private static final Metric LINKS = Metric.neutral("pci_links", "");
    private static final Metric DOWNGRADED =
            Metric.lower("pci_downgraded_links", "").asIncidental();
    private static final Metric ACS = Metric.lower("acs_bridges", "");
    static final ImmutableList<Metric> METRICS =
            ImmutableList.of(DEVICES, GPUS, LINKS, DOWNGRADED, ACS, PciPaths.SPEED, PciPaths.WIDTH);

    // Any bus scan sets UnsupReq and AdvNonFatalErr.
    private static final Pattern ERROR_BIT = Pattern.compile("\\b(?!UnsupReq|AdvNonFatalErr)(\\w+)\\+");

    private PciJudge() {}

    static void judge(PciListing listing, Optional<Boolean> acs, Inspection node) {
        node.measure(DEVICES.measured(listing.devices.size()));
        node.measure(GPUS.measured(listing.gpus().size()));
        if (!listing.showsCapabilities()) {
            acs.ifPresent(unused -> node.unavailable("lspci shows ACS only with -vv, and only to root"));
            return;
        }
        List<LogLine> links = registers(listing, "LnkSta");
        node.measure(LINKS.measured(links.size()));
        node.measure(DOWNGRADED.measured((double) links.stream()
                .filter(line -> line.text().contains("downgraded"))
                .count()));
        List<LogLine> validating = registers(listing, "ACSCtl").stream()
                .filter(line -> line.text().contains("SrcValid+"))
                .toList();
        node.measure(ACS.measured(validating.size()));
        node.expect(
                "acs",
                validating.isEmpty() ? "off" : "on",
                acs.map(on -> on ? "on" : "off"),
                Iterables.getFirst(validating, null));
        if (acs.isEmpty()) {
            validating.stream()
                    .filter(line -> line.text().contains("ReqRedir+"))
                    .findFirst()
                    .ifPresent(line -> node.report(redirected(line)));
        }
        listing.devices.stream()
                .filter(PciListing.Device::matters)
                .forEach(device -> errorBits(device)
                        .forEach(finding ->
                                node.report(finding.labelled(Map.of(Measurement.DEVICE, device.address())))));
    }

    private static List<LogLine> registers(PciListing listing, String name) {
        return listing.devices.stream()
                .flatMap(device -> device.register(name).stream())
                .toList();
    }

    /** The bits stay set until they are cleared, and may date from the training of the link. */
    private static Stream<Finding> errorBits(PciListing.Device device) {
        Stream<Finding> fatal = device
                .register("DevSta")
                .filter(line -> line.text().contains(" FatalErr+"))
                .stream()
                .map(line -> Finding.fail("pcie-fatal", device.address() + " has had a fatal PCIe error")
                        .shownBy(line));
        Stream<Finding> others = Stream.of("UESta", "CESta")
                .flatMap(name -> device.register(name).stream())
                .flatMap(line -> ERROR_BIT
                        .matcher(line.text())
                        .results()
                        .map(bit -> bit.group(1))
                        .reduce((some, next) -> some + ", " + next)
                        .map(bits -> Finding.warning(
                                        "pcie-error-bits", device.address() + " has PCIe error bits set: " + bits)
                                .shownBy(line))
                        .stream());
        return Stream.concat(fatal, others);
    }

    /** A host of virtual machines needs it, so it is no fault. */
    private static Finding redirected(LogLine line) {
        return Finding.warning(
                        "acs",
                        "ACS sends traffic between devices through the CPU, which slows GPUs and NICs; set platform.acs to what is meant")
                .shownBy(line);
    }
}
