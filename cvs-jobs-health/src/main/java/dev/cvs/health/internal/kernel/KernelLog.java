package dev.cvs.health.internal.kernel;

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
            .withSummary("dmesg, or else journalctl -k -b");

    private static final double BOOT_SECONDS = 60;

    /** A warning if the log has overflowed or was cleared within the time that should be looked at. */
    Optional<Finding> gapSince(Optional<Duration> since) {
        double start = since.map(window -> uptime - (double) window.toSeconds()).orElse(0.0);
        String reach = Durations.format(Duration.ofSeconds((long) (uptime - oldest)));
        return oldest > Math.max(start, BOOT_SECONDS)
                ? Optional.of(Finding.warning(
                        "log-lost", "the kernel log reaches back only " + reach + "; older faults are not seen"))
                : Optional.empty();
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
