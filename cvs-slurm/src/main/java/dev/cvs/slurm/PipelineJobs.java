package dev.cvs.slurm;

import com.google.common.collect.Comparators;
import dev.cvs.Shell;
import dev.cvs.internal.shared.Bundled;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The batch jobs of a pipeline. Each starts in its folder.
 *
 * @param folder the pipeline's, as it is to be written into the jobs
 */
record PipelineJobs(Pipeline pipeline, PipelineInputs inputs, String folder) {
    static final String REPORT = "report";

    private static final String OWN_JAVA = Bundled.script(PipelineJobs.class, "own-java.sh");
    private static final Duration REPORT_TIME = Duration.ofMinutes(10);

    /** Submits a job for each suite, in order, and returns their ids by name. */
    Map<String, JobId> submitSuites(Function<BatchJob, JobId> submit) {
        Map<String, JobId> ids = new LinkedHashMap<>();
        List<JobId> previous = List.of();
        for (Map.Entry<String, String> suite : inputs.suites().entrySet()) {
            BatchJob.Builder job = suite(suite.getKey(), suite.getValue());
            if (pipeline.order() == Pipeline.Order.CHAINED) {
                job.addAllAfterOk(previous);
            } else if (pipeline.order() == Pipeline.Order.SEQUENTIAL) {
                job.addAllAfterAny(previous);
            }
            previous = List.of(submit.apply(job.build()));
            ids.put(suite.getKey(), previous.get(0));
        }
        return ids;
    }

    /** It asks for as little as it can in the same place, so that it soon runs. */
    BatchJob report(Collection<JobId> suites) {
        JobResources theirs = pipeline.resources();
        // A module that cannot be loaded fails every suite, and that is what the report is to say.
        String modules = theirs.modules().isEmpty() ? "" : SbatchDirectives.loading(theirs.modules()) + "\n";
        String script = "trap 'rm -rf " + PipelineInputs.FOLDER + "' EXIT\n" + modules + findCvs() + cvs()
                + " submit --report .";
        return job(REPORT, script)
                .resources(JobResources.builder()
                        .partition(theirs.partition())
                        .account(theirs.account())
                        .qos(theirs.qos())
                        .reservation(theirs.reservation())
                        .constraint(theirs.constraint())
                        .exclude(theirs.exclude())
                        .nodes(1)
                        .timeLimit(
                                Comparators.min(REPORT_TIME, theirs.timeLimit().orElse(REPORT_TIME)))
                        .build())
                .afterAny(suites)
                .build();
    }

    /** The job survives the loss of a node, so that the run can name that node and judge the others. */
    private BatchJob.Builder suite(String name, String file) {
        List<String> arguments = new ArrayList<>(List.of("run", file, "--out", name));
        inputs.clusterFile().ifPresent(cluster -> arguments.addAll(List.of("--cluster", cluster)));
        return job(name, findCvs() + "exec " + cvs() + " " + Shell.join(arguments))
                .resources(JobResources.builder()
                        .from(pipeline.resources())
                        .exclusive(pipeline.resources().exclusive().orElse(true))
                        .build())
                .survivesNodeLoss(true)
                .afterOk(pipeline.afterOk())
                .afterAny(pipeline.afterAny());
    }

    private BatchJob.Builder job(String name, String script) {
        return BatchJob.builder(slurmName(name), script).workDir(folder).exports(pipeline.exports());
    }

    static String slurmName(String name) {
        return "cvs-" + name;
    }

    private String findCvs() {
        return pipeline.program().isEmpty()
                ? ""
                : "java=" + Shell.quote(System.getProperty("java.home") + "/bin/java") + "\n" + OWN_JAVA;
    }

    private String cvs() {
        return pipeline.program()
                .map(program -> "\"$java\" -XX:+UseSerialGC "
                        + Shell.join(List.of("-cp", String.join(":", inputs.classPath()), program.mainClass())))
                .orElse(Shell.path(pipeline.cvs()));
    }
}
