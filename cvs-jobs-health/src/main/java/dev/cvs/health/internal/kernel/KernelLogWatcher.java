package dev.cvs.health.internal.kernel;

import dev.cvs.health.KernelLogConfig;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.ProbeRound;
import dev.cvs.health.internal.ProbeWatcher;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Reports the kernel messages that are new. Each node's own log says where it stood, so no two clocks are compared. */
public final class KernelLogWatcher extends ProbeWatcher<KernelLog> {
    @Override
    public String name() {
        return "kernel-log";
    }

    @Override
    public String description() {
        return "Faults in the kernel messages that were written during the job.";
    }

    @Override
    protected List<Probe> probes() {
        return List.of(KernelLog.PROBE);
    }

    @Override
    protected Look<KernelLog> read(ProbeRound.Answer answer) {
        ProbeReading reading = answer.of(KernelLog.PROBE.name());
        return reading.succeeded()
                ? new Look<>(Optional.of(KernelLog.of(reading.lines())), List.of(), List.of())
                : Look.failed(failureOf(reading));
    }

    @Override
    protected List<Finding> changes(KernelLog before, KernelLog after, boolean whole) {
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
                        OptionalDouble.empty(),
                        true)
                .forEach(tally -> findings.add(tally.finding(KernelLogConfig.Severity.FAULT)));
        return findings;
    }

    /** Another user's program may have caused it, and the job's own would have ended the job. */
    @Override
    protected boolean needsAsking(Finding finding) {
        return "fault".equals(finding.labels().get("severity"));
    }
}
