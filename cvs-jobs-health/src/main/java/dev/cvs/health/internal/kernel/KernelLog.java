package dev.cvs.health.internal.kernel;

import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.internal.shared.Durations;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What the kernel-log probe prints: a few facts about the whole log, and the messages that may matter. */
record KernelLog(String boot, double uptime, double length, double oldest, double newest, List<LogLine> messages) {
    static final Probe PROBE = Probe.of("kernel-log", ProbeScripts.shell("kernel-log.sh", KernelRules.FILTER))
            .withSummary("dmesg, and journalctl -k -b for what it lacks");

    private static final double BOOT_SECONDS = 60;
    private static final Duration MIN_REACH = Duration.ofHours(1);

    /** Says if the log has overflowed or was cleared within the time that should be looked at. A few minutes show nothing. */
    void reportGap(Optional<Duration> since, Inspection node) {
        double start = since.map(window -> uptime - (double) window.toSeconds()).orElse(0.0);
        if (oldest <= Math.max(start, BOOT_SECONDS)) {
            return;
        }
        Duration reach = Duration.ofSeconds((long) (uptime - oldest));
        String message = "the kernel log reaches back only " + Durations.format(reach) + "; older faults are not seen";
        if (reach.compareTo(MIN_REACH) < 0) {
            node.unavailable(message + "; let the user read the journal, or set kernel_log.since");
        } else {
            node.report(Finding.warning("log-lost", message));
        }
    }

    static KernelLog of(List<LogLine> output) {
        KeyValues facts = new KeyValues(
                output.stream().filter(line -> !line.text().startsWith("[")).toList());
        return new KernelLog(
                facts.text("boot").orElse(""),
                facts.required("uptime"),
                facts.required("lines"),
                facts.required("oldest"),
                facts.required("newest"),
                output.stream().filter(line -> line.text().startsWith("[")).toList());
    }
}
