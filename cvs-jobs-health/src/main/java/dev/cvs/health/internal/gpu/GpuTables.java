package dev.cvs.health.internal.gpu;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Table;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the tables that the tools print for people. */
final class GpuTables {
    private static final Pattern NVIDIA_NAME = Pattern.compile(
            "\\| +(\\d+) +(\\S.*?) +(?:On|Off|N/A|ERR!|TCC|WDDM) +\\| *(\\S+:\\S+) +\\S+ *\\| *(\\S+) *\\|");
    private static final Pattern NVIDIA_STATE =
            Pattern.compile("\\| *(\\S+) +(\\S+) +(\\S+) +(\\S+) */ *(\\S+) *\\| *(\\S+) */ *(\\S+) *\\|.*");
    private static final Pattern NVIDIA_PROCESS =
            Pattern.compile("\\| +(\\d+) +(?:\\S+ +\\S+ +)?(\\d+) +([CGM+]+) +(\\S.*?) +\\S+ *\\|");
    private static final Pattern ROCM_LINE = Pattern.compile("GPU\\[(\\d+)]\\s*: (.*?): (.*)");
    private static final Pattern ROCM_ROW =
            Pattern.compile("(\\d+) .*? (\\d+\\.\\d+)\\S{0,2}[cC] +(\\S+) .* (\\S+) +(\\S+) +\\S+");
    private static final Pattern ROCM_PARTITION = Pattern.compile("(?:NPS\\d|N/A), (N/A|\\w+)(?:, (\\d+))?");
    private static final Pattern ROCM_TABLE = Pattern.compile("GPU\\[(\\d+)]:\\s+(?:RAS|\\w+ PAGES) INFO");
    private static final Pattern ROCM_BLOCK = Pattern.compile("\\w+ +[A-Z ]+? +(\\d{1,18}) +(\\d{1,18})");
    private static final Pattern ROCM_PAGE =
            Pattern.compile("(0x\\p{XDigit}+) +0x\\p{XDigit}+ +(reserved|pending|unreservable)");
    private static final Pattern MONITOR_ROW = Pattern.compile(
            "(\\d+) +(?:\\d+ +)?(\\d+ W|N/A) +(?:\\d+ W +)?(\\d+ \\S{0,2}C|N/A) +(\\d+ \\S{0,2}C|N/A)\\b.*");

    private GpuTables() {}

    static List<Gpu> nvidiaSmi(List<LogLine> lines) {
        ListMultimap<String, Field> fields = LinkedListMultimap.create();
        List<Field> common = new ArrayList<>();
        String awaited = null;
        boolean inProcesses = false;
        boolean closed = false;
        for (LogLine line : lines) {
            String text = line.text().strip();
            Matcher name = NVIDIA_NAME.matcher(text);
            Matcher state = NVIDIA_STATE.matcher(text);
            Matcher process = NVIDIA_PROCESS.matcher(text);
            if (awaited != null && state.matches()) {
                fields.putAll(
                        awaited,
                        of(
                                state,
                                line,
                                1,
                                "fan",
                                "temperature_gpu",
                                "pstate",
                                "power_draw",
                                "power_limit",
                                "memory_used",
                                "memory_total"));
                awaited = null;
            } else if (awaited != null) {
                throw new UnreadableOutputException("the row of GPU " + awaited + " cannot be read", line);
            } else if (name.matches()) {
                awaited = name.group(1);
                fields.putAll(awaited, of(name, line, 2, "name", "bdf", "ecc_errors_uncorrected_volatile_total"));
            } else if (inProcesses && process.matches()) {
                fields.put(
                        process.group(1),
                        new Field("process_info", "", line, of(process, line, 2, "pid", "type", "name")));
            } else if (text.contains("NVIDIA-SMI")) {
                Pattern.compile("(\\w+ Version): (\\S+)")
                        .matcher(text)
                        .results()
                        .forEach(version -> common.add(Field.of(version.group(1), version.group(2), line)));
            }
            closed |= inProcesses && text.matches("\\+-+\\+");
            inProcesses |= text.startsWith("| Processes:");
        }
        return whole(closed, lines, fields, common);
    }

