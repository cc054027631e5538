package dev.cvs.health.internal.net;

import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.CounterWatcher;
import dev.cvs.health.internal.ProbeRound;
import dev.cvs.result.Finding;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares the counters of RDMA ports and of their network interfaces. */
public final class NicCountersWatcher extends CounterWatcher {
    @Override
    public String name() {
        return "nic-counters";
    }

    @Override
    public String description() {
        return "RDMA and ethtool error counters that rise, and adapters that vanish or are reset.";
    }

    @Override
    protected List<Probe> probes() {
        return NicCounters.PROBES;
    }

    @Override
    protected Look<Map<String, Map<String, Count>>> read(ProbeRound.Answer answer) {
        Map<String, Map<String, Count>> devices = new LinkedHashMap<>();
        List<Finding> findings = new ArrayList<>();
        for (ProbeReading reading : answer.readings()) {
            if (reading.succeeded()) {
                devices.putAll(NicCounters.read(reading.lines()));
            } else {
                findings.add(failureOf(reading));
            }
        }
        return new Look<>(Optional.of(devices), findings, NicCounters.lacks(answer.readings(), devices.keySet()));
    }

    @Override
    protected Optional<Finding> judge(String counter, BigInteger rise, String figures) {
        return NicCounterMeaning.of(counter).flatMap(meaning -> meaning.judge(rise, figures));
    }

    @Override
    protected boolean onlyRises(String counter) {
        return NicCounterMeaning.of(counter).isPresent();
    }
}
