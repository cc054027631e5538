package dev.cvs.burnin;

import com.google.common.collect.Maps;
import dev.cvs.burnin.internal.PerNodeRecipe;
import dev.cvs.burnin.internal.ToolJob;
import dev.cvs.burnin.internal.ToolLogFormat;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.burnin.internal.ToolRecipe;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.job.JobContext;
import dev.cvs.job.LogFormat;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** What the four job types share: each is a configuration class, a recipe and a reader. */
abstract class ToolJobFactory<C> extends NamedJobType<C> implements TrainingJobFactory<C> {
    private final List<Metric> metrics;
    private final Function<C, ToolRecipe> recipes;
    private final Supplier<ToolReader> readers;

    ToolJobFactory(
            String type,
            String description,
            Class<C> configClass,
            List<Metric> metrics,
            Function<C, ToolRecipe> recipes,
            Supplier<ToolReader> readers) {
        super(type, description, configClass);
        this.metrics = metrics;
        this.recipes = recipes;
        this.readers = readers;
    }

    @Override
    public List<Metric> metrics(C config) {
        return metrics;
    }

    @Override
    public boolean judgesNodesAlone(C config) {
        return recipes.apply(config) instanceof PerNodeRecipe;
    }

    @Override
    public TrainingJob create(JobContext context, C config) {
        return new ToolJob(context, recipes.apply(config));
    }

    @Override
    public Map<String, String> plan(C config, List<Node> nodes) {
        String plan = recipes.apply(config).plan();
        return Maps.toMap(Node.names(nodes), node -> plan);
    }

    @Override
    public Optional<LogFormat<?>> logFormat() {
        return Optional.of(new ToolLogFormat(metrics, readers));
    }

    @Override
    public boolean loadsHardware(C config) {
        return true;
    }
}
