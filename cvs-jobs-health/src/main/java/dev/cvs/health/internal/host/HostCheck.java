package dev.cvs.health.internal.host;

import com.google.common.collect.Iterables;
import dev.cvs.ByteSize;
import dev.cvs.Numbers;
import dev.cvs.Shell;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.HostConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.internal.shared.Durations;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Disks, mounts, the clock and limits. Each path has a probe of its own, since any may hang. */
public final class HostCheck extends Described implements Check {
    private static final double GIB = 1 << 30;
    private static final Metric DISK_FREE =
            Metric.higher("disk_free", "GiB", "path").asIncidental();
    private static final Metric SHM_FREE = Metric.higher("shm_free", "GiB").asIncidental();
    private static final Metric CLOCK_OFFSET = Metric.lower("clock_offset", "s").asIncidental();
    private static final Duration USUAL_OFFSET = Duration.ofSeconds(1);
    private static final String DENIED = "Permission denied";
    private static final String SHM = "/dev/shm";

    public HostCheck() {
        super(
                "host",
                "Free disk, mounts that answer, clock offset, memlock limit, /dev/shm, memory errors, NVMe and RAID.",
                List.of(DISK_FREE, SHM_FREE, CLOCK_OFFSET));
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        HostConfig host = settings(config);
        List<Probe> probes = new ArrayList<>();
        probes.add(Probe.of(
                        "limits", ProbeScripts.shell("limits.sh", host.tools().toArray(String[]::new)))
                .withSummary("ulimit -l; stat -f " + SHM
                        + (host.tools().isEmpty() ? "" : "; command -v " + Shell.join(host.tools()))));
        probes.add(Probe.of("clock", ProbeScripts.shell("clock.sh"))
                .withSummary("the time, and chronyc, ntpq or timedatectl"));
        List<String> paths = disks(host).keySet().stream().map(Shell::path).toList();
        for (int i = 0; i < paths.size(); i++) {
            probes.add(Probe.of("disk" + i, "exec stat -f -c $'blocks=%a\\nblock=%S' " + paths.get(i))
                    .withSummary("stat -f " + paths.get(i)));
        }
        for (int i = 0; i < host.mounts().size(); i++) {
            String point = host.mounts().get(i);
            probes.add(Probe.of("mount" + i, ProbeScripts.shell("mounts.sh", point))
                    .withSummary("stat -f " + Shell.quote(point) + ", and its entry in /proc/mounts"));
        }
        if (host.mounts().isEmpty()) {
            probes.add(
                    Probe.of("mount0", ProbeScripts.shell("mounts.sh")).withSummary("stat -f on each network mount"));
        }
        probes.add(HostParts.PROBE);
        return probes;
    }

    @Override
    public void judge(Inspection node) {
        HostConfig host = settings(node.config());
        int index = 0;
        for (Map.Entry<String, ByteSize> disk : disks(host).entrySet()) {
            disk(node, node.reading("disk" + index++), disk.getKey(), disk.getValue());
        }
        for (int i = 0; i < Math.max(1, host.mounts().size()); i++) {
            mounts(node, node.reading("mount" + i));
        }
        node.output(HostParts.PROBE.name()).ifPresent(lines -> HostParts.judge(lines, node));
        node.output("limits").map(KeyValues::new).ifPresent(limits -> limits(node, host, limits));
        node.output("clock").ifPresent(lines -> clock(node, host, node.reading("clock")));
    }

    private static void disk(Inspection node, ProbeReading reading, String path, ByteSize least) {
        if (reading.unavailable() || cause(reading).equals(DENIED)) {
            node.unavailable(reading.explain());
        } else if (!reading.succeeded()) {
            node.report(Finding.fail("disk", path + " cannot be used: " + cause(reading))
                    .shownBy(reading.lastWords().orElse(null)));
        } else {
            KeyValues answer = new KeyValues(reading.lines());
            double free = answer.required("blocks") * answer.required("block");
            node.measure(DISK_FREE.measured(free / GIB).labelled(Map.of("path", path)));
            space(node, "disk", path, free, least);
        }
    }

    private static void space(Inspection node, String code, String path, double free, ByteSize least) {
        if (free < least.bytes()) {
            node.report(
                    Finding.fail(code, path + " has " + Numbers.format(free / GIB, "GiB") + " free, less than " + least)
                            .withValue(free / GIB, (double) least.bytes() / GIB));
        }
    }

