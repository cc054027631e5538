package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Sets;
import dev.cvs.ByteSize;
import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.internal.shared.HostList;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.immutables.value.Value;

/** What a batch job asks of Slurm. Whatever is not set is the site's default. */
@Value.Immutable
public interface JobResources {
    /** The partition, or several with commas between them. */
    @Help("The partition.")
    Optional<String> partition();

    /** The account to charge. */
    @Help("The account to charge.")
    Optional<String> account();

    /** The quality of service. */
    @Help("The quality of service.")
    Optional<String> qos();

    /** The reservation to run in. */
    @Help("The reservation to run in.")
    Optional<String> reservation();

    /** Features that the nodes must have, as for {@code sbatch --constraint}. */
    @Help("Features that the nodes must have.")
    Optional<String> constraint();

    /** The number of nodes. */
    @Help("The number of nodes.")
    OptionalInt nodes();

    /** The number of tasks. */
    @Help("The number of Slurm tasks.")
    OptionalInt tasks();

    /** The number of tasks on each node. */
    @Help("The number of Slurm tasks on each node.")
    OptionalInt tasksPerNode();

    /** The number of GPUs on each node. */
    @Help("The number of GPUs on each node.")
    OptionalInt gpusPerNode();

    /** The memory on each node. */
    @Help("The memory on each node.")
    Optional<ByteSize> memory();

    /** The time limit. Slurm counts in minutes, so it is rounded up. */
    @Help("The time limit.")
    Optional<Duration> timeLimit();

    /** Whether no other job may share the nodes. */
    @Help("Whether no other job may share the nodes.")
    Optional<Boolean> exclusive();

    /** Nodes that the job must get, as names or host lists. */
    @Help("Nodes that it must get.")
    List<String> include();

    /** Nodes that the job must not get, as names or host lists. */
    @Help("Nodes that it must not get.")
    List<String> exclude();

    /** Environment modules to load, in order. If one cannot be loaded, the job fails without running its script. */
    @Help("Environment modules to load.")
    List<String> modules();

    /** Refuses what Slurm could misread, and what it would leave pending for ever. */
    @Value.Check
    default void check() {
        Map.of("partition", partition(), "account", account(), "qos", qos(), "reservation", reservation())
                .forEach((key, value) -> value.ifPresent(name ->
                        checkArgument(name.matches("\\w[\\w.,@+-]*"), "%s '%s' is not a plain name", key, name)));
        constraint().ifPresent(features -> SbatchDirectives.checkLine("constraint", features));
        Map.of("nodes", nodes(), "tasks", tasks(), "tasks_per_node", tasksPerNode(), "gpus_per_node", gpusPerNode())
                .forEach((key, count) -> checkArgument(count.orElse(1) >= 1, "%s must be at least 1", key));
        timeLimit().ifPresent(limit -> ConfigChecks.positive("the time limit", limit));
        modules()
                .forEach(module ->
                        checkArgument(module.matches("\\w[\\w./@+:-]*"), "'%s' is not the name of a module", module));
        Set<String> included = SbatchDirectives.hosts(include());
        Set<String> both = Sets.intersection(included, SbatchDirectives.hosts(exclude()));
        checkArgument(both.isEmpty(), "%s cannot be both included and excluded", HostList.fold(both));
        checkArgument(
                included.size() <= nodes().orElse(included.size()),
                "%s nodes are included, but only %s asked for",
                included.size(),
                nodes().orElse(0));
    }

    /** The site's defaults. */
    static JobResources defaults() {
        return builder().build();
    }

    /** Starts from the site's defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds {@link JobResources}. */
    final class Builder extends ImmutableJobResources.Builder {}
}
