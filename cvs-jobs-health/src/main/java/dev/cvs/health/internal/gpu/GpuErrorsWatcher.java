package dev.cvs.health.internal.gpu;

import com.google.common.base.Ascii;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.CounterWatcher;
import dev.cvs.health.internal.ProbeRound;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.math.BigInteger;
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

    @Override
    public String name() {
        return "gpu-errors";
    }

    @Override
    public String description() {
        return "New ECC errors, retired pages and PCIe replays, and GPUs that vanish.";
    }

    @Override
    protected List<Probe> probes() {
        return GpuTools.PROBES;
    }

    @Override
    protected Look read(ProbeRound.Answer answer) {
        GpuTools tools = new GpuTools(answer::of);
        Map<String, Map<String, Count>> devices = new LinkedHashMap<>();
        for (Gpu gpu : tools.gpus) {
            if (gpu.uncorrectedErrors().isEmpty()) {
                tools.findings.add(Finding.error("not-watched", gpu.title() + " does not count ECC errors"));
            }
            Map<String, Count> counters = new LinkedHashMap<>();
            BiConsumer<String, Optional<Gpu.Figure>> put = (name, figure) -> figure.ifPresent(value ->
                    counters.put(name, new Count(BigInteger.valueOf((long) value.value()), value.line())));
            put.accept(UNCORRECTED, gpu.uncorrectedErrors());
            put.accept("ecc_corrected", gpu.correctedErrors());
            put.accept("retired_pages", gpu.retiredPages());
            put.accept(PENDING, gpu.badPages("pending"));
            Stream.of(
                            GpuTrait.DEFERRED_ERRORS,
                            GpuTrait.PCIE_REPLAYS,
                            GpuTrait.PCIE_RECOVERIES,
                            GpuTrait.PCIE_NAKS_SENT,
                            GpuTrait.PCIE_NAKS_RECEIVED)
                    .forEach(trait -> put.accept(Ascii.toLowerCase(trait.name()), gpu.figure(trait)));
            devices.put("GPU " + gpu.address().orElse(gpu.index), counters);
        }
        return new Look(devices, tools.findings.stream().filter(Finding::blocks).toList(), tools.lack);
    }

    @Override
    protected Optional<Verdict> verdictOn(String counter, BigInteger rise) {
        return Optional.of(counter.equals(UNCORRECTED) || counter.equals(PENDING) ? Verdict.FAIL : Verdict.PASS);
    }
}
