package dev.cvs.health;

import com.google.common.collect.Maps;
import dev.cvs.cluster.Node;
import dev.cvs.health.internal.HealthJob;
import dev.cvs.health.internal.HealthLogFormat;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.health.internal.translate.HealthTranslator;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.job.JobContext;
import dev.cvs.job.LogFormat;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.translate.Translator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code health} job type. */
public final class HealthJobFactory extends NamedJobType<HealthConfig> implements TrainingJobFactory<HealthConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public HealthJobFactory() {
        super(
                "health",
                "Checks each node's GPUs, kernel log, RDMA ports, versions and host in seconds.",
                HealthConfig.class);
    }

    @Override
    public List<Metric> metrics(HealthConfig config) {
        return ChosenChecks.of(config).metrics();
    }

    @Override
    public boolean judgesNodesAlone(HealthConfig config) {
        return true;
    }

    @Override
    public TrainingJob create(JobContext context, HealthConfig config) {
        return new HealthJob(context, config);
    }

    @Override
    public Map<String, String> plan(HealthConfig config, List<Node> nodes) {
        String plan = ChosenChecks.of(config).plan();
        return Maps.toMap(Node.names(nodes), node -> plan);
    }

    @Override
    public Optional<LogFormat<?>> logFormat() {
        return Optional.of(new HealthLogFormat());
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new HealthTranslator());
    }

    @Override
    public boolean loadsHardware(HealthConfig config) {
        return ChosenChecks.of(config).loadsNodes();
    }
}
