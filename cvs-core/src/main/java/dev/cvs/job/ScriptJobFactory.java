package dev.cvs.job;

import com.google.common.collect.Maps;
import dev.cvs.cluster.Completion;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.log.LogLine;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;

/**
 * The short way to a job type that runs one script on every node and judges each node alone. Work in which nodes
 * cooperate, or that has stages, implements {@link TrainingJobFactory} and {@link TrainingJob} instead.
 *
 * @param <C> the configuration class
 */
public abstract class ScriptJobFactory<C> extends NamedJobType<C> implements TrainingJobFactory<C> {
    private final List<Metric> metrics;

    /** Takes the values of the methods of the same names. */
    protected ScriptJobFactory(String type, String description, Class<C> configClass, Metric... metrics) {
        super(type, description, configClass);
        this.metrics = List.of(metrics);
    }

    /** The bash script. A node on which it does not exit with 0 gets the usual {@link Completion#finding}. */
    protected abstract String script(C config);

    /**
     * Adds what a successful script's output shows about the node. The node passes only if a measurement names it or it
     * is {@link Outcome#checked}. An exception makes this node {@code ERROR}, and so does more than 1 MiB of output.
     *
     * @param output the lines of both streams
     */
    protected abstract void judge(C config, String node, List<LogLine> output, Outcome.Builder outcome);

    @Override
    public List<Metric> metrics(C config) {
        return metrics;
    }

    @Override
    public boolean judgesNodesAlone(C config) {
        return true;
    }

    @Override
    public final TrainingJob create(JobContext context, C config) {
        return new ScriptJob<>(context.orchestrator(), this, config);
    }

    @Override
    public final Map<String, String> plan(C config, List<Node> nodes) {
        return Maps.toMap(Node.names(nodes), node -> script(config));
    }
}
