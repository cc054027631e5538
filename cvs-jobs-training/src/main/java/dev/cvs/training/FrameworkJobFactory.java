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
import dev.cvs.training.internal.plan.CommandRecipe;
import dev.cvs.training.internal.plan.FrameworkRecipe;
import dev.cvs.training.internal.plan.Launch;
import dev.cvs.training.internal.plan.Placement;
import dev.cvs.training.internal.read.LineFormat;
import dev.cvs.training.internal.read.SavedOutput;
import dev.cvs.training.internal.read.TrainingMetrics;
import dev.cvs.training.internal.read.UserLines;
import dev.cvs.training.internal.run.FrameworkJob;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The base of every training job type. A framework of your own gives the command of a node and the step in a line. It gets the
 * shared keys and metrics, the checks before the launch, the timeouts, the early stop on a NaN, and the blame for a crash.
 *
 * @param <C> {@link FrameworkConfig}, or an Immutables interface of your own that extends {@link TrainingConfig}
 */
public abstract class FrameworkJobFactory<C extends TrainingConfig> extends NamedJobType<C>
        implements TrainingJobFactory<C> {
    private final Function<C, FrameworkRecipe> recipes;
    private final LineFormat format;

    /**
     * Takes the values of the methods of the same names, and what sets the framework apart.
     *
     * @param command the bash script of one node, which runs in the job's work folder until the training ends
     * @param steps the step that a line reports, if it reports one; the last of {@link TrainingConfig#steps} must be logged
     */
    protected FrameworkJobFactory(
            String type,
            String description,
            Class<C> configClass,
            BiFunction<C, TrainingNode, String> command,
            Function<String, Optional<Step>> steps) {
        this(type, description, configClass, config -> new CommandRecipe<>(config, command), new UserLines(steps));
    }

    /** For a framework whose files are checked before the launch, or whose lines say more than a {@link Step} can. */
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
                context,
                recipes.apply(config),
                format(config),
                Lists.transform(ConfigKey.of(configClass()), ConfigKey::path));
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
    public boolean loadsHardware(C config) {
        return true;
    }

    LineFormat format(C config) {
        return format;
    }
}
