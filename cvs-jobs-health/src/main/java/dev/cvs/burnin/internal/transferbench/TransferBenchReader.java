package dev.cvs.burnin.internal.transferbench;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.cvs.Numbers;
import dev.cvs.burnin.internal.GpuLinks;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads TransferBench's presets. The devices, however many, come from each table's header. */
public final class TransferBenchReader extends ToolReader {
    private static final String DEVICE = Measurement.DEVICE;
    private static final String UNIT = "GB/s";
    private static final Metric A2A_LINK = Metric.higher("a2a_link", UNIT, DEVICE, "peer");
    private static final Metric A2A_SEND = Metric.higher("a2a_send", UNIT, DEVICE);
    public static final Metric A2A_RECEIVE = Metric.higher("a2a_receive", UNIT, DEVICE);
    private static final Metric A2A_AVERAGE = Metric.higher("a2a_average", UNIT);
    private static final Metric A2A_AGGREGATE = Metric.higher("a2a_aggregate", UNIT, "timer");
    private static final Metric P2P_LINK = Metric.higher("p2p_link", UNIT, "direction", "path", DEVICE, "peer");
    public static final Metric P2P_AVERAGE = Metric.higher("p2p_average", UNIT, "direction", "path");
    public static final Metric SCALING = Metric.higher("scaling_best", UNIT, DEVICE, "peer");
    public static final Metric SCHMOO = Metric.higher("schmoo", UNIT, "operation", "cus");
    public static final ImmutableList<Metric> METRICS = ImmutableList.of(
            A2A_LINK,
            A2A_SEND,
            A2A_RECEIVE,
            A2A_AVERAGE,
            A2A_AGGREGATE,
            P2P_LINK,
            P2P_AVERAGE,
            SCALING,
            SCHMOO,
            TransferBenchHealth.PASSED);

    public static final ImmutableList<String> OPERATIONS =
            ImmutableList.of("local_read", "local_write", "local_copy", "remote_read", "remote_write", "remote_copy");
    private static final ImmutableList<String> PATHS = ImmutableList.of("cpu-cpu", "cpu-gpu", "gpu-cpu", "gpu-gpu");

    private static final Pattern BORDER = Pattern.compile("[|\\u2500-\\u257f]|,(?!\\d)");
    private static final Pattern NAME = Pattern.compile("\\b([CG]PU) ?0*(\\d+)\\b");
    private static final Pattern VERSION = Pattern.compile("^TransferBench v(\\S++)");
    private static final Pattern SETTING =
            Pattern.compile("^(P2P_MODE|SWEEP_MAX|NUM_GPU_DEVICES|A2A_DIRECT) ++= ++(\\d{1,9})");
    private static final Pattern TOTAL =
            Pattern.compile("^(Average|Aggregate) ++bandwidth \\(([CG]PU) Timed\\): *+(\\S++) GB/s");
    private static final Pattern AVERAGES = Pattern.compile("^Averages \\(During ++(Uni|Bi)Dir\\):(.*)");
    private static final Pattern SOURCE = Pattern.compile("bytes from (gpu\\d++) to other devices");
    private static final Pattern BEST = Pattern.compile("([^\\s(]++) ?\\( *+\\d++\\)");
    private static final Pattern TRANSFERS = Pattern.compile("pairs of GPUs.*\\((\\d{1,9}) Transfers");
    private static final Pattern TRANSFER = Pattern.compile("Transfer (\\d{1,9}):");

    private enum Table {
        NONE,
        A2A,
        UNIDIRECTIONAL,
        BIDIRECTIONAL,
        SCALING,
        SCHMOO
    }

    private final TransferBenchHealth health = new TransferBenchHealth(this);
    private final Map<String, String> settings = new HashMap<>(Map.of("P2P_MODE", "0", "SWEEP_MAX", "32"));
    private final Set<String> awaited = new LinkedHashSet<>();
    private GpuLinks links = new GpuLinks();
    private AllToAllLinks rates = new AllToAllLinks();
    private int transfers;
    private boolean stopped;

    /** Whether a2a has measured nothing so far. The newest versions then still print a table, with totals of 0. */
    private boolean idle;

    private Table table = Table.NONE;
    private List<String> devices = List.of();
    private String source = "gpu0";

    @Override
    protected void read(String raw, LogLine line) {
        if (TransferBenchErrors.isError(raw)) {
            error(raw, line);
            return;
        }
        TRANSFERS.matcher(raw).results().forEach(found -> announce(Integer.parseInt(found.group(1)), line));
        if (health.read(raw, line)) {
            return;
        }
        VERSION.matcher(raw).results().forEach(version -> fact("transferbench", version.group(1)));
        SETTING.matcher(raw).results().forEach(setting -> settings.put(setting.group(1), setting.group(2)));
        String plain = BORDER.matcher(raw).replaceAll(" ").strip();
        String text = NAME.matcher(plain).replaceAll(name -> Ascii.toLowerCase(name.group(1)) + name.group(2));
        SOURCE.matcher(text).results().forEach(found -> source = found.group(1));
        List<String> words = words(text);
        if (!words.isEmpty() && !heading(text, words) && !totals(text, line)) {
            row(words.get(0), words.subList(1, words.size()), line);
        }
    }

