package dev.cvs.burnin.internal.perftest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.burnin.PerftestConfig;
import dev.cvs.burnin.internal.ProcessOutput;
import dev.cvs.burnin.internal.ToolRecipe;
import dev.cvs.burnin.internal.ToolScripts;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Node;
import dev.cvs.job.JobContext;
import dev.cvs.jobs.internal.NodeDiscovery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The scripts with which a pair runs all its rails side by side. */
final class PerftestLaunch {
    /** What connecting, registering memory and a latency test may take. */
    private static final Duration SETUP = Duration.ofMinutes(2);

    /** Slower than any latency test's traffic, in bytes a second. */
    private static final long MIN_RATE = 100_000_000;

    private static final int MAX_PORTS = 1000;

    /** mlx5 has the CPU copy messages up to this size into the buffer, which crashes if that is a GPU's. */
    private static final int MAX_SCATTERED_BYTES = 64;

    private final PerftestConfig config;
    private final RailAssignment rails;
    private final Map<String, NodeAdapters> adapters;
    private final Map<String, Node> nodes;
    private final List<Integer> ports;
    private final String functions = NodeDiscovery.FIND_INTERFACE + ToolScripts.call("perftest.sh", List.of());

    PerftestLaunch(PerftestConfig config, JobContext context, List<NodeAdapters> found, RailAssignment rails) {
        this.config = config;
        this.rails = rails;
        adapters = Maps.uniqueIndex(found, NodeAdapters::node);
        nodes = Maps.uniqueIndex(context.orchestrator().nodes(), Node::name);
        int count = rails.names().size();
        // Nodes of the local back end share one machine, so each pair gets ports of its own while they last.
        ports = config.port().isPresent()
                ? IntStream.range(0, count)
                        .mapToObj(rail -> config.port().getAsInt() + rail)
                        .toList()
                : context.freePorts(Math.min(MAX_PORTS, count * (rails.nodes().size() / 2)));
    }

    /** The rails that both nodes are on. */
    List<String> railsOf(NodePair pair) {
        return rails.of(pair.client()).keySet().stream()
                .filter(rails.of(pair.server())::containsKey)
                .toList();
    }

    /** The task of one end of the pair that has this place in its round. */
    ToolRecipe.Task task(PerftestCase work, NodePair pair, int place, NodePair.End end) {
        Map<String, NodeAdapters.Port> own = rails.of(end.node());
        NodeAdapters node = requireNonNull(adapters.get(end.node()));
        Map<NodeAdapters.Port, Integer> gpus = node.nearestGpus(own.values());
        StringBuilder script = new StringBuilder(functions);
        boolean onGpu = config.gpuMemory() != PerftestConfig.GpuMemory.NONE;
        if (onGpu && work.size().bytes() <= MAX_SCATTERED_BYTES) {
            script.append("export MLX5_SCATTER_TO_CQE=${MLX5_SCATTER_TO_CQE:-0}\n");
        }
        for (String rail : railsOf(pair)) {
            NodeAdapters.Port device = requireNonNull(own.get(rail));
            String port = ports.get(
                            (place * rails.names().size() + rails.names().indexOf(rail)) % ports.size())
                    .toString();
            List<String> words = new ArrayList<>(List.of("-d", device.device(), "-i", device.number(), "-p", port));
            words.addAll(gpuOptions(node, gpus.getOrDefault(device, 0)));
            // With rdma_cm the addresses choose the devices, whatever -d says.
            if (config.rdmaCm() && node.binds()) {
                words.add("--bind_source_ip=" + node.addressOf(device).ip());
            }
            if (!end.serves()) {
                String server = serverAddress(pair.server(), rail);
                words.add(server);
                if (config.rdmaCm() && !node.binds()) {
                    script.append(Shell.join(List.of(
                                    "misrouted", rail, node.addressOf(device).networkInterface(), server)))
                            .append(" ||\n");
                }
            }
            // A server also waits for the slowest of the others, and is stopped when the clients are done.
            long seconds = end.serves() ? 0 : limit(work).toSeconds();
            script.append(Shell.join(List.of("rail", rail, port, device.cpus(), Long.toString(seconds))))
                    .append(' ')
                    .append(work.commandLine(config))
                    .append(' ')
                    .append(Shell.join(words))
                    .append('\n');
        }
        if (end.serves()) {
            script.append("announce ")
                    .append(config.rdmaCm() ? "rdma_cm " : "tcp ")
                    .append(SETUP.toSeconds())
                    .append('\n');
        }
        return new ToolRecipe.Task(
                Command.of(script + "report_all\n"), new ProcessOutput(() -> new PerftestReader(onGpu)));
    }

    private String serverAddress(String server, String rail) {
        return config.rdmaCm()
                ? requireNonNull(adapters.get(server))
                        .addressOf(requireNonNull(rails.of(server).get(rail)))
                        .ip()
                : requireNonNull(nodes.get(server)).peerAddress();
    }

    private Duration limit(PerftestCase work) {
        return work.isLatency()
                ? SETUP.plusSeconds((long) (2.0 * work.size().bytes() * config.iterations() / MIN_RATE))
                : SETUP.plus(config.duration());
    }

    private List<String> gpuOptions(NodeAdapters node, int gpu) {
        PerftestConfig.GpuMemory memory = config.gpuMemory();
        if (memory == PerftestConfig.GpuMemory.NONE) {
            return List.of();
        }
        String option = "--use_" + PerftestCase.word(memory);
        return config.dmabuf().orElse(memory == PerftestConfig.GpuMemory.ROCM && node.dmabuf())
                ? List.of(option + "=" + gpu, option + "_dmabuf")
                : List.of(option + "=" + gpu);
    }
}
