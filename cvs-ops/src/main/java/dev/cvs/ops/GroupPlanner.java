package dev.cvs.ops;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.Numbers;
import dev.cvs.health.HealthConfig;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.jobs.internal.HardwareCatalogue;
import dev.cvs.result.Inventory.Part;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses the jobs for one group of nodes: from a single GPU, through the node, to the whole group. */
final class GroupPlanner {
    private static final String NO_TORCH = "install PyTorch on the nodes, or name its interpreter with --python";
    private static final String NO_LIMIT =
            "; describe the hardware with --hardware, or save the suite with --write and give the job a threshold";
    private static final Duration MOMENT = Duration.ofSeconds(5);

    /** Fewer values have no telling median. */
    private static final int MIN_TO_COMPARE = 3;

    /** The board that the published figures for collectives are of. */
    private static final int USUAL_BOARD = 8;

    private final NodeGroup group;
    private final SuiteDraft suite;
    private final Acceptance.Level level;
    private final HealthConfig access;
    private final boolean inCluster;
    private final boolean hasGpus;
    private final boolean hasTorch;
    private final Optional<Rails> rails;

    /** The jobs that a node must pass before it works with others, so that a bad one is named once and spoils nothing. */
    private final List<String> gates = new ArrayList<>();

    GroupPlanner(NodeGroup group, SuiteDraft suite, Acceptance.Level level, HealthConfig access, boolean inCluster) {
        this.group = group;
        this.suite = suite;
        this.level = level;
        this.access = access;
        this.inCluster = inCluster;
        hasGpus = group.mostGpus() > 0;
        hasTorch = group.anyHas("torch");
        rails = Rails.of(group);
    }

    void plan() {
        if (group.inventories().isEmpty()) {
            suite.addUntestable(group, "all", "the node did not answer when the inventory was taken");
            return;
        }
        health();
        compute();
        if (hasGpus && level != Acceptance.Level.QUICK) {
            burnIn();
        }
        if (group.gpus() > 1) {
            links();
        }
        if (inCluster && group.nodes().size() == 1) {
            suite.addUntestable(
                    group, "collectives", "no other node is built like this one; test it with a suite of your own");
        } else if (inCluster) {
            rails();
            collectives();
        }
        if (level != Acceptance.Level.QUICK) {
            training();
        }
    }

    /** These are three jobs so that, say, a kernel log which may not be read does not keep the GPUs from being tested. */
    private void health() {
        JobDraft system = checks(
                "system",
                "The kernel log, versions, PCIe paths, RDMA ports, host and BMC.",
                "kernel-log",
                "platform",
                "host");
        system.config.put("optional", List.of("rdma", "bmc"));
        JobDraft gpus = checks("gpus", "The state and the equipment of the GPUs.", "gpu");
        if (hasGpus) {
            HardwareDemands.addTo(gpus, group);
            gates.add(gpus.name());
            HardwareDemands.doubts(group, rails).forEach((job, doubt) -> suite.addUntestable(group, job, doubt));
        } else {
            gpus.say("No GPU was found, so the other jobs run on the CPUs.");
        }
        rails.ifPresent(found -> {
            JobDraft rates = checks(
                    "rail-rates",
                    "Each node should have " + found.count() + " rails of " + Numbers.format(found.rate(), "Gb/s")
                            + ".",
                    "rdma");
            rates.say(found.reason());
            rates.config.put(
                    "rdma",
                    ImmutableMap.of("devices", found.devices(), "active_ports", found.count(), "rate", found.rate()));
        });
    }

    private JobDraft checks(String name, String purpose, String... checks) {
        JobDraft job = suite.add(group, name, "health", purpose, MOMENT);
        job.config.put("checks", List.of(checks));
        if (access.sudo()) {
            job.config.put("sudo", true);
        }
        return job;
    }

    private void compute() {
        if (!hasTorch) {
            if (hasGpus && hasVendorTool()) {
                // At the higher levels, the burn-in covers the same.
                if (level == Acceptance.Level.QUICK) {
                    vendorTool("compute", 2, Duration.ofMinutes(3));
                }
            } else {
                suite.addUntestable(group, "compute", NO_TORCH);
            }
            return;
        }
        JobDraft job = gate(
                "compute",
                "health",
                "A matrix product, a copy in memory and a copy from the host, checked and timed on each device.",
                Duration.ofSeconds(25));
        job.config.put("checks", List.of("gpu-compute"));
        job.config.put("python", access.python());
        job.config.put(
                "gpu_compute",
                ImmutableMap.of("device", device(), "size", hasGpus ? 8192 : 256, "copies", true, "timeout", "10m"));
        if (!hasGpus) {
            return;
        }
        group.wholeGpu().ifPresent(entry -> {
            entry.matmul().ifPresent(rate -> job.atLeast("gpu_matmul", Limit.matmul(entry.name(), rate)));
            entry.memory().ifPresent(rate -> job.atLeast("gpu_memory_bandwidth", Limit.memory(entry.name(), rate)));
        });
        // A guest cannot see the narrower links that may lie above its GPU's own.
        PartDetails.best(group.parts(Part.GPU), PartDetails.PCIE_SPEED)
                .filter(speed -> speed > 0 && !group.isVirtual() && !group.isPartitioned())
                .ifPresent(speed -> HardwareDemands.lanes(group)
                        .ifPresent(lanes -> job.atLeast("gpu_host_bandwidth", Limit.hostLink(speed, lanes))));
        int devices = group.nodes().size() * group.gpus();
        compare(job, devices, ImmutableMap.of("gpu_matmul", 20, "gpu_memory_bandwidth", 20, "gpu_host_bandwidth", 45));
        if (devices < MIN_TO_COMPARE
                && group.wholeGpu().flatMap(HardwareCatalogue.Gpu::matmul).isEmpty()) {
            unjudged("compute");
        }
    }

