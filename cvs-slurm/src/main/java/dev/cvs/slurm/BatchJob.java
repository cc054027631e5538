package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Shell;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * A job for {@code sbatch}. No value but the {@link #script} is ever read as a directive or a command.
 *
 * <p>Slurm never runs it a second time, so a lost node ends it as {@link JobState#NODE_FAIL}. Paths and {@code ~}
 * resolve on the login node, and must be on a file system that the nodes share with it.
 */
@Value.Immutable
public interface BatchJob {
    /** What squeue calls it. */
    String name();

    /** A bash script. An {@code #SBATCH} line in it has no effect. */
    String script();

    /** What it asks of Slurm. */
    @Value.Default
    default JobResources resources() {
        return JobResources.defaults();
    }

    /** Variables, set after the modules are loaded; see {@link Shell#exports}. Slurm keeps them with the script. */
    @Value.Redacted
    Map<String, String> exports();

    /** The folder in which it starts, which must exist. By default, the one in which the orchestrator's commands do. */
    Optional<String> workDir();

    /**
     * Its output goes to {@code LOG_DIR/NUMBER/output.log}, and an array element's to {@code LOG_DIR/NUMBER/INDEX.log}.
     * The job's folder is made before it can start. A relative path starts at the {@link #workDir}.
     */
    @Value.Default
    default String logDir() {
        return "slurm-logs";
    }

    /** Makes it an array. */
    Optional<JobArray> array();

    /**
     * Jobs that must all succeed first; if one does not, this job is cancelled. An id with several elements stands for
     * its whole array.
     */
    List<JobId> afterOk();

    /** Jobs that must all end first, in any way. */
    List<JobId> afterAny();

    /** Whether it goes on when a node other than the script's own is lost. The script then answers for that loss. */
    @Value.Default
    default boolean survivesNodeLoss() {
        return false;
    }

    /** Refuses what cannot be put into a directive. */
    @Value.Check
    default void check() {
        SbatchDirectives.checkLine("name", name());
        checkArgument(!script().isBlank(), "the script is empty");
        checkArgument(script().indexOf('\0') < 0, "a script cannot hold a NUL character");
        exports().keySet().forEach(Shell::checkVariableName);
        workDir().ifPresent(folder -> SbatchDirectives.checkFolder("the working folder", folder));
        SbatchDirectives.checkFolder("the log folder", logDir());
    }

    /** The whole script that Slurm is given, with its directives. */
    default String toScript() {
        return SbatchDirectives.script(this);
    }

    /** Starts a job that runs the script. */
    static Builder builder(String name, String script) {
        return new Builder().name(name).script(script);
    }

    /** Builds a {@link BatchJob}. */
    final class Builder extends ImmutableBatchJob.Builder {}
}
