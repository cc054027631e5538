package dev.cvs.burnin.internal.perftest;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import dev.cvs.ByteSize;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the tables of perftest's programs. The columns and their units come from each table's header. */
public final class PerftestReader extends ToolReader {
    /** With rdma_cm, perftest's server listens anew after the handshake, and its client may be quicker. It then tries again, or crashes. */
    static final String TOO_EARLY = "not-listening";

    private static final String[] LABELS = {"test", "size", "queue_pairs", Measurement.DEVICE};
    public static final Metric BANDWIDTH = Metric.higher("bandwidth", "Gb/s", LABELS);
    public static final Metric LATENCY = Metric.lower("latency", "us", LABELS);
    private static final Metric PEAK = Metric.higher("peak_bandwidth", "Gb/s", LABELS);
    private static final Metric RATE = Metric.higher("message_rate", "Mpps", LABELS);

    private static final ImmutableMap<String, Metric> BY_COLUMN = ImmutableMap.of(
            "BW average", BANDWIDTH,
            "BW peak", PEAK,
            "MsgRate", RATE,
            "t_avg", LATENCY,
            "t_min", Metric.lower("min_latency", "us", LABELS),
            "t_typical", Metric.lower("median_latency", "us", LABELS),
            "99% percentile", Metric.lower("p99_latency", "us", LABELS),
            "99.9% percentile", Metric.lower("p999_latency", "us", LABELS).asIncidental(),
            "t_max", Metric.lower("max_latency", "us", LABELS).asIncidental());
    public static final ImmutableList<Metric> METRICS = BY_COLUMN.values().asList();

    /** What perftest calls MB is 2^20 bytes. */
    private static final double GBITS_PER_MIB = 8.0 * (1 << 20) / 1e9;

    private static final ImmutableMap<String, Double> FACTORS =
            ImmutableMap.of("Gb/sec", 1.0, "MB/sec", GBITS_PER_MIB, "MiB/sec", GBITS_PER_MIB, "usec", 1.0, "Mpps", 1.0);

    private static final Pattern TITLE =
            Pattern.compile("(?i)(?:RDMA_)?(Write|Read|Send|Atomic)[\\w ]{0,60} (BW|Latency) Test");
    private static final Pattern COLUMN =
            Pattern.compile("(#bytes|#iterations|tps average)|([^\\s\\[][^\\[]{0,40})\\[([^]]{1,20})]");
    private static final Pattern DEVICE = Pattern.compile("\\bDevice\\s++: (\\S++)");
    private static final Pattern QUEUE_PAIRS = Pattern.compile("Number of qps\\s++: (\\d++)");
    private static final Pattern BROKEN_LINK = Pattern.compile(
            "(?i)completion with error|Failed status \\d|Failed to complete run_iter|Did not get Message for|result is below");
    private static final Pattern ERROR = Pattern.compile(
            "(?i)^(?:Couldn't|Unable to|Failed to|Error\\b|Did not detect)|IB device \\S+ not found|state is Down");

    private record Column(String name, String unit) {}

    private final boolean needsGpuBuffer;
    private final Map<String, String> labels = new LinkedHashMap<>();
    private List<Column> columns = List.of();
    private int rows;
    /** A server and its client may write into one file, so two tests can be under way. These have no header yet. */
    private int announced;
    /** And these have a header, but no closing rule. */
    private int tables;

    private boolean gpuBuffer;
    private boolean brokenLink;
    private @Nullable LogLine rejection;

    public PerftestReader(boolean needsGpuBuffer) {
        this.needsGpuBuffer = needsGpuBuffer;
    }

    @Override
    protected void read(String text, LogLine line) {
        Matcher title = TITLE.matcher(text);
        if (title.matches()) {
            begin(title);
        } else if (text.startsWith("#bytes")) {
            columns = COLUMN.matcher(text)
                    .results()
                    .map(column -> column.group(1) == null
                            ? new Column(column.group(2).strip(), column.group(3))
                            : new Column(column.group(1), ""))
                    .toList();
            rows = tables > 0 && announced > 0 ? rows : 0;
            tables = announced > 0 ? tables + 1 : Math.max(1, tables);
            announced = Math.max(0, announced - 1);
        } else if (text.startsWith("-----") && rows > 0) {
            tables = Math.max(0, tables - 1);
            columns = tables > 0 ? columns : List.of();
        } else if (!columns.isEmpty() && Character.isDigit(text.charAt(0))) {
            row(words(text), line);
        } else {
            remark(text, line);
        }
    }

