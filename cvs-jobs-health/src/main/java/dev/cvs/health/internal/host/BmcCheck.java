package dev.cvs.health.internal.host;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Asks the BMC, through ipmitool, for its sensors and for what it has logged since the boot. */
public final class BmcCheck extends Described implements Check {
    private static final Metric SENSORS = Metric.neutral("bmc_sensors", "");
    private static final Metric FANS = Metric.neutral("bmc_fans", "");

    private static final Probe SENSOR_LIST = Probe.of("sensors", ProbeScripts.shell("bmc.sh", "sensors"))
            .withSummary("ipmitool sdr elist, with root or sudo");
    private static final Probe EVENT_LIST = Probe.of("events", ProbeScripts.shell("bmc.sh", "events"))
            .withSummary("ipmitool sel list last 200, with root or sudo");

    private static final Pattern SENSOR =
            Pattern.compile("(.*?) *\\| \\p{XDigit}{2}h \\| (ok|ns|[lu]?(?:nc|cr|nr)) *\\| *[\\d.]+ \\|(.*)");
    private static final Pattern EVENT =
            Pattern.compile(" *\\p{XDigit}+ \\|([^|]*\\|[^|]*)\\| ([^|]*?) *\\| ([^|]*?) *\\| (Asserted|Deasserted).*");

    /** ipmitool gives the year in two digits from 1.8.19 on. */
    private static final Pattern TIME = Pattern.compile("(\\d\\d)/(\\d\\d)/(?:20)?(\\d\\d)[ |]+(\\d\\d:\\d\\d:\\d\\d)");

    /** A row of {@code bmc-states.tsv}. */
    private record State(Pattern words, String kind, String action) {}

    private static final ImmutableList<State> STATES = ProbeScripts.table("bmc-states.tsv").stream()
            .map(row -> new State(Pattern.compile(row.get(0)), row.get(1), row.get(2)))
            .collect(toImmutableList());

    public BmcCheck() {
        super("bmc", "Fans, power supplies, temperatures and the event log, through ipmitool.", List.of(SENSORS, FANS));
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        return List.of(SENSOR_LIST, EVENT_LIST);
    }

    /** A BMC that is slow or refuses says nothing against its host. */
    @Override
    public void judge(Inspection node) {
        ProbeReading sensors = node.reading(SENSOR_LIST.name());
        ProbeReading events = node.reading(EVENT_LIST.name());
        // ipmitool exits with 1 if a single sensor does not answer, and the others still count.
        sensors(sensors.lines(), node);
        events(events.lines(), node);
        Stream.of(sensors, events)
                .filter(reading -> !reading.succeeded())
                .findFirst()
                .map(ProbeReading::explain)
                .or(() -> Optional.of("the BMC has no sensor with a reading")
                        .filter(why -> node.measured(SENSORS.name()).isEmpty()))
                .ifPresent(node::unavailable);
    }

    @Override
    public void judgeSaved(List<LogLine> lines, Inspection file) {
        List<LogLine> rows =
                lines.stream().filter(line -> line.text().contains("|")).toList();
        LogLine last = rows.isEmpty() ? lines.get(0) : rows.get(rows.size() - 1);
        // A vendor's own events have other cells, but no row has fewer than five.
        if (CharMatcher.is('|').countIn(last.text()) < 4
                || rows.stream()
                        .map(LogLine::text)
                        .noneMatch(SENSOR.asMatchPredicate().or(EVENT.asMatchPredicate()))) {
            throw new UnreadableOutputException("this is no whole output of ipmitool sdr elist or sel list", last);
        }
        sensors(rows, file);
        events(rows, file);
        file.confirm();
    }

    private static void sensors(List<LogLine> lines, Inspection node) {
        int readable = 0;
        int fans = 0;
        for (LogLine line : lines) {
            Matcher row = SENSOR.matcher(line.text());
            if (!row.matches() || row.group(2).equals("ns") || ignored(node, row.group(1))) {
                continue;
            }
            String name = row.group(1);
            String reading = row.group(3).strip();
            readable++;
            fans += reading.contains("RPM") ? 1 : 0;
            for (String words :
                    Iterables.concat(Splitter.on(", ").split(reading), List.of(limitPassed(row.group(2))))) {
                String said =
                        reading.contains(words) ? words : reading + ", past its " + Ascii.toLowerCase(words) + " limit";
                stateOf(words)
                        .ifPresent(state -> node.report(Finding.of(
                                        state.kind().equals("warning") ? Verdict.PASS : Verdict.FAIL,
                                        "bmc-sensor",
                                        "the sensor " + name + " reads " + said + "; action: " + state.action())
                                .labelled(Map.of(Measurement.DEVICE, name))
                                .shownBy(line)));
            }
        }
        if (readable > 0) {
            node.measure(SENSORS.measured(readable));
            node.measure(FANS.measured(fans));
            // A fan that is dead or missing may have no reading at all.
            node.compareWithBest("bmc-fans", String.valueOf(fans), FANS.measured(fans));
        }
    }

    private static String limitPassed(String status) {
        String side = status.startsWith("l") ? "Lower " : "Upper ";
        return status.endsWith("nc")
                ? side + "Non-critical"
                : status.endsWith("cr") ? side + "Critical" : status.endsWith("nr") ? side + "Non-recoverable" : "";
    }

    /** What a sensor would still show is left to it, and is a warning here. So is an event whose age a BMC with an unset clock cannot tell. */
    private static void events(List<LogLine> lines, Inspection node) {
        KeyValues clock = new KeyValues(lines);
        Optional<LocalDateTime> boot = clock.text("now")
                .flatMap(BmcCheck::timeOf)
                .map(now -> now.minusSeconds((long) clock.required("uptime")));
        boolean undated = boot.isEmpty() && clock.text("now").isPresent();
        Map<String, Finding> findings = new LinkedHashMap<>();
        for (LogLine line : lines) {
            Matcher row = EVENT.matcher(line.text());
            if (!row.matches() || !row.group(4).equals("Asserted") || ignored(node, row.group(2))) {
                continue;
            }
            String event = row.group(2) + ": " + row.group(3);
            if (boot.isEmpty()
                    || timeOf(row.group(1)).filter(boot.get()::isBefore).isPresent()) {
                stateOf(row.group(3))
                        .ifPresent(state -> findings.putIfAbsent(
                                event,
                                Finding.of(
                                                state.kind().equals("event") && !undated ? Verdict.FAIL : Verdict.PASS,
                                                "bmc-event",
                                                "the BMC logged " + event + "; action: " + state.action())
                                        .labelled(Map.of(Measurement.DEVICE, row.group(2)))
                                        .shownBy(line)));
            }
        }
        findings.values().forEach(node::report);
    }

    private static Optional<LocalDateTime> timeOf(String text) {
        return TIME.matcher(text)
                .results()
                .findFirst()
                .map(time -> LocalDateTime.parse(
                        "20" + time.group(3) + "-" + time.group(1) + "-" + time.group(2) + "T" + time.group(4)));
    }

    private static Optional<State> stateOf(String words) {
        return STATES.stream()
                .filter(state -> state.words().matcher(words).find())
                .findFirst();
    }

    private static boolean ignored(Inspection node, String sensor) {
        return node.config().bmc().filter(bmc -> bmc.ignore().contains(sensor)).isPresent();
    }
}
