package dev.cvs.health.internal.host;

import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges the host's memory, its NVMe drives and its software RAID. */
final class HostParts {
    static final Probe PROBE = Probe.of("parts", ProbeScripts.shell("parts.sh"))
            .withSummary("EDAC, NVMe and RAID in /sys; nvme smart-log, with root or sudo");

    private static final Pattern LINE = Pattern.compile("(\\w+)=(\\S+) (.+)");

    private HostParts() {}

    static void judge(List<LogLine> lines, Inspection node) {
        for (LogLine line : lines) {
            Matcher parts = LINE.matcher(line.text());
            if (parts.matches() && !parts.group(3).matches("0|0x0+|live")) {
                node.report(fault(parts.group(1), parts.group(2), parts.group(3))
                        .labelled(Map.of(Measurement.DEVICE, parts.group(2)))
                        .shownBy(line));
            }
        }
    }

    private static Finding fault(String kind, String device, String value) {
        return switch (kind) {
            case "memory" ->
                Finding.fail(
                        "memory-error",
                        "the memory controller " + device + " has had " + value + " uncorrected errors");
            case "raid" -> Finding.fail("raid", "the array " + device + " lacks " + value + " of its drives");
            case "smart" ->
                Finding.fail(
                        "nvme",
                        "the drive " + device + " raises the critical warning " + value + "; see nvme smart-log");
            default -> Finding.fail("nvme", "the drive " + device + " is " + value);
        };
    }
}
