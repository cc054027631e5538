package dev.cvs.ops;

import com.google.common.base.Joiner;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.jobs.internal.HardwareCatalogue;
import dev.cvs.result.Inventory.Part;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** What the GPUs of a group must have, by the catalogue or else by what they say of themselves. */
final class HardwareDemands {
    /** A tool leaves out what is reserved, and data sheets do not say whether they count in powers of ten. */
    private static final int OF_MEMORY = 90;

    private static final int OF_POWER = 90;
    private static final double MIB_PER_GB = 1e9 / (1 << 20);

    private final NodeGroup group;
    private final JobDraft job;
    private final Map<String, Object> settings = new LinkedHashMap<>();

    private HardwareDemands(NodeGroup group, JobDraft job) {
        this.group = group;
        this.job = job;
    }

    static void addTo(JobDraft job, NodeGroup group) {
        HardwareDemands demands = new HardwareDemands(group, job);
        if (group.entry().isEmpty()) {
            job.say(
                    "'" + group.model()
                            + "' is not in the catalogue, so the GPUs are compared with each other and with what they say of themselves.");
        } else if (group.isPartitioned()) {
            job.say(
                    "The GPUs are partitioned, so the catalogue's rates do not apply, and they are compared with each other.");
        }
        demands.count();
        demands.hostLink();
        group.wholeGpu().ifPresent(demands::equipment);
        if (!demands.settings.isEmpty()) {
            job.config.put("gpu", demands.settings);
        }
    }

    /** What neither a demand nor a measured rate settles, by the name of a job that can only say so. */
    static Map<String, String> doubts(NodeGroup group, Optional<Rails> rails) {
        Map<String, String> doubts = new LinkedHashMap<>();
        int gpus = group.gpus();
        int railCount = rails.map(Rails::alike).orElse(0);
        if (group.isVirtual()
                && !group.isPartitioned()
                && railCount > gpus
                && group.boards().contains(railCount)) {
            doubts.put(
                    "gpu-count",
                    "the guest has " + railCount + " rails but only " + gpus
                            + " GPUs; if that is meant, say so with --hardware");
        }
        // The rate from the host stands in for the lanes, but its limit takes their speed.
        if (!group.isVirtual()
                && !group.isPartitioned()
                && lanes(group).isPresent()
                && !shown(group, PartDetails.PCIE_WIDTH)
                && !shown(group, PartDetails.PCIE_SPEED)) {
            doubts.put("gpu-lanes", "no GPU tells its PCIe link; update the vendor's tool, or use --sudo");
        }
        return doubts;
    }

    private void count() {
        int owed = group.gpus();
        job.atLeast(
                "gpu_count",
                new Limit(
                        owed,
                        group.entry()
                                .filter(entry -> !entry.perBoard().isEmpty())
                                .map(entry -> entry.name() + " comes on boards of "
                                        + Joiner.on(" or ").join(entry.perBoard()) + ", so each node should have "
                                        + owed + ".")
                                .orElse("The best node has " + owed + " GPUs.")));
        // A given count stands in for the look at the bus and at Slurm, which may know of yet more.
        if (owed > group.mostGpus()) {
            settings.put("count", owed);
        }
    }

    private void hostLink() {
        if (shown(PartDetails.PCIE_WIDTH)) {
            lanes(group).ifPresent(lanes -> {
                settings.put("pcie_width", lanes);
                job.say("Each GPU should have " + lanes + " PCIe lanes.");
            });
        }
        // A guest sees the link that its hypervisor makes up.
        if (shown(PartDetails.PCIE_SPEED) && !group.isVirtual()) {
            group.entry().flatMap(HardwareCatalogue.Gpu::pcieSpeed).ifPresent(speed -> {
                settings.put("pcie_speed", speed);
                job.say("They should run at " + Numbers.format(speed, "GT/s") + ".");
            });
        }
    }

    static Optional<Integer> lanes(NodeGroup group) {
        return group.entry()
                .flatMap(HardwareCatalogue.Gpu::pcieWidth)
                .or(() -> group.boards().isEmpty()
                        ? PartDetails.best(group.parts(Part.GPU), PartDetails.PCIE_MAX_WIDTH)
                                .map(Double::intValue)
                                .filter(lanes -> lanes > 0)
                        : Optional.empty());
    }

    private void equipment(HardwareCatalogue.Gpu entry) {
        entry.memoryGb()
                .filter(unused -> shown(PartDetails.MEMORY_MIB))
                .ifPresent(size -> job.atLeast(
                        "gpu_memory_total",
                        Limit.share(
                                "Its " + Numbers.format(size, "GB") + " are",
                                Math.rint(size * MIB_PER_GB),
                                "MiB",
                                OF_MEMORY)));
        entry.powerW()
                .filter(unused -> shown(PartDetails.POWER_LIMIT) && !group.isVirtual())
                .ifPresent(
                        watts -> job.atLeast("gpu_power_limit", Limit.share("It is built for", watts, "W", OF_POWER)));
        entry.links()
                .filter(unused -> shown(PartDetails.LINKS) && group.boards().contains(group.gpus()))
                .ifPresent(links ->
                        job.atLeast("gpu_links", new Limit(links, "It has " + links + " links to other GPUs.")));
    }

    /** What no GPU of the group tells cannot be demanded. The measured rates then stand in for it. */
    private boolean shown(String detail) {
        boolean shown = shown(group, detail);
        if (!shown) {
            job.say("No GPU tells its " + detail + ", so that is not demanded.");
        }
        return shown;
    }

    private static boolean shown(NodeGroup group, String detail) {
        return PartDetails.best(group.parts(Part.GPU), detail)
                .filter(value -> value > 0)
                .isPresent();
    }
}
