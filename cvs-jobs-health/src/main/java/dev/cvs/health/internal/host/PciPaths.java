package dev.cvs.health.internal.host;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.Doubles;
import dev.cvs.Numbers;
import dev.cvs.health.Inspection;
import dev.cvs.health.internal.text.PciListing.Device;
import dev.cvs.health.internal.text.PciListing.Link;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges every link between a GPU or a fast NIC and its CPU. A link is as good as the lesser of its two ends allows. */
final class PciPaths {
    static final Metric SPEED =
            Metric.higher("pcie_speed", "GT/s", Measurement.DEVICE).asIncidental();
    static final Metric WIDTH = Metric.higher("pcie_width", "lanes", Measurement.DEVICE);

    private static final Pattern SECONDARY = Pattern.compile("secondary=(\\p{XDigit}{2})");

    /** Some slots are wired with half the lanes that their port has, but none with a quarter. */
    private static final double MAX_BROKEN_SHARE = 0.25;

    /** Probing a device can cause a few. */
    private static final int MAX_NON_FATAL_ERRORS = 99;

    /** One link, by the device at its lower end. The upper end is unknown in a guest and in part of a listing. */
    private record Hop(Device lower, Link actual, double speed, int width, boolean bothEndsKnown) {
        double share() {
            return actual.speed() * actual.width() / (speed * width);
        }
    }

    private final Inspection node;
    private final Map<String, Device> bridgeByBus = new HashMap<>();
    private final Set<String> judged = new HashSet<>();

    private PciPaths(List<Device> devices, Inspection node) {
        this.node = node;
        for (Device device : devices) {
            device.value("Bus")
                    .map(SECONDARY::matcher)
                    .filter(Matcher::find)
                    .ifPresent(bus -> bridgeByBus.put(device.slot().replaceFirst("..:..$", bus.group(1)), device));
        }
    }

    static void judge(List<Device> devices, Inspection node) {
        PciPaths paths = new PciPaths(devices, node);
        // A link is judged once, and one that also serves a GPU is held to more.
        List<Device> ends = devices.stream()
                .filter(Device::matters)
                .sorted(Comparator.comparing(device -> !device.isGpu()))
                .toList();
        Multimaps.index(ends, Device::description).asMap().values().forEach(paths::judge);
    }

    private void judge(Collection<Device> twins) {
        double best = twins.stream().mapToDouble(this::narrowest).max().orElseThrow();
        for (Device device : twins) {
            Map<String, String> label = Map.of(Measurement.DEVICE, device.address());
            device.link("LnkSta").ifPresent(link -> {
                node.measure(SPEED.measured(link.speed()).labelled(label).shownBy(link.line()));
                node.measure(WIDTH.measured(link.width()).labelled(label).shownBy(link.line()));
            });
            double own = narrowest(device);
            for (Hop hop : hops(device)) {
                if (hop.share() < 1 && judged.add(hop.lower().slot())) {
                    node.report(degraded(device, hop, own < best).labelled(label));
                }
            }
            above(device).forEach(part -> errors(part).forEach(finding -> node.report(finding.labelled(label))));
            if (!device.isGpu() && own > 0 && judged.add("path of " + device.slot())) {
                node.compareWithBest(
                        "pcie-path of the NIC at " + device.slot(),
                        Numbers.format(own, "GT/s in all lanes"),
                        SPEED.measured(own).labelled(Map.of(Measurement.DEVICE, device.slot())));
            }
            if (!device.isGpu() && device.lacksDriver() && !twins.stream().allMatch(Device::lacksDriver)) {
                node.report(
                        Finding.fail("nic-lost", "the NIC at " + device.address() + " has no driver, unlike its twins")
                                .labelled(label)
                                .shownBy(device.line()));
            }
        }
    }

    /** An idle GPU may slow its link, and that of its own bridge, but it does not give up lanes. */
    private static Finding degraded(Device device, Hop hop, boolean behindTwins) {
        boolean narrow = hop.actual().width() < hop.width();
        boolean mayDoze = hop.lower().isGpu() || hop.lower().description().matches(".*(NVIDIA|AMD/ATI).*");
        boolean broken = device.isGpu()
                ? narrow || !mayDoze
                : behindTwins || (hop.bothEndsKnown() && hop.share() <= MAX_BROKEN_SHARE);
        String message = (hop.lower().equals(device)
                        ? ""
                        : "the switch at " + hop.lower().address() + " above ")
                + (device.isGpu() ? "the GPU at " : "the NIC at ") + device.address() + " has a link of "
                + describe(hop.actual().speed(), hop.actual().width()) + ", but can do "
                + describe(hop.speed(), hop.width());
        return (broken ? Finding.fail("pcie-downgraded", message) : Finding.warning("pcie-slow", message))
                .shownBy(hop.actual().line());
    }

    /** The kernel's counts since the boot. */
    private List<Finding> errors(Device part) {
        List<Finding> findings = new ArrayList<>();
        part.value("Fatal")
                .ifPresent(count -> findings.add(
                        Finding.fail("pcie-fatal", part.address() + " has had " + count + " fatal PCIe errors")));
        part.value("NonFatal")
                .map(Doubles::tryParse)
                .filter(count -> count > MAX_NON_FATAL_ERRORS)
                .ifPresent(count -> findings.add(Finding.fail(
                                "pcie-non-fatal",
                                part.address() + " has had " + Numbers.format(count) + " uncorrected PCIe errors")
                        .withValue(count, MAX_NON_FATAL_ERRORS)));
        return judged.add("errors of " + part.address()) ? findings : List.of();
    }

    private double narrowest(Device device) {
        return hops(device).stream()
                .mapToDouble(hop -> hop.actual().speed() * hop.actual().width())
                .min()
                .orElse(0);
    }

    /** Links and the insides of switches take turns. */
    private List<Hop> hops(Device device) {
        List<Hop> hops = new ArrayList<>();
        for (List<Device> ends : Lists.partition(above(device), 2)) {
            Device lower = ends.get(0);
            List<Link> abilities = ends.stream()
                    .flatMap(end -> end.link("LnkCap").stream())
                    .filter(link -> link.width() > 0)
                    .toList();
            lower.link("LnkSta")
                    .filter(link -> link.width() > 0 && !abilities.isEmpty())
                    .ifPresent(link -> hops.add(new Hop(
                            lower,
                            link,
                            Collections.min(Lists.transform(abilities, Link::speed)),
                            Collections.min(Lists.transform(abilities, Link::width)),
                            abilities.size() == 2)));
        }
        return hops;
    }

    /** The device and the bridges above it, nearest first. */
    private List<Device> above(Device device) {
        Set<Device> path = new LinkedHashSet<>();
        Device next = device;
        while (next != null && path.add(next)) {
            next = bridgeByBus.get(next.slot().replaceFirst(":..$", ""));
        }
        return List.copyOf(path);
    }

    private static String describe(double speed, int width) {
        return Numbers.format(speed, SPEED.unit()) + " x" + width;
    }
}
