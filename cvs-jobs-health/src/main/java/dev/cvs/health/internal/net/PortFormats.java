package dev.cvs.health.internal.net;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.IndentedFields;
import dev.cvs.health.internal.text.Json;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads ports from {@code ibstat}, {@code ibstatus}, {@code ibv_devinfo} and {@code rdma link}. */
final class PortFormats {
    private static final Pattern ADAPTER = Pattern.compile("\\s*CA '(.+)'\\s*");
    private static final Pattern STATUS = Pattern.compile("\\s*Infiniband device '(.+)' port (\\d+) status:\\s*");
    private static final Pattern LINK = Pattern.compile("\\s*(?:link |\\d+/\\d+: )([^\\s/]+)(?:/(\\d+))?:?(.*)");
    private static final ImmutableSet<String> STATES =
            ImmutableSet.of("ACTIVE", "DOWN", "INIT", "INITIALIZING", "ARMED", "ACTIVEDEFER", "NOP", "NOCHANGE");

    private PortFormats() {}

    /** A tool that ran twice into one file lists each port twice. It counts once, at its worst. */
    static List<RdmaPort> read(List<LogLine> lines) {
        Map<List<String>, RdmaPort> ports = new LinkedHashMap<>();
        Comparator<RdmaPort> worstFirst = Comparator.comparing(RdmaPort::active)
                .thenComparing(port -> port.rate().orElse(0.0));
        listed(lines)
                .forEach(port ->
                        ports.merge(List.of(port.device(), port.number()), port, BinaryOperator.minBy(worstFirst)));
        return List.copyOf(ports.values());
    }

    private static List<RdmaPort> listed(List<LogLine> lines) {
        if (Json.isIn(lines)) {
            return Json.read(lines).stream()
                    .map(link -> port(
                            link.child("ifname")
                                    .map(Field::value)
                                    .orElseThrow(() -> new UnreadableOutputException(
                                            "this is no output of rdma link", link.line())),
                            link.child("port").map(Field::value).orElse("1"),
                            link,
                            link))
                    .toList();
        }
        List<RdmaPort> ports = new ArrayList<>();
        for (Field top : IndentedFields.read(lines)) {
            Matcher adapter = ADAPTER.matcher(top.line().text());
            Matcher status = STATUS.matcher(top.line().text());
            Matcher link = LINK.matcher(top.line().text());
            if (adapter.matches() || top.key().equals("hca_id")) {
                ports.addAll(portsOf(top.key().equals("hca_id") ? top.value() : adapter.group(1), top));
            } else if (status.matches()) {
                ports.add(port(status.group(1), status.group(2), whole(top), top));
            } else if (link.matches()) {
                ports.add(link(link, top.line()));
            } else if (top.key().matches("l|li|lin|link|c|ca(_.*)?|h|hc|hca(_i)?")) {
                throw new UnreadableOutputException("the output is cut short", top.line());
            }
        }
        return ports;
    }

    /** ibstat gives up at the first device that does not answer. */
    static Optional<Finding> panic(List<LogLine> lines) {
        return lines.stream()
                .filter(line -> line.text().contains("ibpanic:"))
                .findFirst()
                .map(line -> Finding.fail(
                                "rdma-device",
                                "ibstat gave up: "
                                        + line.text()
                                                .replaceFirst(".*] (main: )?", "")
                                                .strip())
                        .shownBy(line));
    }

    private static List<RdmaPort> portsOf(String device, Field adapter) {
        List<RdmaPort> ports = adapter.all()
                .filter(field -> field.key().matches("port(_\\d+)?"))
                .map(field -> port(
                        device,
                        field.key().equals("port") ? field.value() : field.key().substring("port_".length()),
                        whole(field),
                        adapter))
                .toList();
        double declared = adapter.child("number_of_ports", "phys_port_cnt")
                .flatMap(Field::number)
                .orElse(1.0);
        if (ports.size() < declared) {
            throw new UnreadableOutputException("the output is cut short in " + device, adapter.line());
        }
        return ports;
    }

    /** Every tool ends a port with its link layer, or has that after the state. */
    private static Field whole(Field port) {
        if (port.children().stream()
                .noneMatch(field -> field.key().equals("link_layer")
                        && field.value().matches("InfiniBand|IB|Ethernet|Unknown|Unspecified"))) {
            throw new UnreadableOutputException("the output is cut short in a port", port.line());
        }
        return port;
    }

    private static RdmaPort link(Matcher link, LogLine line) {
        List<String> words =
                Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(link.group(3));
        List<Field> fields = new ArrayList<>();
        for (int i = 0; i + 1 < words.size(); i++) {
            fields.add(Field.of(words.get(i), words.get(i + 1), line));
        }
        Field own = new Field("link", "", line, fields);
        RdmaPort port = port(link.group(1), requireNonNullElse(link.group(2), "1"), own, own);
        if (own.child("physical_state").isEmpty()
                || (!port.physical().equals("LINKUP") && "LINKUP".startsWith(port.physical()))) {
            throw new UnreadableOutputException("the line is cut short", line);
        }
        return port;
    }

    private static RdmaPort port(String device, String number, Field own, Field adapter) {
        Field state = own.child("state")
                .filter(field -> STATES.contains(word(field)))
                .orElseThrow(
                        () -> new UnreadableOutputException("the state of " + device + " cannot be read", own.line()));
        Optional<Double> lanes = own.child("active_width").flatMap(Field::number);
        Optional<Double> rate = own.child("rate")
                .flatMap(Field::number)
                .or(() -> own.child("active_speed")
                        .flatMap(Field::number)
                        .flatMap(speed -> lanes.map(count -> count * speed)));
        String physical =
                own.child("physical_state", "phys_state").map(PortFormats::word).orElse("");
        return new RdmaPort(device, number, word(state), physical, rate, state.line(), own, adapter);
    }

    /** The same word for {@code Active}, {@code 4: ACTIVE} and {@code PORT_ACTIVE (4)}. */
    private static String word(Field state) {
        return Ascii.toUpperCase(state.value()).replaceAll("^PORT_|[^A-Z]", "");
    }
}
