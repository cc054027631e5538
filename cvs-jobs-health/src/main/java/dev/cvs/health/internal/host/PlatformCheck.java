package dev.cvs.health.internal.host;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.cvs.Numbers;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.PlatformConfig;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.PciBus;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.gpu.GpuFirmware;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.health.internal.text.PciListing;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Compares versions and settings. They come from files, so that a hung GPU tool does not cost this check too. */
public final class PlatformCheck extends Described implements Check {
    private static final String VERSIONS = "versions";
    private static final String PCI = "lspci";
    private static final String FIRMWARE = "amd-smi-firmware";
    private static final String NONE = "none";
    static final double KIB_PER_GIB = 1 << 20;
    private static final Metric MEMORY = Metric.higher("memory_total", "GiB");

    // One lost module in 32 is 3%.
    private static final Percent MEMORY_TOLERANCE = new Percent(1.5);

    public PlatformCheck() {
        super(
                "platform",
                "OS, kernel, driver, ROCm or CUDA, BIOS and firmware versions; PCIe links, IOMMU, ACS, NUMA balancing and memory.",
                Stream.concat(Stream.of(MEMORY, GpuFirmware.PARTS), PciJudge.METRICS.stream())
                        .toList());
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        PlatformConfig expected = settings(config);
        List<Probe> probes = new ArrayList<>();
        boolean lsmem = expected.onlineMemory().isPresent();
        probes.add(Probe.of(VERSIONS, ProbeScripts.shell("platform.sh", lsmem ? "lsmem" : ""))
                .withSummary("versions and settings in /etc, /proc and /sys" + (lsmem ? ", and lsmem" : "")));
        probes.add(Probe.of(PCI, ProbeScripts.shell("lspci.sh")).withSummary("lspci -D -vv, with root or sudo"));
        probes.add(PciBus.PATHS);
        if (!expected.firmware().isEmpty()) {
            probes.add(ProbeScripts.asRoot(FIRMWARE, "amd-smi", "firmware --json"));
        }
        return probes;
    }

    @Override
    public void judge(Inspection node) {
        PlatformConfig expected = settings(node.config());
        node.output(VERSIONS).map(KeyValues::new).ifPresent(seen -> {
            versions(node, expected, seen);
            settings(node, expected, seen);
            memory(node, expected, seen);
            PlatformParts.of(seen).forEach(node::part);
        });
        if (!expected.firmware().isEmpty()) {
            node.output(FIRMWARE).ifPresent(lines -> GpuFirmware.judge(lines, expected.firmware(), node));
        }
        pci(node, expected);
    }

    /** Links come from sysfs if it has them. Unless ACS is asked for, a listing that cannot be had is no reason to doubt the node. */
    private static void pci(Inspection node, PlatformConfig expected) {
        List<PciListing.Device> sysfs = PciBus.read(node, PciBus.PATHS);
        String unchecked = sysfs.isEmpty() ? "ACS and PCIe links are not checked: " : "ACS is not checked: ";
        ProbeReading pci = node.reading(PCI);
        Optional<PciListing> listing = Optional.empty();
        if (expected.acs().isPresent() || pci.hung()) {
            listing = node.output(PCI).map(PciListing::new);
        } else if (!pci.succeeded()) {
            node.report(Finding.warning("unavailable", unchecked + pci.explain()));
        } else if (!pci.lines().isEmpty()) {
            listing = Optional.of(new PciListing(pci.lines()));
            if (!listing.get().showsCapabilities()
                    && listing.get().devices.stream().anyMatch(PciListing.Device::matters)) {
                node.report(Finding.warning("unavailable", unchecked + "lspci shows them only to root"));
            }
        }
        listing.ifPresent(seen -> PciJudge.judge(seen, expected.acs(), node));
        PciPaths.judge(
                listing.filter(seen -> sysfs.isEmpty())
                        .map(seen -> seen.devices)
                        .orElse(sysfs),
                node);
    }

