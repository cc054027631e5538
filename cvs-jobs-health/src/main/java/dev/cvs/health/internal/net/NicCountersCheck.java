package dev.cvs.health.internal.net;

import com.google.common.collect.Lists;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.CounterWatcher;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Measures the adapters' counters as they stand. Errors since the boot may be old, so they are warnings. */
public final class NicCountersCheck extends Described implements Check {
    private static final Metric COUNTERS = Metric.neutral("nic_counters", "", Measurement.DEVICE);
    private static final Metric ERRORS =
            Metric.lower("nic_errors", "", Measurement.DEVICE).asIncidental();
    private static final Metric COUNTER = Metric.neutral("nic_counter", "", Measurement.DEVICE, "counter");

    public NicCountersCheck() {
        super(
                "nic-counters",
                "Measures RDMA and ethtool counters since the boot, for thresholds.",
                List.of(COUNTERS, ERRORS, COUNTER));
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        return NicCounters.PROBES;
    }

    @Override
    public void judge(Inspection node) {
        Map<String, Map<String, CounterWatcher.Count>> devices = new LinkedHashMap<>();
        NicCounters.PROBES.forEach(
                probe -> node.output(probe.name()).map(NicCounters::read).ifPresent(devices::putAll));
        NicCounters.lacks(Lists.transform(NicCounters.PROBES, probe -> node.reading(probe.name())), devices.keySet())
                .forEach(node::unavailable);
        devices.forEach((device, counters) -> measure(node, device, counters));
    }

    @Override
    public void judgeSaved(List<LogLine> lines, Inspection file) {
        Map<String, Map<String, CounterWatcher.Count>> devices = NicCounters.read(lines);
        if (devices.isEmpty()) {
            throw new UnreadableOutputException(
                    "no counter of ethtool -S or rdma statistic is in the file", lines.get(0));
        }
        devices.forEach((device, counters) -> measure(file, device, counters));
    }

    private static void measure(Inspection node, String device, Map<String, CounterWatcher.Count> counters) {
        Map<String, String> label = Map.of(Measurement.DEVICE, device);
        double errors = 0;
        for (Map.Entry<String, CounterWatcher.Count> counter : counters.entrySet()) {
            CounterWatcher.Count count = counter.getValue();
            if (count.value().signum() == 0) {
                continue;
            }
            Measurement value = COUNTER.measured(count.value().doubleValue())
                    .labelled(label)
                    .labelled(Map.of("counter", counter.getKey()))
                    .shownBy(count.line());
            node.measure(value);
            Optional<NicCounterMeaning> error = NicCounterMeaning.of(counter.getKey())
                    .filter(known -> known.failAt().isPresent());
            if (error.isPresent()) {
                errors += value.value();
                node.report(Finding.warning(
                                "counter",
                                device + ": " + counter.getKey() + " is " + count.value() + ": "
                                        + error.get().meaning())
                        .about(value));
            }
        }
        node.measure(COUNTERS.measured(counters.size()).labelled(label));
        node.measure(ERRORS.measured(errors).labelled(label));
    }
}