    private void begin(Matcher title) {
        String test =
                "ib_" + Ascii.toLowerCase(title.group(1)) + (title.group(2).length() == 2 ? "_bw" : "_lat");
        boolean otherSide = announced == 1 && tables == 0 && rows == 0 && test.equals(name());
        if (!otherSide && (announced > 0 || (tables > 0 && rows == 0))) {
            incomplete(name() + " has no result");
        }
        labels.clear();
        labels.put("test", test);
        columns = List.of();
        rows = 0;
        tables = 0;
        announced = otherSide ? 2 : 1;
    }

    private void remark(String text, LogLine line) {
        DEVICE.matcher(text).results().forEach(found -> labels.put(Measurement.DEVICE, found.group(1)));
        QUEUE_PAIRS.matcher(text).results().forEach(found -> labels.put("queue_pairs", found.group(1)));
        rejection = text.contains("RDMA_CM_EVENT_REJECTED; error: 8.") ? line : rejection;
        gpuBuffer |= text.contains("GPU buffer");
        if (BROKEN_LINK.matcher(text).find() && !brokenLink) {
            brokenLink = true;
            report(Finding.fail("transfer-failed", quote(line)).labelled(labels).shownBy(line));
        } else if (ERROR.matcher(text).find()
                && !brokenLink
                && !(rejection != null && text.contains("RDMA CM event"))) {
            complain(line);
        }
    }

    private void row(List<String> words, LogLine line) {
        // --cpu_util adds a column, and a warning may follow on the same line.
        List<Double> values = words.size() < columns.size() ? List.of() : numbers(words.subList(0, columns.size()));
        Long bytes = Longs.tryParse(words.get(0));
        if (values.size() < 3 || bytes == null) {
            report(Finding.error("unreadable", "a row does not fit its header: " + quote(line))
                    .shownBy(line));
            return;
        }
        rows++;
        Map<String, String> own = new LinkedHashMap<>(labels);
        own.put("size", new ByteSize(bytes).toString());
        for (int index = 0; index < columns.size(); index++) {
            cell(columns.get(index), values.get(index), own, line);
        }
        if (values.get(1) == 0) {
            report(Finding.fail("no-throughput", "no message arrived")
                    .labelled(own)
                    .shownBy(line));
        }
    }

    private void cell(Column column, double value, Map<String, String> own, LogLine line) {
        Metric metric = BY_COLUMN.get(column.name());
        Double factor = FACTORS.get(column.unit());
        // A timed run has no peak, and prints 0 for it.
        if (metric == null || (metric.equals(PEAK) && value == 0)) {
            return;
        }
        if (factor == null) {
            report(Finding.error("unreadable", column.name() + " has the unknown unit " + column.unit())
                    .shownBy(line));
        } else if (metric.equals(RATE) || metric.equals(LATENCY)) {
            measureRate(metric, value * factor, own, line);
        } else {
            measure(metric, value * factor, own, line);
        }
    }

    @Override
    protected void conclude() {
        if (announced + tables > 0 && !brokenLink) {
            incomplete("the output ends in the middle of " + name());
        }
        if (needsGpuBuffer && !gpuBuffer && rows > 0) {
            report(Finding.error("no-gpu-memory", "perftest does not say that it allocated a GPU buffer"));
        }
    }

    @Override
    protected Optional<Finding> whyNoResult() {
        return Optional.ofNullable(rejection)
                .map(line -> Finding.error(
                                TOO_EARLY, "the server was not listening for the client's rdma_cm connection")
                        .shownBy(line));
    }

    private String name() {
        return labels.getOrDefault("test", "a test");
    }
}