    private void error(String text, LogLine line) {
        Optional<Finding> fault = TransferBenchErrors.fault(text, line);
        Optional<Finding> setUp = TransferBenchErrors.setUp(text, "env", line);
        stopped |= fault.isPresent() || setUp.isPresent();
        if (fault.isPresent()) {
            Matcher transfer = TRANSFER.matcher(text);
            report(fault.get()
                    .labelled(
                            transfer.find()
                                    ? AllToAllLinks.ends(Integer.parseInt(transfer.group(1)), transfers, gpus())
                                    : Map.of()));
        } else {
            setUp.ifPresentOrElse(this::obstacle, () -> complain(line));
        }
    }

    private void announce(int count, LogLine line) {
        transfers = count;
        if (count == 0 && gpus() > 0) {
            nothingToDo(gpus(), line);
        }
    }

    /** Another preset may measure a single GPU. Several may have lost all their links, which p2p would not show. */
    private void nothingToDo(long gpus, LogLine line) {
        idle = true;
        Finding finding = gpus == 1
                ? Finding.warning("skipped", "a2a needs two GPUs")
                : Finding.error(
                        NOT_MEASURED,
                        "a2a found no direct link between the " + gpus
                                + " GPUs; if they are meant to have none, set A2A_DIRECT to 0 in env");
        obstacle(finding.shownBy(line));
    }

    private int gpus() {
        return Integer.parseInt(settings.getOrDefault("NUM_GPU_DEVICES", "0"));
    }

    private boolean heading(String text, List<String> words) {
        if (text.startsWith("Unidirectional copy peak")) {
            begin(Table.UNIDIRECTIONAL, "the unidirectional averages");
            if (Objects.equals(settings.get("P2P_MODE"), "0")) {
                awaited.add("the bidirectional averages");
            }
        } else if (text.startsWith("Bidirectional copy peak")) {
            begin(Table.BIDIRECTIONAL, "the bidirectional averages");
        } else if (text.contains("Local Read") && text.contains("Remote Copy")) {
            begin(Table.SCHMOO, "the last row of schmoo");
        } else if (text.startsWith("NumCUs")
                || (text.startsWith("SRC") && words.get(0).endsWith("DST"))) {
            devices = words.stream()
                    .filter(word -> word.matches("[cg]pu\\d+|NIC.*"))
                    .toList();
            // If the runtime finds no GPU, TransferBench goes on with the processors.
            if (devices.stream().noneMatch(device -> device.startsWith("gpu"))) {
                report(Finding.error(NOT_MEASURED, "TransferBench found no GPU"));
            }
            if (text.startsWith("NumCUs")) {
                begin(Table.SCALING, "the best figures of scaling");
            } else if (text.contains("STotal") || table == Table.NONE) {
                begin(Table.A2A, "the totals of a2a");
                idle = true;
            }
        } else {
            return false;
        }
        return true;
    }

    private void begin(Table next, String closing) {
        judgeLinks();
        transfers = 0;
        table = next;
        awaited.add(closing);
    }

    private void end(String closing) {
        table = Table.NONE;
        awaited.remove(closing);
    }

    private boolean totals(String text, LogLine line) {
        Matcher total = TOTAL.matcher(text);
        Matcher averages = AVERAGES.matcher(text);
        if (total.find()) {
            boolean average = total.group(1).equals("Average");
            if (!idle) {
                measureRate(
                        average ? A2A_AVERAGE : A2A_AGGREGATE,
                        number(total.group(3)),
                        average ? Map.of() : Map.of("timer", Ascii.toLowerCase(total.group(2))),
                        line);
            }
            begin(Table.NONE, "the totals of a2a");
            if (total.group(2).equals("CPU")) {
                end("the totals of a2a");
            }
        } else if (averages.find()) {
            String direction = Ascii.toLowerCase(averages.group(1)) + "directional";
            List<String> cells = words(averages.group(2));
            // A cut can fall inside the last number, which always has two decimals.
            if (cells.size() == PATHS.size() && cells.get(PATHS.size() - 1).matches("N/A|-?nan|.*\\.\\d\\d+")) {
                cells(
                        PATHS,
                        cells,
                        line,
                        (path, value) -> measureRate(
                                P2P_AVERAGE, value, ImmutableMap.of("direction", direction, "path", path), line));
                end("the " + direction + " averages");
            }
        } else {
            return false;
        }
        return true;
    }

