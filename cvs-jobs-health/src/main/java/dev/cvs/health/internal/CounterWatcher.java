package dev.cvs.health.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.cvs.RunClock;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.Probe;
import dev.cvs.job.Watcher;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A watcher that reads counters before and after, and reports what changed, by node, device and counter. */
public abstract class CounterWatcher implements Watcher {
    /** The time limit of a watcher's probes. */
    public static final Duration LIMIT = Duration.ofSeconds(25);

    /** A counter's value, which may take all of 64 bits. */
    public record Count(BigInteger value, LogLine line) {}

    /**
     * One look at one node.
     *
     * @param devices the counters of each device
     * @param findings what kept the look from being whole
     * @param lack what to say if there is neither a device nor a finding
     */
    public record Look(Map<String, Map<String, Count>> devices, List<Finding> findings, String lack) {}

    /** What to run. */
    protected abstract List<Probe> probes();

    /** What the probes showed. */
    protected abstract Look read(ProbeRound.Answer answer);

    /** What it means that a counter rose by this much: {@code PASS} for a warning, and nothing if it is of no interest. */
    protected abstract Optional<Verdict> verdictOn(String counter, BigInteger rise);

    @Override
    public final Snapshot snapshot(Orchestrator hosts) {
        List<Finding> findings = new ArrayList<>();
        Map<String, Look> before = new LinkedHashMap<>();
        look(hosts).forEach((node, look) -> {
            // What was wrong already is not this job's doing, but it leaves nothing to compare with.
            List<String> reasons = look.findings().isEmpty() && look.devices().isEmpty()
                    ? List.of(look.lack())
                    : Lists.transform(look.findings(), Finding::message);
            reasons.forEach(
                    reason -> findings.add(on(node, Finding.error("not-watched", "before the job: " + reason))));
            if (reasons.isEmpty()) {
                before.put(node, look);
            }
        });
        return () -> {
            List<Finding> all = new ArrayList<>(findings);
            if (!before.isEmpty()) {
                look(hosts.on(List.copyOf(before.keySet())))
                        .forEach((node, after) -> changes(requireNonNull(before.get(node)), after)
                                .forEach(finding -> all.add(on(node, finding))));
            }
            return all;
        };
    }

    private Map<String, Look> look(Orchestrator hosts) {
        Map<String, Look> looks = new LinkedHashMap<>();
        ProbeRound.of(probes(), LIMIT).run(hosts, RunClock.system(), false).forEach(answer -> {
            try {
                looks.put(
                        answer.node(),
                        answer.trouble().map(CounterWatcher::failed).orElseGet(() -> read(answer)));
            } catch (Unreadable e) {
                looks.put(answer.node(), failed(e.finding()));
            }
        });
        return looks;
    }

    private static Look failed(Finding why) {
        return new Look(Map.of(), List.of(why), "");
    }

    private List<Finding> changes(Look before, Look after) {
        List<Finding> findings = new ArrayList<>(after.findings());
        before.devices().forEach((device, old) -> {
            Map<String, Count> now = after.devices().get(device);
            Map<String, String> label = Map.of(Measurement.DEVICE, device);
            if (now != null) {
                changes(device, old, now, after.findings().isEmpty())
                        .forEach(finding -> findings.add(finding.labelled(label)));
            } else if (after.findings().isEmpty()) {
                findings.add(Finding.fail("device-vanished", device + " vanished during the job")
                        .labelled(label));
            }
        });
        return findings;
    }

    private List<Finding> changes(String device, Map<String, Count> old, Map<String, Count> now, boolean whole) {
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
            if (rise.signum() < 0 && !reset) {
                reset = true;
                finding = Optional.of(
                        Finding.error("counter-reset", device + " was reset, so errors may be hidden: " + change));
            } else if (rise.signum() > 0) {
                finding = verdictOn(name, rise)
                        .map(verdict -> verdict == Verdict.PASS
                                ? Finding.warning("counter", device + ": " + change)
                                : Finding.fail("counter", device + ": " + change));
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

    private Finding on(String node, Finding finding) {
        return finding.on(node).labelled(Map.of("watcher", name()));
    }
}
