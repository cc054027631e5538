package dev.cvs.health.internal.net;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.CounterWatcher.Count;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.Json;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code ethtool -S} and {@code rdma statistic}. */
final class NicCounters {
    private static final Pattern PORT = Pattern.compile("\\s*link (\\S+)(.*)");
    private static final Pattern COUNTER = Pattern.compile("\\s*(\\S.*?):\\s+(-?\\d+)\\s*");

    /** The nodes send only the counters that can matter, and those of packets, which show a reset. */
    static final ImmutableList<Probe> PROBES = ImmutableList.of(
            Probe.of("rdma", ProbeScripts.shell("rdma-counters.sh"))
                    .withSummary("rdma statistic show, and the ports' counters in sysfs"),
            Probe.of("ethtool", ProbeScripts.shell("ethtool.sh", NicCounterMeaning.FILTER))
                    .withSummary("ethtool -S INTERFACE"));

    private static final String ABSENT = "absent=";

    private NicCounters() {}

    /** What should have counters and has none: an interface that the user has named, or the whole node. */
    static List<String> lacks(List<ProbeReading> readings, Set<String> devices) {
        List<String> absent = readings.stream()
                .flatMap(reading -> reading.lines().stream())
                .map(LogLine::text)
                .filter(text -> text.startsWith(ABSENT))
                .map(text -> "there is no interface " + text.substring(ABSENT.length()) + ", which CVS_NICS names")
                .toList();
        return absent.isEmpty() && devices.isEmpty()
                ? List.of("no network adapter has counters; name the interfaces in CVS_NICS")
                : absent;
    }

    /** The counters of each device. ethtool does not name its device; our probe does, in a line before. */
    static Map<String, Map<String, Count>> read(List<LogLine> lines) {
        Map<String, Map<String, Count>> devices = new LinkedHashMap<>();
        if (Json.isIn(lines)) {
            Json.read(lines).forEach(port -> readJson(port, devices));
            return devices;
        }
        String device = "nic";
        boolean inEthtool = false;
        boolean inRdma = false;
        for (LogLine line : lines) {
            String text = line.text().strip();
            Matcher port = PORT.matcher(text);
            Matcher counter = COUNTER.matcher(text);
            if (text.startsWith("device=")) {
                device = text.substring("device=".length());
            } else if (text.equals("NIC statistics:")) {
                inEthtool = true;
            } else if (inEthtool && counter.matches()) {
                add(devices, device, counter.group(1), counter.group(2), line);
            } else if (inEthtool && !text.isEmpty() && !text.startsWith(ABSENT)) {
                throw new UnreadableOutputException("a counter is cut short or has no number", line);
            } else if (port.matches() || inRdma) {
                inRdma = true;
                device = port.matches() ? port.group(1) : device;
                readPairs(port.matches() ? port.group(2) : text, line, device, devices);
            }
        }
        return devices;
    }

    private static void readJson(Field port, Map<String, Map<String, Count>> devices) {
        String device = port.child("ifname")
                        .orElseThrow(
                                () -> new UnreadableOutputException("this is no output of rdma statistic", port.line()))
                        .value()
                + "/" + port.child("port").map(Field::value).orElse("1");
        port.children().stream()
                .filter(field -> !field.key().matches("port|ifindex|netdev_index")
                        && field.value().matches("\\d+"))
                .forEach(field -> add(devices, device, field.key(), field.value(), field.line()));
    }

    private static void readPairs(String text, LogLine line, String device, Map<String, Map<String, Count>> devices) {
        List<String> words =
                Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(text);
        for (List<String> pair : Lists.partition(words, 2)) {
            if (pair.size() < 2 || !pair.get(1).matches("\\d+")) {
                throw new UnreadableOutputException("a counter is cut short or has no number", line);
            }
            add(devices, device, pair.get(0), pair.get(1), line);
        }
    }

    /** Some drivers repeat a name for each queue. */
    private static void add(
            Map<String, Map<String, Count>> devices, String device, String name, String value, LogLine line) {
        devices.computeIfAbsent(device, unused -> new LinkedHashMap<>())
                .merge(
                        name,
                        new Count(new BigInteger(value), line),
                        (first, next) -> new Count(first.value().add(next.value()), first.line()));
    }
}
