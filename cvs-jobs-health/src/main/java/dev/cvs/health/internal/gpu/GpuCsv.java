package dev.cvs.health.internal.gpu;

import com.google.common.collect.Lists;
import dev.cvs.health.internal.text.Csv;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads a table with a row for each GPU. Its author chose the columns, so a fault may hide in one that is not known. */
final class GpuCsv {
    private static final Pattern HEADING = Pattern.compile(
            "(?:.*[,;\\t])?[\\s\"]*(?:gpu|device|index|name|uuid|pci\\.bus_id|temperature\\.gpu|memory\\.used \\[MiB])\"?(?:[,;\\t].*)?");
    private static final Pattern AMD_COLUMN = Pattern.compile(
            "(gpu_)?bdf|market_name|card_series|device_name|pci_bus|edge|hotspot.*|temperature_sensor_.*|.*vram.*"
                    + "|total_(un)?correctable_count|socket_power");
    private static final Pattern ABOUT_HEALTH =
            Pattern.compile("(?:^|_)(?:temp|therm|ecc|err|uncorr|retire|remap|throttl|slowdown|pcie)");
    /** Those of nvidia-smi's own fields that sound as if they were about health. */
    private static final Pattern NVIDIA_COLUMN = Pattern.compile("temperature_(gpu|gpu_tlimit|memory)|inforom_ecc"
            + "|ecc_mode_.*|ecc_errors_(un)?corrected_(volatile|aggregate)_.*"
            + "|retired_pages_(single_bit_ecc_count|double_bit_count|pending)"
            + "|remapped_rows_((un)?correctable(_inactive)?|pending|failure|histogram_.*)"
            + "|clocks_(event|throttle)_reasons_.*"
            + "|pcie_link_(gen_(current|gpucurrent|max|gpumax|hostmax)|width_(current|max))");

    private static final String TEMPERATURE = "temperature_gpu";

    private GpuCsv() {}

    static boolean isHeading(String text) {
        return HEADING.matcher(text.strip()).matches();
    }

    /** One description for each row. The first line is the heading. */
    static List<Gpu> read(List<LogLine> lines) {
        List<Field> rows = Csv.read(lines);
        if (rows.isEmpty()) {
            return List.of();
        }
        List<String> columns = Lists.transform(rows.get(0).children(), Field::key);
        boolean amd = !Collections.disjoint(columns, List.of("gpu", "device"))
                && columns.stream().anyMatch(AMD_COLUMN.asMatchPredicate());
        if (!amd) {
            refuseUnknown(columns, lines.get(0));
        }
        Map<String, String> indices = new HashMap<>();
        List<Gpu> gpus = new ArrayList<>();
        for (Field row : rows) {
            Gpu gpu = new Gpu(indexOf(row, indices), row.line(), row.children());
            // A column that is missing must count like a sensor that does not answer.
            gpus.add(
                    amd || columns.contains(TEMPERATURE)
                            ? gpu
                            : gpu.with(List.of(Field.of(TEMPERATURE, "", row.line()))));
        }
        GpuFormats.requireAll(
                rows.get(0).child("count").flatMap(Field::number).orElse(0.0).intValue(),
                gpus.size(),
                rows.get(rows.size() - 1));
        return gpus;
    }

    private static void refuseUnknown(List<String> columns, LogLine heading) {
        for (String column : columns) {
            if (ABOUT_HEALTH.matcher(column).find()
                    && !NVIDIA_COLUMN.matcher(column).matches()) {
                throw new UnreadableOutputException(
                        "the column " + column + " is none of nvidia-smi's, so it cannot be judged", heading);
            }
        }
    }

    /** Without an index, the rows of a loop are matched by whatever else names a GPU. */
    private static String indexOf(Field row, Map<String, String> indices) {
        String identity =
                row.child("uuid", "pci_bus_id", "serial").map(Field::value).orElse("row " + indices.size());
        indices.putIfAbsent(identity, String.valueOf(indices.size()));
        return row.child("index", "gpu", "device")
                .map(field -> field.value().replace("card", ""))
                .orElse(indices.get(identity));
    }
}
