package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ConfigException;
import dev.cvs.Shell;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.immutables.value.Value;

/** Suites that each run as a batch job, and a last job that reports on them however they end. */
@Value.Immutable
public interface Pipeline {
    /** How the suites' jobs depend on each other. */
    enum Order {
        /** Not at all. */
        PARALLEL,
        /** Each runs if the one before it passed, and is cancelled otherwise. */
        CHAINED,
        /** Each runs when the one before it has ended, in any way. */
        SEQUENTIAL
    }

    /**
     * A Java program that takes the arguments of {@code cvs}.
     *
     * @param classPath jars and folders on the runner
     * @param mainClass for {@code cvs.jar}, the {@code Main-Class} of its manifest
     */
    record Program(List<Path> classPath, String mainClass) {
        public Program {
            classPath = List.copyOf(classPath);
        }
    }

    /** Suite files on the runner. They are copied to the cluster, with the files that they name by a relative path. */
    List<Path> suites();

    /** A new or empty folder for everything, on a file system that the login node shares with the nodes. */
    String folder();

    /** How the suites' jobs depend on each other. */
    @Value.Default
    default Order order() {
        return Order.PARALLEL;
    }

    /** What each suite's job asks of Slurm. It has its nodes to itself unless {@code exclusive} is false. */
    @Value.Default
    default JobResources resources() {
        return JobResources.defaults();
    }

    /** Variables for every job. */
    @Value.Redacted
    Map<String, String> exports();

    /** Jobs that must succeed before any suite runs. */
    List<JobId> afterOk();

    /** Jobs that must end before any suite runs. */
    List<JobId> afterAny();

    /** A cluster file on the runner, with {@code orchestrator: slurm}, that the suites run with. */
    Optional<Path> clusterFile();

    /** The {@code cvs} command on the nodes, unless there is a {@link #program}. */
    @Value.Default
    default String cvs() {
        return "cvs";
    }

    /** Copied to the cluster and run in place of an installed {@code cvs}. The nodes need Java. */
    Optional<Program> program();

    /** Refuses a pipeline with nothing to run. */
    @Value.Check
    default void check() {
        checkArgument(!suites().isEmpty(), "a pipeline needs at least one suite");
        SbatchDirectives.checkFolder("the pipeline's folder", folder());
        SbatchDirectives.checkLine("the cvs command", cvs());
        exports().keySet().forEach(Shell::checkVariableName);
    }

    /**
     * The batch jobs, with the report job last, worked out without connecting. They depend on each other as if they were
     * numbered from 1.
     *
     * @throws ConfigException if a file cannot be read
     */
    default List<BatchJob> preview() {
        PipelineJobs jobs = new PipelineJobs(this, PipelineInputs.of(this), folder());
        List<BatchJob> preview = new ArrayList<>();
        Function<BatchJob, JobId> numbering = job -> {
            preview.add(job);
            return JobId.of(preview.size());
        };
        preview.add(jobs.report(jobs.submitSuites(numbering).values()));
        return List.copyOf(preview);
    }

    /** Starts a pipeline that keeps everything in this folder. */
    static Builder builder(String folder) {
        return new Builder().folder(folder);
    }

    /** Builds a {@link Pipeline}. */
    final class Builder extends ImmutablePipeline.Builder {}
}
