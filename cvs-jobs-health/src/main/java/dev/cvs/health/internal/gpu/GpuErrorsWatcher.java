package dev.cvs.health.internal.gpu;

import com.google.common.base.Ascii;
import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableSet;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.CounterWatcher;
import dev.cvs.health.internal.ProbeRound;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Compares each GPU's error counters. GPUs are told apart by address, since indices shift when one is lost. */
public final class GpuErrorsWatcher extends CounterWatcher {
    private static final String UNCORRECTED = "ecc_uncorrected";
    private static final String PENDING = "bad_pages_pending";
    private static final String LINKS_DOWN = "links_down";
    private static final ImmutableSet<String> FAULTS =
            ImmutableSet.of(UNCORRECTED, PENDING, LINKS_DOWN, "link_failures");

    @Override
    public String name() {
        return "gpu-errors";
    }

    @Override
    public String description() {
        return "New ECC errors, retired pages, PCIe replays, faults of NVLink or xGMI, and GPUs that vanish.";
    }

    @Override
    protected List<Probe> probes() {
        return GpuTools.PROBES;
    }

    @Override
    protected Look<Map<String, Map<String, Count>>> read(ProbeRound.Answer answer) {
        GpuTools tools = new GpuTools(answer::of);
        List<Finding> findings = new ArrayList<>(Collections2.filter(tools.findings, Finding::blocks));
        Map<String, Map<String, Count>> devices = new LinkedHashMap<>();
        for (Gpu gpu : tools.gpus) {
            if (gpu.uncorrectedErrors().isEmpty()) {
                findings.add(Finding.error(NOT_WATCHED, gpu.title() + " does not count ECC errors"));
            }
            devices.put("GPU " + gpu.address().orElse(gpu.index), countersOf(gpu));
        }
        return new Look<>(Optional.of(devices), findings, devices.isEmpty() ? List.of(tools.lack) : List.of());
    }

    private static Map<String, Count> countersOf(Gpu gpu) {
        Map<String, Count> counters = new LinkedHashMap<>();
        BiConsumer<String, Optional<Gpu.Figure>> put = (name, figure) -> figure.ifPresent(value ->
                counters.put(name, new Count(BigInteger.valueOf((long) value.value()), value.line())));
        put.accept(UNCORRECTED, gpu.uncorrectedErrors());
        put.accept("ecc_corrected", gpu.correctedErrors());
        put.accept("retired_pages", gpu.retiredPages());
        put.accept(PENDING, gpu.pendingPages());
        put.accept(LINKS_DOWN, GpuInterconnect.down(gpu));
        Stream.of(
                        GpuProperty.LINK_FAILURES,
                        GpuProperty.LINK_ERRORS,
                        GpuProperty.DEFERRED_ERRORS,
                        GpuProperty.PCIE_REPLAYS,
                        GpuProperty.PCIE_RECOVERIES,
                        GpuProperty.PCIE_NAKS_SENT,
                        GpuProperty.PCIE_NAKS_RECEIVED)
                .forEach(property -> put.accept(Ascii.toLowerCase(property.name()), gpu.figure(property)));
        return counters;
    }

    @Override
    protected Optional<Finding> judge(String counter, BigInteger rise, String figures) {
        return Optional.of(Finding.of(FAULTS.contains(counter) ? Verdict.FAIL : Verdict.PASS, "counter", figures));
    }
}