    private static void mounts(Inspection node, ProbeReading reading) {
        KeyValues answer = new KeyValues(reading.lines());
        answer.all("absent").forEach(path -> node.report(Finding.fail("mount", path + " is not mounted")));
        for (String why : answer.all("broken")) {
            if (why.endsWith(DENIED)) {
                node.unavailable(why);
            } else {
                node.report(Finding.fail("mount", "a mount is broken: " + why));
            }
        }
        if (reading.hung() && answer.line("asking") != null) {
            node.report(Finding.fail(
                    "mount", Iterables.getLast(answer.all("asking")) + " cannot be used: " + cause(reading)));
        } else {
            node.output(reading.probe());
        }
    }

    private static String cause(ProbeReading reading) {
        return reading.hung()
                ? "no answer within " + Durations.format(reading.limit())
                : reading.lastWords()
                        .map(line -> line.text().replaceFirst(".*: ", ""))
                        .orElseGet(reading::explain);
    }

    private static void limits(Inspection node, HostConfig host, KeyValues limits) {
        limits.all("lacking").forEach(tool -> node.unavailable(tool + " is not on the path"));
        if (limits.number("shm_blocks").isEmpty()) {
            node.report(Finding.fail("shm", SHM + " is missing or cannot be written"));
        } else {
            double free = limits.required("shm_blocks") * limits.required("shm_block");
            node.measure(SHM_FREE.measured(free / GIB));
            space(node, "shm", SHM, free, host.minShm());
        }
        boolean unlimited = limits.text("memlock").orElse("").equals("unlimited");
        long bytes = unlimited ? Long.MAX_VALUE : Math.round(limits.required("memlock") * 1024);
        String memlock = unlimited ? "unlimited" : new ByteSize(bytes).toString();
        node.fact("memlock", memlock);
        if (host.minMemlock().isPresent() && bytes < host.minMemlock().get().bytes()) {
            node.report(Finding.fail(
                            "memlock",
                            "memlock is " + memlock + ", less than "
                                    + host.minMemlock().get())
                    .withValue((double) bytes, (double) host.minMemlock().get().bytes())
                    .shownBy(limits.line("memlock")));
        } else if (host.minMemlock().isEmpty()) {
            // systemd may set it to an eighth of the memory, which differs by a few pages between equal nodes.
            String rounded = bytes < GIB || unlimited ? memlock : "1GiB or more";
            node.compareWithBest(
                    "memlock",
                    rounded,
                    Metric.higher("memlock", "").measured(unlimited ? 2 * GIB : Math.min((double) bytes, GIB)));
        }
    }

    /** The time daemon knows the offset. The runner knows only that the node's time must fall within the round. */
    private static void clock(Inspection node, HostConfig host, ProbeReading reading) {
        KeyValues clock = new KeyValues(reading.lines());
        double limit = host.maxClockOffset().orElse(USUAL_OFFSET).toMillis() / 1000.0;
        Optional<Double> offset = clock.number("offset").map(Math::abs);
        offset.ifPresent(seconds -> node.measure(CLOCK_OFFSET.measured(seconds)));
        double now = clock.required("now");
        double early = reading.asked().toEpochMilli() / 1000.0 - now;
        double late = now - reading.answered().toEpochMilli() / 1000.0;
        // The runner's times are cut to the millisecond.
        double surely = Math.max(early, late) - 0.001;
        if (offset.orElse(0.0) > limit) {
            node.report(Finding.fail(
                            "clock",
                            "the clock is off by " + Numbers.format(offset.orElseThrow(), "s") + ", more than "
                                    + Numbers.format(limit, "s"))
                    .withValue(offset.orElseThrow(), limit)
                    .shownBy(clock.line("offset")));
        } else if (surely > limit) {
            node.report(Finding.error(
                            "clock",
                            "the clock is at least " + Numbers.format(Math.floor(surely * 10) / 10, "s")
                                    + (late > 0 ? " ahead of" : " behind") + " the runner's; either may be wrong")
                    .shownBy(clock.line("now")));
        } else if (offset.isEmpty() && host.maxClockOffset().isPresent()) {
            // The runner is no witness: it may be this very machine.
            node.unavailable("no synchronised time daemon tells the clock's offset");
        }
    }

    private static Map<String, ByteSize> disks(HostConfig host) {
        return host.minFree().isEmpty() ? Map.of("/tmp", ByteSize.parse("100MiB")) : host.minFree();
    }

    private static HostConfig settings(HealthConfig config) {
        return config.host().orElseGet(() -> HostConfig.builder().build());
    }
}