    private static void compare(JobDraft job, int values, Map<String, Integer> percentByMetric) {
        if (values < MIN_TO_COMPARE) {
            job.say("There are too few to compare with each other.");
            return;
        }
        percentByMetric.forEach(job::compare);
        job.say("The results are held to their median.");
    }

    /** A rate that is held to nothing would pass whatever it is. */
    private void unjudged(String job) {
        suite.addUntestable(
                group, job + "-rate", "no limit is known for " + job + ", and there are too few to compare" + NO_LIMIT);
    }

    private boolean hasVendorTool() {
        return group.allHave(group.isNvidia() ? "dcgmi" : "rvs");
    }

    /** Without the vendor's tool, the training is the burn-in. */
    private void burnIn() {
        if (hasVendorTool()) {
            boolean full = level == Acceptance.Level.FULL;
            vendorTool("burn-in", full ? 4 : 3, Duration.ofMinutes(full ? 150 : 30));
        } else if (!hasTorch) {
            suite.addUntestable(
                    group,
                    "burn-in",
                    "install " + (group.isNvidia() ? "DCGM" : "the ROCm Validation Suite")
                            + " or PyTorch on the nodes");
        }
    }

    private void vendorTool(String name, int toolLevel, Duration estimate) {
        JobDraft job = gate(
                name,
                group.isNvidia() ? "dcgm" : "rvs",
                "Compute, memory and PCIe by the vendor's tool, which has its own targets for each model.",
                estimate);
        job.config.put("level", toolLevel);
        if (!group.isNvidia()) {
            job.config.put(
                    "modules",
                    toolLevel > 2 ? List.of("gst", "iet", "mem", "babel", "pebb") : List.of("gst", "babel", "pebb"));
        }
    }

    private void links() {
        boolean pairs =
                !group.isNvidia() && group.allHave("TransferBench") && (level != Acceptance.Level.QUICK || !hasTorch);
        if (pairs) {
            JobDraft job =
                    gate("link-pairs", "transferbench", "Each link between the GPUs of a node.", Duration.ofMinutes(2));
            job.config.put("presets", List.of("a2a"));
            wholeBoard()
                    .ifPresent(entry -> entry.allReduce()
                            .ifPresent(rate -> entry.links()
                                    .ifPresent(links ->
                                            job.atLeast("a2a_average", Limit.link(entry.name(), rate, links)))));
        }
        if (hasTorch) {
            JobDraft job = gate(
                    "links", "torch-collective", "An all-reduce among the GPUs of each node.", Duration.ofSeconds(20));
            torchCollective(job, "intranode");
            withinNode().ifPresent(limit -> job.atLeast("bus_bw", limit));
            // Where there is a limit, a few nodes that drop out must not leave the others too few for a median.
            if (withinNode().isEmpty() || group.nodes().size() >= 2 * MIN_TO_COMPARE) {
                compare(job, group.nodes().size(), Map.of("bus_bw", 15));
            }
            if (withinNode().isEmpty() && group.nodes().size() < MIN_TO_COMPARE) {
                unjudged("links");
            }
        } else if (!pairs) {
            suite.addUntestable(group, "links", NO_TORCH);
        }
    }

    private Optional<HardwareCatalogue.Gpu> wholeBoard() {
        return group.wholeGpu()
                .filter(entry -> !entry.perBoard().isEmpty()
                        && group.gpus() == Math.min(USUAL_BOARD, Collections.max(entry.perBoard())));
    }

    private Optional<Limit> withinNode() {
        return wholeBoard().flatMap(entry -> entry.allReduce().map(rate -> Limit.allReduce(entry.name(), rate)));
    }

    private void rails() {
        if (level == Acceptance.Level.QUICK) {
            return;
        }
        if (rails.isEmpty() || !group.anyHas("ib_write_bw")) {
            suite.addUntestable(
                    group,
                    "rails",
                    rails.isEmpty()
                            ? "no RDMA port is active; load the NICs' RDMA driver and bring their links up"
                            : "install perftest on the nodes");
            return;
        }
        JobDraft job = needing(suite.add(
                group, "rails", "perftest", "The bandwidth and the latency of each rail.", Duration.ofMinutes(3)));
        job.config.put("tests", List.of("ib_write_bw", "ib_send_lat"));
        if (rails.get().devices().isEmpty()) {
            job.say(
                    "The rails' names differ between the nodes, so all active ports are tested and compared with each other.");
        } else {
            job.config.put("devices", rails.get().devices());
            job.atLeast("bandwidth", Limit.rail(rails.get().rate()));
        }
    }