    private void row(String head, List<String> cells, LogLine line) {
        boolean device = head.matches("[cg]pu\\d+");
        if (table == Table.A2A && device) {
            a2aRow(head, cells, line);
        } else if (table == Table.A2A && head.equals("RTotal") && idle) {
            nothingToDo(devices.stream().filter(name -> name.startsWith("gpu")).count(), line);
        } else if (table == Table.A2A && head.equals("RTotal")) {
            cells(devices, cells, line, (gpu, value) -> measureRate(A2A_RECEIVE, value, Map.of(DEVICE, gpu), line));
        } else if (device
                && !cells.isEmpty()
                && cells.get(0).equals(table == Table.UNIDIRECTIONAL ? "->" : "<->")
                && table != Table.NONE) {
            noteLinks(head, cells.subList(1, cells.size()), line);
            cells(devices, cells.subList(1, cells.size()), line, (peer, value) -> p2pLink(head, peer, value, line));
        } else if (table == Table.SCALING && head.equals("Best")) {
            List<String> best = BEST.matcher(String.join(" ", cells))
                    .results()
                    .map(found -> found.group(1))
                    .toList();
            cells(
                    devices,
                    best,
                    line,
                    (peer, value) -> measureRate(SCALING, value, ImmutableMap.of(DEVICE, source, "peer", peer), line));
            end("the best figures of scaling");
        } else if (table == Table.SCHMOO && head.matches("\\d+")) {
            cells(
                    OPERATIONS,
                    cells,
                    line,
                    (operation, value) ->
                            measureRate(SCHMOO, value, ImmutableMap.of("operation", operation, "cus", head), line));
            if (head.equals(settings.get("SWEEP_MAX"))
                    && String.join(" ", cells).matches(".*\\.\\d{3}")) {
                end("the last row of schmoo");
            }
        }
    }

    private void noteLinks(String from, List<String> cells, LogLine line) {
        for (int index = 0; index < devices.size() && cells.size() >= devices.size(); index++) {
            if (from.startsWith("gpu") && devices.get(index).startsWith("gpu")) {
                links.add(from, devices.get(index), !cells.get(index).equals("N/A"), line);
            }
        }
    }

    private void judgeLinks() {
        links.findings(gpu -> gpu).forEach(this::report);
        links = new GpuLinks();
        if (!Objects.equals(settings.get("A2A_DIRECT"), "0")) {
            rates.findings().forEach(this::report);
        }
        rates = new AllToAllLinks();
    }

    private void a2aRow(String gpu, List<String> cells, LogLine line) {
        noteLinks(gpu, cells, line);
        if (cells.size() >= devices.size()
                && cells.stream().limit(devices.size()).allMatch("N/A"::equals)) {
            return;
        }
        idle = false;
        cells(devices, cells, line, (peer, value) -> {
            measureRate(A2A_LINK, value, ImmutableMap.of(DEVICE, gpu, "peer", peer), line);
            rates.add(gpu, peer, value, line);
        });
        if (cells.size() > devices.size()) {
            measureRate(A2A_SEND, number(cells.get(devices.size())), Map.of(DEVICE, gpu), line);
        }
    }

    /** A copy within one device, or between processors, is no link of a GPU. */
    private void p2pLink(String from, String to, double value, LogLine line) {
        String path = from.substring(0, 3) + "-" + to.substring(0, 3);
        boolean fromGpu = from.startsWith("gpu");
        if (!from.equals(to) && path.contains("gpu")) {
            measureRate(
                    P2P_LINK,
                    value,
                    ImmutableMap.of(
                            "direction",
                            Ascii.toLowerCase(table.name()),
                            "path",
                            path,
                            DEVICE,
                            fromGpu ? from : to,
                            "peer",
                            fromGpu ? to : from),
                    line);
        }
    }

    private void cells(List<String> columns, List<String> cells, LogLine line, ObjDoubleConsumer<String> consumer) {
        if (cells.size() < columns.size()
                || !cells.stream()
                        .limit(columns.size())
                        .allMatch(cell ->
                                cell.equals("N/A") || Numbers.parse(cell).isPresent())) {
            report(Finding.error("unreadable", "a row does not fit its header: " + quote(line))
                    .shownBy(line));
            return;
        }
        for (int index = 0; index < columns.size(); index++) {
            if (!cells.get(index).equals("N/A") && !columns.get(index).startsWith("NIC")) {
                consumer.accept(columns.get(index), number(cells.get(index)));
            }
        }
    }

    @Override
    protected void conclude() {
        health.conclude(stopped);
        judgeLinks();
        if (!awaited.isEmpty() && !stopped) {
            incomplete("the output ends before " + awaited.iterator().next());
        }
    }
}
