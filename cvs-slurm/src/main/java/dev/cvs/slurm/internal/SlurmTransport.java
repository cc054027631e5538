package dev.cvs.slurm.internal;

import dev.cvs.backend.Invocation;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Ranks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reaches the nodes of an allocation through lasting job steps. */
final class SlurmTransport implements Transport {
    private final Srun srun;
    private final boolean detaching;
    private final AgentSteps steps;
    private final Uploads uploads;

    /** With {@code detaching}, its steps outlast it for as long as what they started does. */
    SlurmTransport(Srun srun, List<Node> nodes, boolean detaching) {
        this.srun = srun;
        this.detaching = detaching;
        steps = new AgentSteps(srun, Node.names(nodes), detaching);
        uploads = new Uploads(steps, srun.threads);
    }

    @Override
    public void connect(Node node) throws IOException {
        steps.of(node.name());
    }

    @Override
    public void run(Node node, Invocation invocation) throws IOException {
        steps.of(node.name()).send(AgentStep.Mode.RELAY, Map.of(node.name(), invocation), invocation.input());
    }

    @Override
    public void put(Node node, Map<String, Path> files) throws IOException {
        uploads.put(node.name(), files);
    }

    @Override
    public void get(Node node, Map<String, Path> files) throws IOException {
        Download.run(steps.of(node.name()), node.name(), files);
    }

    @Override
    public Optional<Transport> forDetaching(List<Node> nodes) {
        return Optional.of(new SlurmTransport(srun, nodes, true));
    }

    @Override
    public Optional<String> rankLauncher(List<Node> nodes, Ranks ranks) {
        return Optional.of(RankLauncher.script(srun.allocation, srun.shares, Node.names(nodes), ranks));
    }

    @Override
    public void close() {
        steps.close();
        if (!detaching) {
            srun.close();
        }
    }
}