    private void collectives() {
        boolean benchmark = hasGpus && group.allHave("all_reduce_perf") && group.allHave("mpirun");
        if (!benchmark && !hasTorch) {
            suite.addUntestable(
                    group,
                    "collectives",
                    NO_TORCH + "; or install " + (group.isNvidia() ? "nccl-tests" : "rccl-tests") + " and Open MPI");
            return;
        }
        boolean unlimited = hasGpus && acrossNodes().isEmpty();
        if (group.nodes().size() >= MIN_TO_COMPARE && (level != Acceptance.Level.QUICK || unlimited)) {
            int rounds = level == Acceptance.Level.FULL ? 10 : 2;
            JobDraft pairs = allReduce(
                    "pairs",
                    "An all-reduce in pairs with changing partners, which names a node that slows it.",
                    benchmark,
                    rounds + 1);
            pairs.keys.put("locate", ImmutableMap.of("metric", benchmark ? "peak_bus_bw" : "bus_bw", "rounds", rounds));
            gates.add(pairs.name());
        }
        allReduce("collectives", "An all-reduce across all nodes.", benchmark, 1);
        if (unlimited && group.nodes().size() < MIN_TO_COMPARE) {
            unjudged("collectives");
        }
    }

    @CanIgnoreReturnValue
    private JobDraft allReduce(String name, String purpose, boolean benchmark, int runs) {
        JobDraft job = needing(suite.add(
                group, name, benchmark ? "rccl" : "torch-collective", purpose, Duration.ofSeconds(25L * runs)));
        if (benchmark) {
            job.config.put("min_size", payload());
            job.config.put("max_size", payload());
        } else {
            torchCollective(job, "full");
        }
        acrossNodes()
                .ifPresentOrElse(
                        limit -> job.atLeast(benchmark ? "peak_bus_bw" : "bus_bw", limit),
                        () -> job.say("Its rate has no limit, since it is not known what these nodes' links allow."));
        return job;
    }

    /** The data passes both the rails and the links within each node, so the lower limit counts. */
    private Optional<Limit> acrossNodes() {
        return rails.flatMap(found -> group.gpus() == 1 && group.wholeGpu().isPresent()
                ? Optional.of(Limit.acrossNodes(1, found.rate()))
                : withinNode()
                        .map(inside -> Collections.min(
                                List.of(Limit.acrossNodes(found.count(), found.rate()), inside),
                                Comparator.comparingDouble(Limit::value))));
    }

    private void torchCollective(JobDraft job, String topology) {
        job.config.putAll(ImmutableMap.of(
                "topology", topology, "device", device(), "size", payload(), "python", access.python()));
    }

    /** Large enough to fill the links, where the device is known to have room for it. */
    private String payload() {
        return group.wholeGpu()
                        .flatMap(HardwareCatalogue.Gpu::memoryGb)
                        .filter(size -> size >= 32)
                        .isPresent()
                ? "4GiB"
                : hasGpus ? "1GiB" : "16MiB";
    }

    private void training() {
        if (!hasTorch) {
            suite.addUntestable(group, "training", NO_TORCH);
            return;
        }
        boolean full = level == Acceptance.Level.FULL;
        Duration length = hasGpus
                ? Duration.ofMinutes((full ? 360 : 15) + (hasVendorTool() ? 0 : full ? 150 : 30))
                : Duration.ofMinutes(1);
        JobDraft job = needing(suite.add(
                group,
                "training",
                "torchrun",
                "Real training on all nodes, which names a device that is slow or computes wrongly.",
                length));
        long steps = hasGpus ? Math.max(30, Math.round((double) length.toSeconds() / stepSeconds())) : 30;
        job.config.putAll(
                ImmutableMap.of("device", device(), "steps", steps, "falling_loss", true, "python", access.python()));
    }

    /** A step of the largest bundled model takes 63 TFLOP, at about 40% of the peak, and an all-reduce that moves 10 GB. */
    private double stepSeconds() {
        double peak = group.wholeGpu()
                .flatMap(HardwareCatalogue.Gpu::matmul)
                .map(HardwareCatalogue.Rate::peak)
                .orElse(150.0);
        double network =
                group.nodes().size() == 1 ? 100 : rails.map(Rails::bandwidth).orElse(1.0);
        return 63 / (0.4 * peak)
                + 10 / Math.min(network, withinNode().map(Limit::value).orElse(10.0));
    }

    private String device() {
        return hasGpus ? "gpu" : "cpu";
    }

    private JobDraft gate(String name, String type, String purpose, Duration estimate) {
        JobDraft job = needing(suite.add(group, name, type, purpose, estimate));
        gates.add(job.name());
        return job;
    }

    private JobDraft needing(JobDraft job) {
        if (!gates.isEmpty()) {
            job.keys.put("needs", List.of(Iterables.getLast(gates)));
        }
        return job;
    }
}
