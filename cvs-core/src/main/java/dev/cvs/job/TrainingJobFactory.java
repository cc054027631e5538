package dev.cvs.job;

import dev.cvs.cluster.Node;
import dev.cvs.result.Metric;
import dev.cvs.translate.Translator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * A job type. Found by {@link ServiceLoader}, so it needs a public constructor without arguments, and keeps no state.
 *
 * <p>The configuration class is a record, or an interface with a nested {@code Builder} as Immutables generates it. Its
 * properties become the keys under {@code config}, in snake case. A key is required unless it is optional, a collection
 * or has a default. An {@link IllegalArgumentException} from its constructor is reported with file and line.
 *
 * @param <C> the configuration class
 */
public interface TrainingJobFactory<C> {
    /** The value of {@code type} in a suite that selects it. */
    String type();

    /** One line for {@code cvs list}. */
    String description();

    /** The configuration class. */
    Class<C> configClass();

    /** Every metric that a job with this configuration may measure. */
    List<Metric> metrics(C config);

    /** Whether each node is judged with no help from the others, so that it can vet itself from a prolog. */
    default boolean judgesNodesAlone(C config) {
        return false;
    }

    /** Whether the job loads GPUs or the fabric, so that the {@link Watcher}s look at its hosts without being listed. */
    default boolean loadsHardware(C config) {
        return false;
    }

    /** The metric by which the best cell of a matrix is named, if there is an obvious one. */
    default Optional<Metric> headline() {
        return Optional.empty();
    }

    /** Creates one instance, without touching the nodes. */
    TrainingJob create(JobContext context, C config);

    /** For {@code --dry-run}: what each node would run, by node name, worked out without connecting. */
    default Map<String, String> plan(C config, List<Node> nodes) {
        return Map.of();
    }

    /**
     * For {@code cvs init}: a commented suite file with one job of this type. By default it is the resource {@code
     * TYPE.starter.yaml} beside this class, or else is generated from the configuration class.
     *
     * <p>{@code cvs list} shows the metrics of that job, and those that each setting adds which is commented out on a
     * line of its own, as {@code # key: value}.
     */
    default String starter() {
        return StarterSuites.of(this);
    }

    /** For {@code cvs verify}: how saved output is judged, if it can be. */
    default Optional<LogFormat<?>> logFormat() {
        return Optional.empty();
    }

    /** For {@code cvs run} and {@code cvs convert}: how another tool's configuration files become jobs, if they do. */
    default Optional<Translator> translator() {
        return Optional.empty();
    }
}
