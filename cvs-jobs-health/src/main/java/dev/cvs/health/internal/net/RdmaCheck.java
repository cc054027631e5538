package dev.cvs.health.internal.net;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.cvs.Numbers;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.RdmaConfig;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.PciBus;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.jobs.internal.NodeDiscovery;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Looks at the RDMA ports, through sysfs. */
public final class RdmaCheck extends Described implements Check {
    private static final String NAME = "rdma";
    private static final Metric PORTS = Metric.neutral("rdma_ports", "");
    private static final Metric ACTIVE = Metric.higher("rdma_active_ports", "");
    private static final Metric RATE = Metric.higher("rdma_rate", "Gb/s", Measurement.DEVICE);

    public RdmaCheck() {
        super(
                NAME,
                "RDMA ports are present, active and at their rate, with the GID set.",
                List.of(PORTS, ACTIVE, RATE));
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        return List.of(
                Probe.of(
                                NAME,
                                NodeDiscovery.SYSFS
                                        + ProbeScripts.shell(
                                                "rdma.sh",
                                                String.valueOf(settings(config)
                                                        .gidIndex()
                                                        .orElse(0))))
                        .withSummary("the ports in /sys/class/infiniband"),
                PciBus.DEVICES);
    }

    @Override
    public void judge(Inspection node) {
        RdmaConfig config = settings(node.config());
        node.output(NAME).ifPresent(lines -> {
            List<RdmaPort> ports = PortFormats.read(lines);
            if (ports.isEmpty()
                    && config.devices().isEmpty()
                    && config.activePorts().isEmpty()) {
                none(node);
                // Even if the check is optional, a node that lacks what the others have is at fault.
                compareCount(node, ports);
            } else {
                judge(node, config, ports, new KeyValues(lines).all("gpu"), true);
            }
        });
    }

    /** Broadcom's adapters often serve without RDMA. The others have it whenever their drivers are loaded. */
    private static void none(Inspection node) {
        PciBus.read(node, PciBus.DEVICES).stream()
                .filter(device -> device.matters()
                        && !device.isGpu()
                        && !device.description().contains("Broadcom"))
                .filter(device -> !device.driver().startsWith("vfio"))
                .findFirst()
                .ifPresentOrElse(
                        nic -> node.report(Finding.error(
                                        "rdma-device",
                                        "there is no RDMA device, but the bus has an adapter at " + nic.address()
                                                + "; load its RDMA driver")
                                .shownBy(nic.line())),
                        () -> node.unavailable("there is no RDMA device"));
    }

    @Override
    public void judgeSaved(List<LogLine> lines, Inspection file) {
        PortFormats.panic(lines).ifPresent(file::report);
        List<RdmaPort> ports = PortFormats.read(lines);
        if (ports.isEmpty()) {
            throw new UnreadableOutputException(
                    "no port of ibstat, ibstatus, ibv_devinfo or rdma link is in the file", lines.get(0));
        }
        judge(file, settings(file.config()), ports, List.of(), false);
    }

    private static void judge(
            Inspection node, RdmaConfig config, List<RdmaPort> all, List<String> gpuPaths, boolean live) {
        List<RdmaPort> ports = all.stream()
                .filter(port ->
                        config.devices().isEmpty() || config.devices().stream().anyMatch(port::isNamedBy))
                .toList();
        List<RdmaPort> active = ports.stream().filter(RdmaPort::active).toList();
        node.measure(PORTS.measured(ports.size()));
        node.measure(ACTIVE.measured(active.size()));
        facts(node, ports);
        NicParts.of(all, gpuPaths).forEach(node::part);
        if (live && config.devices().isEmpty() && config.activePorts().isEmpty() && !active.isEmpty()) {
            likeTheOthers(node, ports);
        } else {
            presence(node, config, ports, active);
        }
        ports.forEach(port -> port.rate()
                .ifPresent(rate ->
                        node.measure(RATE.measured(rate).labelled(port.label()).shownBy(port.line()))));
        List<RdmaPort> good = rates(node, config, active);
        if (config.devices().isEmpty() && config.activePorts().isEmpty()) {
            if (config.rate().isEmpty()) {
                RdmaTwins.judgeRates(active, node);
            }
            RdmaTwins.judgeAddresses(active, node);
        }
        config.gidIndex().ifPresent(index -> good.forEach(port -> gid(node, port, index)));
        for (RdmaPort port : config.devices().isEmpty() ? nearest(good, gpuPaths) : good) {
            atLeast(node, port, "pcie_speed", "GT/s", config.pcieSpeed().orElse(0));
            atLeast(node, port, "pcie_width", "lanes", config.pcieWidth().orElse(0));
        }
    }

    private static void facts(Inspection node, List<RdmaPort> ports) {
        BiConsumer<String, Function<RdmaPort, Optional<Field>>> note = (name, field) -> ports.stream()
                .flatMap(port -> field.apply(port).map(Field::value).stream())
                .distinct()
                .sorted()
                .reduce((some, next) -> some + ", " + next)
                .ifPresent(values -> node.fact(name, values));
        note.accept("rdma-firmware", port -> port.adapter().child("firmware_version", "fw_ver"));
        note.accept("rdma-link-layer", port -> port.own().child("link_layer"));
        node.fact(
                "rdma-devices", ports.stream().map(RdmaPort::device).distinct().collect(joining(", ")));
    }

    private static void compareCount(Inspection node, List<RdmaPort> ports) {
        node.compareWithBest("rdma-ports", String.valueOf(ports.size()), PORTS.measured(ports.size()));
    }

