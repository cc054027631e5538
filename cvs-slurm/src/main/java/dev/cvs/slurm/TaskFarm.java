package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.cluster.Container;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * Independent tasks, each run in a container on a node of its own as one element of a job array. It is also the
 * configuration of a {@code slurm-tasks} job.
 *
 * <p>Paths are on the login node, start with {@code /} or {@code ~/}, and must be on a file system that the nodes share.
 */
@Value.Immutable
public interface TaskFarm {
    /** A folder with a sub-folder for each task, which its container sees as {@code /TaskDir}. Hidden ones are left out. */
    @Help("A folder with one sub-folder for each task.")
    String tasks();

    /** An archive of one container image, gzipped or not; or a SIF or squashfs file, for Apptainer or Enroot. */
    @Help("An archive of one container image, gzipped or not; or a SIF or squashfs file.")
    String archive();

    /**
     * Each task gets a folder here, with {@code result} ({@code /ResultDir}), {@code log} ({@code /LogDir}), {@code
     * output.log}, {@code exit-code} and, if it did, {@code passed}. An earlier attempt is moved to {@code .earlier}.
     */
    @Help("The folder for the tasks' results and logs.")
    String results();

    /** Replaces the image's own command. */
    @Help("The container's command, as a list of words. Default: the image's.")
    List<String> command();

    /** Whose GPUs the container gets. */
    @Help("Whose GPUs the container gets.")
    @Value.Default
    default Container.Gpus gpus() {
        return Container.Gpus.AMD;
    }

    /** By default, the first that works on the node and can run the archive. */
    @Help("Default: the first that works on the node.")
    Optional<Container.Engine> engine();

    /** Further arguments for the engine's {@code run}. */
    @Help("Further arguments for the engine's run command.")
    List<String> extraArgs();

    /** The most tasks that run at once. */
    @Help("The most tasks that run at once.")
    OptionalInt concurrency();

    /** Whether the tasks that {@link #results} shows to have passed are left out. */
    @Help("Leave out the tasks that have already passed in the results folder.")
    @Value.Default
    default boolean failedOnly() {
        return false;
    }

    /** What each task asks of Slurm. It gets one node, and has that to itself unless {@code exclusive} is false. */
    @Help("What each task asks of Slurm.")
    @Value.Default
    default JobResources slurm() {
        return JobResources.defaults();
    }

    /** Refuses a farm that could not be submitted. */
    @Value.Check
    default void check() {
        Map.of("tasks", tasks(), "archive", archive(), "results", results()).forEach((key, path) -> {
            SbatchDirectives.checkFolder(key, path);
            checkArgument(
                    path.matches("(/|~/).*"), "%s must start with / or ~/, since it is a path on the cluster", key);
        });
        checkArgument(!results().contains(":"), "results cannot hold a colon, which container engines split at");
        Container unused = FarmPlan.container(this);
        checkArgument(concurrency().orElse(1) >= 1, "concurrency must be at least 1");
        checkArgument(
                slurm().nodes().orElse(1) == 1
                        && SbatchDirectives.hosts(slurm().include()).size() <= 1,
                "each task runs on one node; to choose among nodes, use slurm.exclude, constraint or partition");
    }

    /** Starts an empty farm. It needs its three paths. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link TaskFarm}. */
    final class Builder extends ImmutableTaskFarm.Builder {}
}
