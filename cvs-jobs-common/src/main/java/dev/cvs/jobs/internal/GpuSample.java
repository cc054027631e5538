package dev.cvs.jobs.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.cvs.Numbers;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * One line of {@code sample_gpus}: all GPUs of a node at one moment.
 *
 * @param memory the MiB in use, summed
 * @param activity the mean percentage of time that they computed
 * @param memoryActivity the mean percentage of time that their memory was busy
 */
public record GpuSample(double memory, OptionalDouble activity, OptionalDouble memoryActivity) {
    private static final String NVIDIA = "nvidia-smi ";
    private static final String AMD = "amd-smi ";

    /** Nothing, unless the line gives every GPU's memory. */
    public static Optional<GpuSample> parse(String line) {
        if (line.startsWith(NVIDIA)) {
            List<List<String>> gpus = Splitter.on(';')
                    .trimResults()
                    .omitEmptyStrings()
                    .splitToStream(line.substring(NVIDIA.length()))
                    .map(Splitter.on(',').trimResults()::splitToList)
                    .toList();
            return of(Stream.of(0, 1, 2)
                    .map(column -> Lists.transform(gpus, gpu -> column < gpu.size() ? gpu.get(column) : ""))
                    .toList());
        }
        JsonNode json = JsonLines.parse(line.startsWith(AMD) ? line.replaceFirst("^[^\\[{]*", "") : "");
        return of(Stream.of("used_vram", "gfx_activity", "umc_activity")
                .map(key -> Lists.transform(
                        json.findValues(key), value -> (value.isObject() ? value.path("value") : value).asText()))
                .toList());
    }

    private static Optional<GpuSample> of(List<List<String>> columns) {
        OptionalDouble memory = mean(columns.get(0));
        return memory.isEmpty()
                ? Optional.empty()
                : Optional.of(new GpuSample(
                        memory.getAsDouble() * columns.get(0).size(), mean(columns.get(1)), mean(columns.get(2))));
    }

    private static OptionalDouble mean(List<String> texts) {
        return texts.stream().mapToDouble(text -> Numbers.parse(text).orElse(Double.NaN)).average().stream()
                .filter(Double::isFinite)
                .findAny();
    }
}