    /** Many servers have ports without a cable. One that is down is at fault if it is up on other nodes. */
    private static void likeTheOthers(Inspection node, List<RdmaPort> ports) {
        compareCount(node, ports);
        for (RdmaPort port : ports) {
            node.compareWithBest(
                    "rdma-port " + port.name(),
                    port.active() ? "up" : "down",
                    ACTIVE.measured(port.active() ? 1 : 0)
                            .labelled(port.label())
                            .shownBy(port.line()));
        }
        RdmaTwins.judgeStates(ports, node);
    }

    private static void presence(Inspection node, RdmaConfig config, List<RdmaPort> ports, List<RdmaPort> active) {
        config.devices().stream()
                .filter(device -> ports.stream().noneMatch(port -> port.isNamedBy(device)))
                .forEach(device -> node.report(Finding.fail("rdma-device", device + " is missing")
                        .labelled(Map.of(Measurement.DEVICE, device))));
        int least = config.activePorts().orElse(ports.size());
        if (active.size() < least) {
            for (RdmaPort port : ports) {
                if (!port.active()) {
                    String physical = port.physical().isEmpty() ? "" : " (" + port.physical() + ")";
                    node.report(Finding.fail("rdma-port", port.name() + " is " + port.state() + physical)
                            .labelled(port.label())
                            .shownBy(port.line()));
                }
            }
        }
        if (ports.size() < least) {
            node.report(Finding.fail("rdma-ports", "there are " + ports.size() + " RDMA ports, not " + least)
                    .withValue(ports.size(), least));
        }
        if (config.devices().isEmpty() && config.activePorts().isEmpty()) {
            compareCount(node, ports);
        }
    }

    /** Returns the ports that count. With {@code active_ports}, slower ones may be there beside enough fast ones. */
    private static List<RdmaPort> rates(Inspection node, RdmaConfig config, List<RdmaPort> active) {
        if (config.rate().isEmpty()) {
            active.forEach(port -> port.rate()
                    .ifPresent(rate -> node.compareWithBest(
                            "rdma-rate " + port.name(),
                            Numbers.format(rate, RATE.unit()),
                            RATE.measured(rate).labelled(port.label()))));
            return active;
        }
        double least = config.rate().getAsDouble();
        List<RdmaPort> fast =
                active.stream().filter(port -> port.rate().orElse(0.0) >= least).toList();
        if (fast.size() < config.activePorts().orElse(active.size())) {
            for (RdmaPort port : active) {
                if (!fast.contains(port)) {
                    Finding finding = port.rate()
                            .map(rate -> Finding.fail(
                                            "rdma-rate",
                                            port.name() + " runs at " + Numbers.format(rate, RATE.unit()) + ", not "
                                                    + Numbers.format(least))
                                    .withValue(rate, least))
                            .orElseGet(() ->
                                    Finding.error("not-measured", "the rate of " + port.name() + " is not shown"));
                    node.report(finding.labelled(port.label())
                            .shownBy(port.own().child("rate").map(Field::line).orElse(port.line())));
                }
            }
        }
        return fast;
    }

    private static void gid(Inspection node, RdmaPort port, int index) {
        List<Field> table = port.own().children().stream()
                .filter(field -> field.key().matches("gid_\\d+"))
                .toList();
        Optional<Field> entry = table.stream()
                .filter(field -> field.key().equals("gid_" + index))
                .findFirst();
        if (table.isEmpty()) {
            node.report(Finding.error("not-measured", "the GIDs of " + port.name() + " are not shown")
                    .labelled(port.label()));
        } else if (entry.isEmpty() || entry.get().value().matches("(fe80)?[0:]*(,.*)?")) {
            node.report(Finding.fail("rdma-gid", "GID " + index + " of " + port.name() + " is not set")
                    .labelled(port.label())
                    .shownBy(entry.map(Field::line).orElse(port.line())));
        }
    }

    /** For each GPU, the NICs that share most of its way through the PCIe tree and, of those, the fastest. */
    static Collection<RdmaPort> nearest(List<RdmaPort> ports, List<String> gpuPaths) {
        if (gpuPaths.isEmpty() || ports.isEmpty()) {
            return ports;
        }
        Set<RdmaPort> nearest = new LinkedHashSet<>();
        for (String gpu : gpuPaths) {
            Comparator<RdmaPort> closeness = Comparator.<RdmaPort>comparingInt(port -> CharMatcher.is('/')
                            .countIn(Strings.commonPrefix(
                                    gpu,
                                    port.adapter()
                                            .child("pci_path")
                                            .map(Field::value)
                                            .orElse(""))))
                    .thenComparing(port -> port.rate().orElse(0.0));
            RdmaPort best = Collections.max(ports, closeness);
            ports.stream().filter(port -> closeness.compare(port, best) == 0).forEach(nearest::add);
        }
        return nearest;
    }

    private static void atLeast(Inspection node, RdmaPort port, String key, String unit, double least) {
        Optional<Field> field = port.adapter().child(key);
        Optional<Double> value = field.flatMap(Field::number);
        if (least > 0 && value.orElse(0.0) < least) {
            Finding finding = value.map(own -> Finding.fail(
                                    "rdma-pcie",
                                    port.device() + " has a PCIe link of " + Numbers.format(own, unit) + ", not "
                                            + Numbers.format(least))
                            .withValue(own, least))
                    .orElseGet(
                            () -> Finding.error("not-measured", "the PCIe link of " + port.device() + " is not shown"));
            node.report(finding.labelled(Map.of(Measurement.DEVICE, port.device()))
                    .shownBy(field.map(Field::line).orElse(null)));
        }
    }

    private static RdmaConfig settings(HealthConfig config) {
        return config.rdma().orElseGet(() -> RdmaConfig.builder().build());
    }
}
