package dev.cvs.health.internal.kernel;

import static java.util.Objects.requireNonNull;

import dev.cvs.RunClock;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.KernelLogConfig;
import dev.cvs.health.internal.CounterWatcher;
import dev.cvs.health.internal.ProbeRound;
import dev.cvs.health.internal.Unreadable;
import dev.cvs.job.Watcher;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reports the kernel messages that are new. Each node's own log says where it stood, so no two clocks are compared. */
public final class KernelLogWatcher implements Watcher {
    @Override
    public String name() {
        return "kernel-log";
    }

    @Override
    public String description() {
        return "Faults in the kernel messages that were written during the job.";
    }

    @Override
    public Snapshot snapshot(Orchestrator hosts) {
        List<Finding> early = new ArrayList<>();
        Map<String, KernelLog> before = look(hosts, "before the job: ", early);
        return () -> {
            List<Finding> findings = new ArrayList<>(early);
            if (!before.isEmpty()) {
                look(hosts.on(List.copyOf(before.keySet())), "after the job: ", findings)
                        .forEach((node, after) -> changes(requireNonNull(before.get(node)), after)
                                .forEach(finding -> findings.add(finding.on(node))));
            }
            return findings.stream()
                    .map(finding -> finding.labelled(Map.of("watcher", name())))
                    .toList();
        };
    }

    private static Map<String, KernelLog> look(Orchestrator hosts, String when, List<Finding> findings) {
        Map<String, KernelLog> logs = new LinkedHashMap<>();
        ProbeRound.of(List.of(KernelLog.PROBE), CounterWatcher.LIMIT)
                .run(hosts, RunClock.system(), false)
                .forEach(answer -> {
                    try {
                        if (answer.trouble().isPresent()) {
                            findings.add(answer.trouble().get());
                        } else if (answer.readings().get(0).succeeded()) {
                            logs.put(
                                    answer.node(),
                                    KernelLog.of(answer.readings().get(0).lines()));
                        } else {
                            findings.add(Finding.error(
                                            "not-watched",
                                            when + answer.readings().get(0).explain())
                                    .on(answer.node()));
                        }
                    } catch (Unreadable e) {
                        findings.add(e.finding().on(answer.node()));
                    }
                });
        return logs;
    }

    private static List<Finding> changes(KernelLog before, KernelLog after) {
        if (!after.boot().equals(before.boot())) {
            return List.of(Finding.fail("rebooted", "the node rebooted during the job"));
        }
        List<Finding> findings = new ArrayList<>();
        if (after.oldest() > before.newest()) {
            findings.add(Finding.error(
                    "log-lost", "the kernel log overflowed or was cleared during the job, so messages are lost"));
        }
        KernelScan.of(
                        after.messages(),
                        message -> KernelScan.timeOf(message).orElse(Double.MAX_VALUE) > before.newest(),
                        true)
                .forEach(tally -> findings.add(tally.finding(KernelLogConfig.Severity.FAULT)));
        return findings;
    }
}
