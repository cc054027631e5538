package dev.cvs.inference.internal.serve;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.jobs.internal.GpuSample;
import dev.cvs.jobs.internal.NodeDiscovery;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Samples the GPUs of every serving node while a load runs, and adds what it saw to the load's figures. */
final class GpuWatch implements BackgroundWork<BenchmarkFigures> {
    private static final Duration SAMPLE_TIMEOUT = Duration.ofSeconds(30);

    private final BackgroundWork<BenchmarkFigures> load;
    private final ProcessGroup samplers;
    private final ListMultimap<String, GpuSample> samples = ArrayListMultimap.create();
    private final Set<String> heard = new HashSet<>();
    private final Map<ServerPlacement, BenchmarkFigures> results = new HashMap<>();

    GpuWatch(
            Orchestrator cluster,
            String name,
            List<ServerPlacement> placements,
            Supplier<BackgroundWork<BenchmarkFigures>> begin) {
        samplers = cluster.startEach(name, onEach(placements, "keep_sampling_gpus"));
        load = begin.get();
    }

    /** The MiB in use now, for each placement whose nodes all say. */
    static Map<ServerPlacement, Double> memory(Orchestrator cluster, List<ServerPlacement> placements) {
        if (placements.isEmpty()) {
            return Map.of();
        }
        Map<String, Double> byNode = new HashMap<>();
        cluster.execEach(Maps.transformValues(
                        onEach(placements, "sample_gpus"), command -> command.withTimeout(SAMPLE_TIMEOUT)))
                .forEach(result -> GpuSample.parse(result.stdout().strip())
                        .ifPresent(sample -> byNode.put(result.node(), sample.memory())));
        return Maps.toMap(
                Iterables.filter(placements, placement -> byNode.keySet().containsAll(placement.names())),
                placement -> placement.names().stream()
                        .mapToDouble(node -> byNode.getOrDefault(node, 0.0))
                        .sum());
    }

    @Override
    public Map<ServerPlacement, BenchmarkFigures> poll() {
        for (ProcessStatus status : samplers.poll()) {
            status.lines()
                    .forEach(line ->
                            GpuSample.parse(line.text()).ifPresent(sample -> samples.put(status.node(), sample)));
            if (status.ended() || !status.lines().isEmpty()) {
                heard.add(status.node());
            }
        }
        load.poll().forEach((placement, figures) -> {
            if (heard.containsAll(placement.names()) && results.put(placement, figures) == null) {
                summarise(placement, figures);
            }
        });
        return results;
    }

    @Override
    public void stop() {
        load.stop();
        samplers.stop();
    }

    @Override
    public String progress() {
        return load.progress();
    }

    private void summarise(ServerPlacement placement, BenchmarkFigures figures) {
        if (!samples.keySet().containsAll(placement.names())) {
            figures.add(Finding.warning(
                    "no-gpu-samples", "neither amd-smi nor nvidia-smi gave the GPUs' state on every node"));
            return;
        }
        figures.put(
                InferenceMetrics.GPU_MEMORY,
                placement.names().stream()
                        .mapToDouble(node -> samples.get(node).stream()
                                .mapToDouble(GpuSample::memory)
                                .max()
                                .orElseThrow())
                        .sum());
        mean(placement, GpuSample::activity).ifPresent(share -> figures.put(InferenceMetrics.GPU_ACTIVITY, share));
        mean(placement, GpuSample::memoryActivity)
                .ifPresent(share -> figures.put(InferenceMetrics.MEMORY_ACTIVITY, share));
    }

    private OptionalDouble mean(ServerPlacement placement, Function<GpuSample, OptionalDouble> quantity) {
        return placement.names().stream()
                .flatMap(node -> samples.get(node).stream())
                .flatMapToDouble(sample -> quantity.apply(sample).stream())
                .average();
    }

    private static Map<String, Command> onEach(List<ServerPlacement> placements, String function) {
        Command command = Command.of(NodeDiscovery.GPUS + function);
        return Maps.toMap(
                placements.stream()
                        .flatMap(placement -> placement.names().stream())
                        .toList(),
                node -> command);
    }
}
