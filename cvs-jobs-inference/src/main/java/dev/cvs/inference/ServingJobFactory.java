package dev.cvs.inference;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.plan.DryRunPlan;
import dev.cvs.inference.internal.plan.ServerRecipe;
import dev.cvs.inference.internal.serve.ServingJob;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the inference job types share. Each adds a recipe.
 *
 * @param <C> the configuration class
 */
abstract sealed class ServingJobFactory<C extends InferenceConfig> extends NamedJobType<C>
        implements TrainingJobFactory<C> permits OpenAiJobFactory, SglangJobFactory, VllmJobFactory {
    private final Function<C, ServerRecipe> recipes;

    ServingJobFactory(String type, String description, Class<C> configClass, Function<C, ServerRecipe> recipes) {
        super(type, description, configClass);
        this.recipes = recipes;
    }

    @Override
    public List<Metric> metrics(C config) {
        return recipes.apply(config).metrics();
    }

    @Override
    public Optional<Metric> headline() {
        return Optional.of(InferenceMetrics.OUTPUT_THROUGHPUT);
    }

    @Override
    public boolean judgesNodesAlone(C config) {
        return recipes.apply(config).oneServerPerNode();
    }

    @Override
    public TrainingJob create(JobContext context, C config) {
        return new ServingJob(context, recipes.apply(config));
    }

    /**
     * {@inheritDoc}
     *
     * @throws ConfigException if the nodes cannot be divided into servers
     */
    @Override
    public Map<String, String> plan(C config, List<Node> nodes) {
        return DryRunPlan.of(recipes.apply(config), nodes);
    }

    @Override
    public boolean loadsHardware(C config) {
        return config instanceof EngineConfig;
    }
}
