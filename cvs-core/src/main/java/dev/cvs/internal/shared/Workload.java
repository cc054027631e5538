package dev.cvs.internal.shared;

import dev.cvs.cluster.Node;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;

/** A job type together with a configuration that is known to be of its class. */
public record Workload<C>(TrainingJobFactory<C> factory, C config) {
    public static <C> Workload<C> of(TrainingJobFactory<C> factory, Object config) {
        return new Workload<>(factory, factory.configClass().cast(config));
    }

    public List<Metric> metrics() {
        return factory.metrics(config);
    }

    public boolean judgesNodesAlone() {
        return factory.judgesNodesAlone(config);
    }

    public TrainingJob create(JobContext context) {
        return factory.create(context, config);
    }

    public Map<String, String> plan(List<Node> nodes) {
        return factory.plan(config, nodes);
    }

    public boolean loadsHardware() {
        return factory.loadsHardware(config);
    }
}
