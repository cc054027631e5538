package dev.cvs.rccl;

import com.google.common.collect.Maps;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.job.JobContext;
import dev.cvs.job.LogFormat;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.rccl.internal.config.Criteria;
import dev.cvs.rccl.internal.read.RcclMetrics;
import dev.cvs.rccl.internal.read.SavedOutput;
import dev.cvs.rccl.internal.rocm.RocmTranslator;
import dev.cvs.rccl.internal.run.Launch;
import dev.cvs.rccl.internal.run.RcclJob;
import dev.cvs.result.Metric;
import dev.cvs.translate.Translator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code rccl} job type. */
public final class RcclJobFactory extends NamedJobType<RcclConfig> implements TrainingJobFactory<RcclConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public RcclJobFactory() {
        super("rccl", "Measures collectives across the nodes with rccl-tests or nccl-tests.", RcclConfig.class);
    }

    @Override
    public List<Metric> metrics(RcclConfig config) {
        return RcclMetrics.declared(Criteria.of(config));
    }

    @Override
    public Optional<Metric> headline() {
        return Optional.of(RcclMetrics.AVG_BUS_BW);
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }

    @Override
    public TrainingJob create(JobContext context, RcclConfig config) {
        return new RcclJob(context, config);
    }

    @Override
    public Map<String, String> plan(RcclConfig config, List<Node> nodes) {
        String plan = Launch.preview(config, nodes.size());
        return Maps.toMap(Node.names(nodes), node -> plan);
    }

    @Override
    public Optional<LogFormat<?>> logFormat() {
        return Optional.of(new SavedOutput());
    }

    @Override
    public boolean loadsHardware(RcclConfig config) {
        return true;
    }
}
