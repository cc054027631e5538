package dev.cvs.training;

import com.google.common.collect.Lists;
import dev.cvs.ConfigException;
import dev.cvs.HostList;
import dev.cvs.cluster.Node;
import dev.cvs.job.JobContext;
import dev.cvs.job.LogFormat;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.translate.Translator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the training job types share. Each adds a launch recipe and a line format.
 *
 * @param <C> the configuration class
 */
public abstract sealed class FrameworkJobFactory<C extends TrainingConfig> implements TrainingJobFactory<C>
        permits MaxTextJobFactory, MegatronJobFactory, PrimusJobFactory, TorchTitanJobFactory {
    private final String type;
    private final String description;
    private final Class<C> configClass;
    private final Function<C, Recipe> recipes;
    private final LineFormat format;

    FrameworkJobFactory(
            String type, String description, Class<C> configClass, Function<C, Recipe> recipes, LineFormat format) {
        this.type = type;
        this.description = description;
        this.configClass = configClass;
        this.recipes = recipes;
        this.format = format;
    }

    @Override
    public String type() {
        return type;
    }

    @Override
    public String description() {
        return description;
    }

    @Override
    public Class<C> configClass() {
        return configClass;
    }

    @Override
    public List<Metric> metrics(C config) {
        boolean checkpoints = recipes.apply(config).checkpoints().isPresent();
        return Metrics.ALL.stream()
                .filter(metric ->
                        checkpoints || !(metric.equals(Metrics.RESUMED_STEP) || metric.equals(Metrics.LOSS_JUMP)))
                .filter(metric -> config.targetLoss().isPresent()
                        || !(metric.equals(Metrics.STEPS_TO_TARGET) || metric.equals(Metrics.TIME_TO_TARGET)))
                .toList();
    }

    @Override
    public TrainingJob create(JobContext context, C config) {
        return new TrainingRun(context, recipes.apply(config), format);
    }

    /**
     * {@inheritDoc}
     *
     * @throws ConfigException if the sizes do not fit the nodes
     */
    @Override
    public Map<String, String> plan(C config, List<Node> nodes) {
        Recipe recipe = recipes.apply(config);
        List<String> misfits = Launch.misfits(recipe, nodes);
        if (!misfits.isEmpty()) {
            throw new ConfigException(Lists.transform(
                    misfits,
                    misfit -> "a " + type + " job does not fit " + HostList.fold(Node.names(nodes)) + ": " + misfit));
        }
        String port = config.masterPort().isPresent()
                ? Integer.toString(config.masterPort().getAsInt())
                : "A_FREE_PORT";
        Map<String, String> plan = new LinkedHashMap<>();
        for (Launch.Phase phase : Launch.phases(recipe)) {
            Launch.scripts(recipe, phase, nodes, port)
                    .forEach((node, script) -> plan.merge(
                            node,
                            script.toString().strip(),
                            (first, second) -> first + "\n# Then, to resume:\n" + second));
        }
        return plan;
    }

    @Override
    public Optional<LogFormat<?>> logFormat() {
        return Optional.of(new SavedLog(format));
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }
}
