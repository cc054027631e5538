package dev.cvs.slurm;

import static java.util.stream.Collectors.joining;

import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.NamedJobType;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code slurm-tasks} job type: a {@link TaskFarm}, submitted from the job's first node. */
public final class SlurmTasksJobFactory extends NamedJobType<TaskFarm> implements TrainingJobFactory<TaskFarm> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public SlurmTasksJobFactory() {
        super(
                "slurm-tasks",
                "Runs each task of a folder in a container, as one element of a Slurm job array.",
                TaskFarm.class);
    }

    @Override
    public List<Metric> metrics(TaskFarm config) {
        return List.of(TaskJudge.EXIT_CODE, TaskJudge.ELAPSED);
    }

    @Override
    public TrainingJob create(JobContext context, TaskFarm config) {
        return new SlurmTasksJob(context, config);
    }

    @Override
    public Map<String, String> plan(TaskFarm config, List<Node> nodes) {
        String directives = FarmPlan.array(config, List.of("TASK"), Optional.empty())
                .toScript()
                .lines()
                .filter(line -> line.startsWith("#SBATCH") && !line.contains("--array="))
                .collect(joining("\n", "", "\n"));
        return Map.of(
                nodes.get(0).name(),
                "# An array element for each folder in " + config.tasks() + " runs " + config.archive()
                        + (config.command().isEmpty() ? "" : " with " + Shell.join(config.command())) + "\n"
                        + directives);
    }
}
