package dev.cvs.health.internal;

import com.google.common.collect.Sets;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A watcher that sees the counters of each device, and reports what changed, by device and counter. */
public abstract class CounterWatcher extends ProbeWatcher<Map<String, Map<String, CounterWatcher.Count>>> {
    /** A counter's value, which may take all of 64 bits. */
    public record Count(BigInteger value, LogLine line) {}

    /** The finding about a counter that rose by this much, starting with the figures, unless that is of no interest. */
    protected abstract Optional<Finding> judge(String counter, BigInteger rise, String figures);

    /** Whether it can only rise. One that cannot is a gauge, which shows no reset. */
    protected boolean onlyRises(String counter) {
        return true;
    }

    @Override
    protected final List<Finding> changes(
            Map<String, Map<String, Count>> before, Map<String, Map<String, Count>> after, boolean whole) {
        List<Finding> findings = new ArrayList<>();
        before.forEach((device, old) -> {
            Map<String, Count> now = after.get(device);
            Map<String, String> label = Map.of(Measurement.DEVICE, device);
            if (now != null) {
                changesOn(device, old, now, whole).forEach(finding -> findings.add(finding.labelled(label)));
            } else if (whole) {
                findings.add(Finding.fail("device-vanished", device + " vanished during the job")
                        .labelled(label));
            }
        });
        return findings;
    }

    private List<Finding> changesOn(String device, Map<String, Count> old, Map<String, Count> now, boolean whole) {
        List<Finding> findings = new ArrayList<>();
        boolean reset = false;
        for (Map.Entry<String, Count> counter : now.entrySet()) {
            String name = counter.getKey();
            Count count = counter.getValue();
            BigInteger from = old.getOrDefault(name, new Count(BigInteger.ZERO, count.line()))
                    .value();
            BigInteger rise = count.value().subtract(from);
            String change = name + " went from " + from + " to " + count.value();
            Optional<Finding> finding = Optional.empty();
            if (rise.signum() < 0 && !reset && onlyRises(name)) {
                reset = true;
                finding = Optional.of(
                        Finding.error("counter-reset", device + " was reset, so errors may be hidden: " + change));
            } else if (rise.signum() > 0) {
                finding = judge(name, rise, device + ": " + change);
            }
            finding.ifPresent(found ->
                    findings.add(found.labelled(Map.of("counter", name)).shownBy(count.line())));
        }
        Set<String> gone = Sets.difference(old.keySet(), now.keySet());
        if (whole && !gone.isEmpty()) {
            findings.add(Finding.error(
                    "counter-vanished",
                    device + " no longer reports " + gone.iterator().next()));
        }
        return findings;
    }
}
