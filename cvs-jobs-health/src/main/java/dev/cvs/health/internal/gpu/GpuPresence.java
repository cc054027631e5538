package dev.cvs.health.internal.gpu;

import static java.util.stream.Collectors.toSet;

import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.PciBus;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.health.internal.text.PciListing.Device;
import dev.cvs.internal.shared.Gres;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Holds the GPUs that the vendor's tool lists to those on the bus and to those that Slurm has configured. */
final class GpuPresence {
    /** The code for GPUs that are there and were not looked at. */
    static final String HIDDEN = "gpu-hidden";

    static final Probe OWED = Probe.of("owed", ProbeScripts.shell("gpu-owed.sh"))
            .withSummary("under Slurm, scontrol show node and squeue; a look for the fabric manager");

    private GpuPresence() {}

    /** The GPUs on the bus that are the host's to compute on. AMD's display cards count only beside a twin that is listed. */
    static List<Device> onBus(Inspection node, Set<String> listed) {
        List<Device> gpus = PciBus.read(node, PciBus.DEVICES).stream()
                .filter(device -> device.isGpu() && !device.driver().matches("vfio.*|nouveau|gim"))
                .toList();
        Set<String> models = gpus.stream()
                .filter(gpu -> listed.contains(gpu.slot()))
                .map(Device::description)
                .collect(toSet());
        return gpus.stream()
                .filter(gpu ->
                        !gpu.description().matches("VGA.*Advanced Micro.*") || models.contains(gpu.description()))
                .toList();
    }

    /** Another job that Slurm runs on the node, and that may rightly hold its GPUs. */
    static Optional<String> otherJob(Inspection node) {
        return new KeyValues(node.reading(OWED.name()).lines()).text("job");
    }

    static void judge(GpuTools tools, Inspection node) {
        KeyValues owed = new KeyValues(node.output(OWED.name()).orElse(List.of()));
        if (owed.text("fabric-manager").isPresent()
                && tools.gpus.stream().noneMatch(gpu -> gpu.at("fabric_state").isPresent())) {
            node.report(Finding.fail("gpu-fabric", "the node has NVSwitches, but nv-fabricmanager is not running"));
        }
        boolean counted = !tools.gpus.isEmpty()
                && node.config().gpu().filter(gpu -> gpu.count().isPresent()).isPresent();
        if (counted || tools.findings.stream().anyMatch(Finding::blocks)) {
            return;
        }
        Set<String> listed =
                tools.gpus.stream().flatMap(gpu -> gpu.address().stream()).collect(toSet());
        List<Device> bus = onBus(node, listed);
        if (bus.size() > tools.gpus.size()) {
            bus.stream()
                    .filter(gpu -> !listed.contains(gpu.slot()))
                    .forEach(gpu -> node.report(unlisted(gpu, tools)
                            .labelled(Map.of(Measurement.DEVICE, gpu.address()))
                            .shownBy(gpu.line())));
        }
        if (!tools.gpus.isEmpty() || tools.foundNone) {
            slurm(owed, tools.gpus, bus.size(), node);
        }
    }

    /** A job that has part of a node is not shown the other GPUs, which says nothing against them. */
    private static Finding unlisted(Device gpu, GpuTools tools) {
        String message = "the GPU at " + gpu.address() + " is on the bus, but ";
        if (tools.gpus.isEmpty()) {
            return Finding.error(HIDDEN, message + tools.lack);
        }
        return gpu.lacksDriver()
                ? Finding.fail("gpu-lost", message + "no driver has taken it")
                : Finding.error(
                        HIDDEN,
                        message + "the vendor's tool does not list it; if it is hidden on purpose, set gpu.count");
    }

    /** Slurm counts each part of a divided GPU. */
    private static void slurm(KeyValues owed, List<Gpu> gpus, int onBus, Inspection node) {
        int configured = Gres.gpus(owed.text("gres").orElse(""));
        owed.text("slurm")
                .ifPresent(silent ->
                        node.report(ChosenChecks.skipped("the number of GPUs against Slurm's, since scontrol failed")));
        boolean divided = gpus.stream().anyMatch(gpu -> GpuModes.partition(gpu).isPresent());
        int present = Math.max(onBus, gpus.size());
        if (present < configured && !divided) {
            node.report(Finding.of(
                            onBus > 0 ? Verdict.FAIL : Verdict.ERROR,
                            "gpu-count",
                            "gpu-count is " + present + ", but Slurm has configured " + configured)
                    .withValue(present, configured)
                    .shownBy(owed.line("gres")));
        }
    }
}
