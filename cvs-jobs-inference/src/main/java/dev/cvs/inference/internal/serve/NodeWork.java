package dev.cvs.inference.internal.serve;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.log.LogLine;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** One process on the client's node of each placement. */
final class NodeWork<T> implements BackgroundWork<T> {
    /** All that a process wrote, and how it ended. */
    record Transcript(ProcessStatus ending, List<LogLine> lines, ByteArrayOutputStream bytes) {}

    private final ProcessGroup group;
    private final Map<String, ServerPlacement> placements;
    private final BiFunction<ServerPlacement, Transcript, T> reader;
    private final Map<String, Transcript> open = new HashMap<>();
    private final Map<ServerPlacement, T> results = new HashMap<>();

    NodeWork(
            Orchestrator cluster,
            String name,
            Map<ServerPlacement, Command> commands,
            BiFunction<ServerPlacement, Transcript, T> reader) {
        this.reader = reader;
        placements = Maps.uniqueIndex(
                commands.keySet(), placement -> placement.client().name());
        group = cluster.startEach(
                name, Maps.transformValues(placements, placement -> requireNonNull(commands.get(placement))));
    }

    @Override
    public Map<ServerPlacement, T> poll() {
        for (ProcessStatus status : group.poll()) {
            ServerPlacement placement = requireNonNull(placements.get(status.node()));
            if (results.containsKey(placement)) {
                continue;
            }
            Transcript written = open.computeIfAbsent(
                    status.node(), node -> new Transcript(status, new ArrayList<>(), new ByteArrayOutputStream()));
            written.lines().addAll(status.lines());
            written.bytes().writeBytes(status.output());
            if (status.ended()) {
                open.remove(status.node());
                results.put(
                        placement, reader.apply(placement, new Transcript(status, written.lines(), written.bytes())));
            }
        }
        return results;
    }

    @Override
    public void stop() {
        if (results.size() < placements.size()) {
            group.stop();
        }
    }
}
