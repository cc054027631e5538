package dev.cvs.health.internal.kernel;

import com.google.common.collect.Lists;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.KernelLogConfig;
import dev.cvs.health.KernelLogConfig.Severity;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.shared.KernelStamps;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.OptionalDouble;
import java.util.regex.Pattern;

/** Looks for faults in the kernel log. */
public final class KernelLogCheck extends Described implements Check {
    private static final Metric LINES = Metric.neutral("kernel_log_lines", "");
    private static final Metric EVENTS =
            Metric.lower("kernel_events", "", "event", Measurement.DEVICE).asIncidental();
    /** Signs of the kernel in a line whose start was cut off or has been changed. */
    private static final Pattern KERNELS_OWN = Pattern.compile(
            "\\[ *\\d+\\.\\d{6}]|Linux version \\d|\\b\\w+ \\p{XDigit}{4}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d: ");

    public KernelLogCheck() {
        super(
                "kernel-log",
                "GPU faults and resets, Xid codes, PCIe errors, machine checks, OOM kills and link flaps.",
                List.of(LINES, EVENTS));
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        return List.of(KernelLog.PROBE);
    }

    /** A fault that an earlier job caused says nothing against the node. */
    @Override
    public void judge(Inspection node) {
        node.output(KernelLog.PROBE.name()).map(KernelLog::of).ifPresent(log -> {
            node.measure(LINES.measured(log.length()));
            log.reportGap(settings(node).since(), node);
            report(node, scan(node, log.messages(), log.uptime()), Severity.CRITICAL);
        });
    }

    @Override
    public void judgeSaved(List<LogLine> lines, Inspection file) {
        double end = Lists.reverse(lines).stream()
                .flatMap(line -> KernelScan.timeOf(line.text()).stream())
                .findFirst()
                .orElse(0.0);
        List<KernelScan.Tally> tallies = scan(file, lines, end);
        if (tallies.isEmpty()
                && lines.stream()
                        .noneMatch(line -> KernelStamps.marks(line.text())
                                || KERNELS_OWN.matcher(line.text()).find())) {
            throw new UnreadableOutputException("no line is a kernel message", lines.get(0));
        }
        file.measure(LINES.measured((double) lines.size()));
        report(file, tallies, Severity.FAULT);
    }

    private static List<KernelScan.Tally> scan(Inspection node, List<LogLine> lines, double now) {
        KernelLogConfig config = settings(node);
        double start =
                config.since().map(since -> now - since.toMillis() / 1000.0).orElse(0.0);
        List<com.google.re2j.Pattern> ignored =
                config.ignore().stream().map(com.google.re2j.Pattern::compile).toList();
        return KernelScan.of(
                lines,
                message -> KernelScan.timeOf(message).orElse(start) >= start
                        && ignored.stream()
                                .noneMatch(pattern -> pattern.matcher(message).find()),
                config.since().isPresent() ? OptionalDouble.empty() : OptionalDouble.of(now),
                false);
    }

    private static void report(Inspection node, List<KernelScan.Tally> tallies, Severity usual) {
        for (KernelScan.Tally tally : tallies) {
            node.measure(EVENTS.measured(tally.count()).labelled(tally.labels()).shownBy(tally.first()));
            node.report(tally.finding(settings(node).failOn().orElse(usual)));
        }
    }

    private static KernelLogConfig settings(Inspection node) {
        return node.config()
                .kernelLog()
                .orElseGet(() -> KernelLogConfig.builder().build());
    }
}