    static List<Gpu> rocmSmi(List<LogLine> lines) {
        ListMultimap<String, Field> fields = LinkedListMultimap.create();
        List<Field> common = new ArrayList<>();
        boolean junction = lines.stream().anyMatch(line -> line.text().contains("(Junction)"));
        boolean concise = false;
        for (LogLine line : lines) {
            String text = line.text().strip();
            Matcher pair = ROCM_LINE.matcher(text);
            Matcher row = ROCM_ROW.matcher(text);
            Matcher partition = ROCM_PARTITION.matcher(text);
            boolean partitioned = concise && partition.find();
            if (partitioned && partition.group(2) != null && !partition.group(2).equals("0")) {
                // It is a further part of the GPU above it.
                continue;
            }
            if (pair.matches()) {
                fields.put(pair.group(1), Field.of(pair.group(2), pair.group(3), line));
            } else if (concise && row.matches()) {
                fields.putAll(
                        row.group(1),
                        of(
                                row,
                                line,
                                2,
                                junction ? "hotspot" : "edge",
                                "power_draw",
                                "power_limit",
                                "gpu_memory_allocated_vram"));
            } else if (concise && text.matches("\\d+ .*")) {
                // Without the partition's number, a row that has no sensors may be a further part.
                boolean owes = partitioned
                        && (partition.group(2) != null || partition.group(1).equals("SPX"));
                fields.put(text.replaceFirst(" .*", ""), Field.of(owes ? "temperature_gpu" : "hotspot", "N/A", line));
            } else if (text.startsWith("Driver version:")) {
                common.add(Field.of("driver_version", text.replaceFirst(".*:", ""), line));
            }
            concise |= text.contains("Concise Info");
        }
        fields.putAll(rocmSmiErrors(lines));
        return whole(
                lines.stream().anyMatch(line -> line.text().contains("End of ROCm SMI Log")), lines, fields, common);
    }

    /** The tables of each GPU's blocks and bad pages, in amd-smi's terms. */
    private static ListMultimap<String, Field> rocmSmiErrors(List<LogLine> lines) {
        ListMultimap<String, Field> fields = LinkedListMultimap.create();
        Table<String, String, Gpu.Figure> sums = HashBasedTable.create();
        String gpu = "";
        for (LogLine line : lines) {
            String text = line.text().strip();
            Matcher title = ROCM_TABLE.matcher(text);
            Matcher block = ROCM_BLOCK.matcher(text);
            Matcher page = ROCM_PAGE.matcher(text);
            if (title.matches() || text.startsWith("=")) {
                gpu = title.matches() ? title.group(1) : "";
            } else if (!gpu.isEmpty() && block.matches()) {
                sums.row(gpu)
                        .merge(
                                "total_correctable_count",
                                new Gpu.Figure(Double.parseDouble(block.group(1)), line),
                                Gpu.Figure::plus);
                sums.row(gpu)
                        .merge(
                                "total_uncorrectable_count",
                                new Gpu.Figure(Double.parseDouble(block.group(2)), line),
                                Gpu.Figure::plus);
            } else if (!gpu.isEmpty() && page.matches()) {
                String kind = page.group(2).replace("unreservable", "un_res").replace("reserved", "retired");
                fields.put(gpu, new Field(kind, "", line, List.of(Field.of("page_address", page.group(1), line))));
            }
        }
        sums.rowMap()
                .forEach((index, own) -> own.forEach((key, sum) ->
                        fields.put(index, Field.of(key, String.valueOf((long) sum.value()), sum.line()))));
        return fields;
    }

    static boolean isMonitorHeading(String text) {
        return text.matches("\\s*GPU +(XCP +)?POWER .*");
    }

    /** One description for each row that has a sensor. Under another heading come the processes. */
    static List<Gpu> amdSmiMonitor(List<LogLine> lines) {
        List<Gpu> gpus = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        int width = 0;
        boolean inProcesses = false;
        for (LogLine line : lines) {
            String text = line.text().stripTrailing();
            Matcher row = MONITOR_ROW.matcher(text.strip());
            if (text.strip().startsWith("GPU ")) {
                inProcesses = !isMonitorHeading(text);
                width = text.length();
            } else if (!inProcesses && row.matches() && text.length() >= width) {
                Gpu gpu = new Gpu(row.group(1), line, of(row, line, 2, "power_draw", "hotspot", "mem"));
                if (seen.add(gpu.index) || gpu.temperature().isPresent()) {
                    gpus.add(gpu);
                }
            } else if (!inProcesses && text.matches(" *\\d.*")) {
                throw new UnreadableOutputException(
                        "a row is cut short, or has other columns than amd-smi monitor's usual ones", line);
            }
        }
        return gpus;
    }

    private static List<Field> of(Matcher row, LogLine line, int firstGroup, String... keys) {
        return IntStream.range(0, keys.length)
                .mapToObj(i -> Field.of(keys[i], row.group(firstGroup + i), line))
                .toList();
    }

    private static List<Gpu> whole(
            boolean closed, List<LogLine> lines, ListMultimap<String, Field> fields, List<Field> common) {
        if (!closed) {
            throw new UnreadableOutputException("the table is cut short", Iterables.getLast(lines));
        }
        return fields.keySet().stream()
                .map(index -> new Gpu(index, fields.get(index).get(0).line(), fields.get(index)).with(common))
                .toList();
    }
}
