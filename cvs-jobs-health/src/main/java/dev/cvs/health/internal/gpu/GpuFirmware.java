package dev.cvs.health.internal.gpu;

import com.google.common.collect.Iterables;
import dev.cvs.health.Inspection;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.IndentedFields;
import dev.cvs.health.internal.text.Json;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Judges what {@code amd-smi firmware} lists for each GPU. */
public final class GpuFirmware {
    public static final Metric PARTS = Metric.neutral("gpu_firmware_parts", "", Measurement.DEVICE);

    private GpuFirmware() {}

    /** Records each version, and reports those that are not the expected ones. */
    public static void judge(List<LogLine> lines, Map<String, String> expected, Inspection node) {
        List<Field> fields = Json.isIn(lines) ? Json.read(lines) : IndentedFields.read(lines);
        List<Field> gpus = fields.stream()
                .flatMap(Field::all)
                .filter(field ->
                        field.children().stream().anyMatch(child -> child.key().equals("fw_list")))
                .toList();
        if (gpus.isEmpty()) {
            throw new UnreadableOutputException(
                    "this is no output of lspci or amd-smi firmware", Iterables.getFirst(lines, null));
        }
        gpus.forEach(gpu -> judge(gpu, expected, node));
    }

    private static void judge(Field gpu, Map<String, String> expected, Inspection node) {
        String index = gpu.child("gpu").orElse(gpu).value();
        Map<String, String> label = Gpu.labelOf(index);
        Map<String, Field> versions = versionsOf(gpu);
        versions.forEach((id, version) -> node.fact("firmware " + id, version.value()));
        node.measure(PARTS.measured(versions.size()).labelled(label));
        expected.forEach((id, wanted) -> {
            Optional<Field> version = Optional.ofNullable(versions.get(id));
            String found = version.map(Field::value).orElse("not listed");
            if (!found.equals(wanted)) {
                String message = "firmware " + id + " of GPU " + index + " is " + found + ", not " + wanted;
                node.report(Finding.of(version.isPresent() ? Verdict.FAIL : Verdict.ERROR, "firmware", message)
                        .labelled(label)
                        .shownBy(version.orElse(gpu).line()));
            }
        });
    }

    private static Map<String, Field> versionsOf(Field gpu) {
        Map<String, Field> versions = new LinkedHashMap<>();
        for (Field entry : gpu.all().toList()) {
            entry.child("fw_id")
                    .ifPresent(id -> entry.child("fw_version").ifPresent(version -> versions.put(id.value(), version)));
        }
        return versions;
    }
}
