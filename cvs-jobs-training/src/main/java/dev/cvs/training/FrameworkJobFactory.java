package dev.cvs.training;

import com.google.common.collect.Lists;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.ConfigKey;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.job.JobContext;
import dev.cvs.job.LogFormat;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.training.internal.plan.FrameworkRecipe;
import dev.cvs.training.internal.plan.Launch;
import dev.cvs.training.internal.plan.Placement;
import dev.cvs.training.internal.read.LineFormat;
import dev.cvs.training.internal.read.SavedOutput;
import dev.cvs.training.internal.read.TrainingMetrics;
import dev.cvs.training.internal.rocm.RocmTranslator;
import dev.cvs.training.internal.run.FrameworkJob;
import dev.cvs.translate.Translator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the training job types share. Each adds a launch recipe and a line format.
 *
 * @param <C> the configuration class
 */
abstract sealed class FrameworkJobFactory<C extends TrainingConfig> extends NamedJobType<C>
        implements TrainingJobFactory<C>
        permits MaxTextJobFactory, MegatronJobFactory, PrimusJobFactory, TorchTitanJobFactory {
    private final Function<C, FrameworkRecipe> recipes;
    private final LineFormat format;

    FrameworkJobFactory(
            String type,
            String description,
            Class<C> configClass,
            Function<C, FrameworkRecipe> recipes,
            LineFormat format) {
        super(type, description, configClass);
        this.recipes = recipes;
        this.format = format;
    }

    @Override
    public List<Metric> metrics(C config) {
        return TrainingMetrics.declared(
                recipes.apply(config).checkpoints().isPresent(),
                config.targetLoss().isPresent());
    }

    @Override
    public TrainingJob create(JobContext context, C config) {
        return new FrameworkJob(
                context, recipes.apply(config), format, Lists.transform(ConfigKey.of(configClass()), ConfigKey::path));
    }

    /**
     * {@inheritDoc}
     *
     * @throws ConfigException if the sizes do not fit the nodes
     */
    @Override
    public Map<String, String> plan(C config, List<Node> nodes) {
        FrameworkRecipe recipe = recipes.apply(config);
        Placement placement = Placement.presumed(recipe, nodes);
        List<String> misfits = placement.misfits(recipe);
        if (!misfits.isEmpty()) {
            throw new ConfigException(Lists.transform(
                    misfits,
                    misfit -> "a " + type() + " job does not fit " + HostList.fold(Node.names(nodes)) + ": " + misfit));
        }
        return Launch.preview(recipe, placement);
    }

    @Override
    public Optional<LogFormat<?>> logFormat() {
        return Optional.of(new SavedOutput(format));
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }

    @Override
    public boolean loadsHardware(C config) {
        return true;
    }
}