    @Override
    public void judgeSaved(List<LogLine> lines, Inspection file) {
        PlatformConfig expected = settings(file.config());
        PlatformConfig.Builder shown = PlatformConfig.builder();
        if (PciListing.isIn(lines)) {
            PciListing listing = new PciListing(lines);
            PciJudge.judge(listing, expected.acs(), file);
            PciPaths.judge(listing.devices, file);
            shown.acs(expected.acs());
        } else {
            GpuFirmware.judge(lines, expected.firmware(), file);
            shown.firmware(expected.firmware());
        }
        if (!shown.build().equals(expected)) {
            file.report(Finding.error("not-measured", "saved output can show only acs (lspci) or firmware (amd-smi)"));
        }
    }

    private static void versions(Inspection node, PlatformConfig expected, KeyValues seen) {
        ImmutableMap.of(
                        "os", expected.os(),
                        "kernel", expected.kernel(),
                        "driver", expected.driver(),
                        "rocm", expected.rocm(),
                        "cuda", expected.cuda(),
                        "bios", expected.bios(),
                        "vbios", expected.vbios(),
                        "nic-firmware", expected.nicFirmware())
                .forEach((name, version) -> expect(node, seen, name, version));
        if (expected.firmware().isEmpty()) {
            ListMultimap<String, String> parts =
                    MultimapBuilder.treeKeys().arrayListValues().build();
            seen.all("firmware")
                    .forEach(entry -> parts.put(entry.replaceFirst(" .*", ""), entry.replaceFirst(".* ", "")));
            parts.asMap()
                    .forEach((part, versions) ->
                            node.compare("firmware " + part, String.join(", ", new TreeSet<>(versions))));
        }
    }

    private static void settings(Inspection node, PlatformConfig expected, KeyValues seen) {
        expect(node, seen, "iommu", expected.iommu());
        expect(node, seen, "numa-balancing", expected.numaBalancing().map(on -> on ? "on" : "off"));
        List<String> words = Splitter.on(' ').splitToList(seen.text("cmdline").orElse(""));
        expected.bootOptions().stream()
                .filter(option -> !words.contains(option))
                .forEach(option -> node.report(Finding.fail("boot-option", "the kernel was not booted with " + option)
                        .shownBy(seen.line("cmdline"))));
    }

    private static void memory(Inspection node, PlatformConfig expected, KeyValues seen) {
        double kibibytes = seen.required("memory");
        Measurement total = MEMORY.measured(kibibytes / KIB_PER_GIB).shownBy(requireNonNull(seen.line("memory")));
        node.measure(total);
        if (expected.onlineMemory().isPresent()) {
            expect(node, seen, "online-memory", expected.onlineMemory());
        } else if (expected.minMemory().isEmpty()) {
            node.compareNear("memory", total, MEMORY_TOLERANCE);
        }
        expected.minMemory()
                .filter(least -> kibibytes * 1024 < least.bytes())
                .ifPresent(least -> node.report(Finding.fail(
                                "memory",
                                "memory is " + Numbers.format(total.value(), total.unit()) + ", less than " + least)
                        .withValue(total.value(), total.value() * (double) least.bytes() / (kibibytes * 1024))
                        .about(total)));
    }

    /** What is expected and cannot be found is an error, and what only this node lacks sets it apart. */
    private static void expect(Inspection node, KeyValues seen, String name, Optional<String> expected) {
        Set<String> values = new TreeSet<>(seen.all(name));
        if (!values.isEmpty()) {
            node.expect(name, String.join(", ", values), expected, seen.line(name));
        } else if (expected.isEmpty()) {
            node.compare(name, NONE);
        } else {
            node.unavailable(name + " should be " + expected.get() + ", but cannot be found");
        }
    }

    private static PlatformConfig settings(HealthConfig config) {
        return config.platform().orElseGet(() -> PlatformConfig.builder().build());
    }
}
