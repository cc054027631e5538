package dev.cvs.command;

import com.google.common.collect.Maps;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The {@code command} job type. */
public final class CommandJobFactory extends NamedJobType<CommandConfig> implements TrainingJobFactory<CommandConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public CommandJobFactory() {
        super("command", "Runs a shell command on each node and reads metrics from its output.", CommandConfig.class);
    }

    @Override
    public List<Metric> metrics(CommandConfig config) {
        return config.metrics().stream().map(OutputReader::declare).toList();
    }

    @Override
    public boolean judgesNodesAlone(CommandConfig config) {
        return config.runOn() == CommandConfig.RunOn.ALL;
    }

    @Override
    public TrainingJob create(JobContext context, CommandConfig config) {
        return new CommandJob(
                context, config, plan(config, context.orchestrator().nodes()));
    }

    @Override
    public Map<String, String> plan(CommandConfig config, List<Node> nodes) {
        return Maps.toMap(
                Node.names(config.runOn() == CommandConfig.RunOn.HEAD ? nodes.subList(0, 1) : nodes),
                node -> config.run());
    }
}
