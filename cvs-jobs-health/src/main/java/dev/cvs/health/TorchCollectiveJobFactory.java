package dev.cvs.health;

import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.health.internal.collective.CollectiveJob;
import dev.cvs.health.internal.collective.CollectiveLog;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The {@code torch-collective} job type: a bandwidth gate that needs only PyTorch, and no MPI. */
public final class TorchCollectiveJobFactory extends NamedJobType<TorchCollectiveConfig>
        implements TrainingJobFactory<TorchCollectiveConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public TorchCollectiveJobFactory() {
        super(
                "torch-collective",
                "Times a collective through PyTorch and verifies its data.",
                TorchCollectiveConfig.class);
    }

    @Override
    public List<Metric> metrics(TorchCollectiveConfig config) {
        return CollectiveLog.METRICS;
    }

    @Override
    public boolean judgesNodesAlone(TorchCollectiveConfig config) {
        return config.topology() == TorchCollectiveConfig.Topology.INTRANODE;
    }

    @Override
    public TrainingJob create(JobContext context, TorchCollectiveConfig config) {
        return new CollectiveJob(context, config);
    }

    @Override
    public Map<String, String> plan(TorchCollectiveConfig config, List<Node> nodes) {
        return Maps.toMap(
                Node.names(nodes),
                node -> Shell.path(config.python()) + " collective.py " + Shell.join(CollectiveJob.arguments(config)));
    }

    @Override
    public boolean loadsHardware(TorchCollectiveConfig config) {
        return true;
    }
}
