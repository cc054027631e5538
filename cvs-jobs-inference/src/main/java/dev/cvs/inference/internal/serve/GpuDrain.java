package dev.cvs.inference.internal.serve;

import static java.util.stream.Collectors.toMap;

import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.internal.shared.Durations;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A driver frees a stopped server's GPU memory some time after its ports. Whatever starts sooner finds the GPUs busy. */
final class GpuDrain {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final double SLACK_MIB_PER_NODE = 1024;

    private final ServingContext serving;
    private final Map<ServerPlacement, Double> idle;

    /** Notes the memory in use now, before any server has run. A placement that does not say is never waited for. */
    GpuDrain(ServingContext serving, List<ServerPlacement> placements) {
        this.serving = serving;
        idle = memory(serving.recipe().external() ? List.of() : placements);
    }

    ServerStage<?> await(List<Server> stopped) {
        // New ones, since a stage does not wait for a server that is lost.
        List<Server> waiting = stopped.stream()
                .filter(server ->
                        idle.containsKey(server.placement) && !server.ranks().isEmpty())
                .map(server -> new Server(server.placement, server.layout))
                .toList();
        return new ServerStage<Boolean>(
                "waiting for GPU memory",
                waiting,
                placements -> () -> drained(placements),
                (server, drained) -> {},
                new ServerStage.Deadline(serving.now().plus(PATIENCE), (server, progress) -> giveUp(server)));
    }

    private Map<ServerPlacement, Boolean> drained(List<ServerPlacement> placements) {
        Map<ServerPlacement, Double> used = memory(placements);
        return placements.stream()
                .filter(placement -> used.getOrDefault(placement, 0.0)
                        <= idle.getOrDefault(placement, 0.0)
                                + SLACK_MIB_PER_NODE * placement.nodes().size())
                .collect(toMap(placement -> placement, placement -> true));
    }

    private void giveUp(Server server) {
        Finding finding = Finding.warning(
                "gpu-memory",
                "GPU memory was still in use " + Durations.format(PATIENCE) + " after the server was stopped");
        serving.results().note(server.placement, serving.results().placed(server.placement, finding));
        server.lose(ServerFault.certain(finding));
    }

    private Map<ServerPlacement, Double> memory(List<ServerPlacement> placements) {
        return GpuWatch.memory(serving.cluster(), placements);
    }
}
