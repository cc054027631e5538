package dev.cvs.inference.internal.serve;

import static java.util.stream.Collectors.toMap;

import dev.cvs.Durations;
import dev.cvs.inference.internal.plan.Site;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A driver frees a stopped server's GPU memory some time after its ports. Whatever starts sooner finds the GPUs busy. */
final class GpuDrain {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final double SLACK_MIB_PER_NODE = 1024;

    private final ServingContext serving;
    private final Map<Site, Double> idle;

    /** Notes the memory in use now, before any server has run. A site that does not say is never waited for. */
    GpuDrain(ServingContext serving, List<Site> sites) {
        this.serving = serving;
        idle = memory(serving.recipe().external() ? List.of() : sites);
    }

    Stage<?> await(List<Server> stopped) {
        // New ones, since a stage does not wait for a server that is lost.
        List<Server> waiting = stopped.stream()
                .filter(server ->
                        idle.containsKey(server.site) && !server.ranks().isEmpty())
                .map(server -> new Server(server.site, server.layout))
                .toList();
        return new Stage<Boolean>(
                "waiting for GPU memory",
                waiting,
                sites -> () -> drained(sites),
                (server, drained) -> {},
                new Stage.Deadline(serving.now().plus(PATIENCE), (server, progress) -> giveUp(server)));
    }

    private Map<Site, Boolean> drained(List<Site> sites) {
        Map<Site, Double> used = memory(sites);
        return sites.stream()
                .filter(site -> used.getOrDefault(site, 0.0)
                        <= idle.getOrDefault(site, 0.0)
                                + SLACK_MIB_PER_NODE * site.nodes().size())
                .collect(toMap(site -> site, site -> true));
    }

    private void giveUp(Server server) {
        Finding finding = Finding.warning(
                "gpu-memory",
                "GPU memory was still in use " + Durations.format(PATIENCE) + " after the server was stopped");
        serving.ledger().note(server.site, serving.ledger().placed(server.site, finding));
        server.lose(ServerFault.certain(finding));
    }

    private Map<Site, Double> memory(List<Site> sites) {
        return GpuWatch.memory(serving.cluster(), sites);
    }
}
