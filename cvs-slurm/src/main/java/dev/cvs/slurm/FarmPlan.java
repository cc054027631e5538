package dev.cvs.slurm;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.Shell;
import dev.cvs.cluster.Container;
import dev.cvs.internal.shared.Bundled;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A farm as it was found on the cluster.
 *
 * @param farm with absolute paths
 * @param passed the tasks that are left out
 * @param arraySize the most elements that the cluster allows in an array
 */
record FarmPlan(TaskFarm farm, List<String> toRun, List<String> passed, int arraySize) {
    private static final String TASK = Bundled.script(FarmPlan.class, "farm-task.sh");
    private static final Pattern LIMIT = Pattern.compile("(?:MaxArraySize *= *|max_array_tasks=)(\\d{1,9})");
    private static final int HEAD_FIELDS = 5;

    /** The names of an array's tasks are in its script, which Slurm allows a few megabytes. */
    private static final int MAX_ARRAY = 10_000;

    /** Throws a {@link ConfigException} if there is nothing to run, or nothing to run it with. */
    static FarmPlan survey(Slurm slurm, TaskFarm farm) {
        String script = LoginHost.script(
                "farm-survey.sh", Shell.path(farm.tasks()), Shell.path(farm.archive()), Shell.path(farm.results()));
        List<String> fields = LoginHost.fields(slurm.login.runForUser("cannot look at the tasks", script));
        if (fields.size() < HEAD_FIELDS || (fields.size() - HEAD_FIELDS) % 2 != 0) {
            throw new SlurmException(
                    SlurmException.Kind.UNAVAILABLE, "cannot look at the tasks", "the answer is not whole");
        }
        TaskFarm resolved = TaskFarm.builder()
                .from(farm)
                .tasks(fields.get(0))
                .archive(fields.get(1))
                .results(fields.get(2))
                .build();
        Map<String, Boolean> leftOut = new TreeMap<>();
        Lists.partition(fields.subList(HEAD_FIELDS, fields.size()), 2)
                .forEach(task -> leftOut.put(
                        task.get(0), farm.failedOnly() && task.get(1).equals("0")));
        if (leftOut.isEmpty()) {
            throw new ConfigException(
                    "the tasks folder " + resolved.tasks() + " has no sub-folders, so there are no tasks");
        }
        refuseWhileBusy(slurm, fields.get(3), resolved.results());
        return new FarmPlan(
                resolved,
                List.copyOf(Maps.filterValues(leftOut, out -> !out).keySet()),
                List.copyOf(Maps.filterValues(leftOut, out -> out).keySet()),
                arraySize(fields.get(4)));
    }

    /** How the paths begin of the files that hold the numbers of the arrays which this submitter has queued. */
    String receipts(String submitter) {
        return farm.results() + "/.slurm/receipt." + submitter + ".";
    }

    /** The array for these tasks. Under a cap it waits for the one before, since Slurm caps each array by itself. */
    static BatchJob array(TaskFarm farm, List<String> names, Optional<JobId> previous) {
        String script = "tasks=" + Shell.path(farm.tasks()) + " results=" + Shell.path(farm.results()) + "\nnames=("
                + Shell.join(names) + ")\n" + TASK + container(farm).runOnceScript(farm.command());
        return BatchJob.builder("cvs-tasks", script)
                .resources(JobResources.builder()
                        .from(farm.slurm())
                        .nodes(1)
                        .exclusive(farm.slurm().exclusive().orElse(true))
                        .build())
                .workDir(farm.results())
                .logDir(".slurm")
                .array(new JobArray(JobArray.ofSize(names.size()).indices(), farm.concurrency()))
                .afterAny(previous.filter(id -> farm.concurrency().isPresent()).stream()
                        .toList())
                .build();
    }

    /** It refuses an archive that the engine cannot run. */
    static Container container(TaskFarm farm) {
        return Container.builder()
                .archive(farm.archive())
                .gpus(farm.gpus())
                .engine(farm.engine())
                .extraArgs(farm.extraArgs())
                .build();
    }

    /** Two farms in one results folder would read each other's exit codes. */
    private static void refuseWhileBusy(Slurm slurm, String numbers, String results) {
        List<JobId> earlier = Splitter.on(' ')
                .splitToStream(numbers)
                .filter(number -> number.matches("[1-9]\\d{0,9}"))
                .map(JobId::parse)
                .toList();
        for (JobStatus status : slurm.status(earlier)) {
            if (!status.state().ended() && status.state() != JobState.UNKNOWN) {
                throw new ConfigException("job " + status.id() + ", which is " + status.state() + ", still writes to "
                        + results + "; wait for it or cancel it");
            }
        }
    }

    private static int arraySize(String config) {
        int size = LIMIT.matcher(config)
                .results()
                .mapToInt(limit -> Integer.parseInt(limit.group(1)))
                .min()
                .orElse(0);
        if (size == 0) {
            throw new SlurmException(
                    SlurmException.Kind.REFUSED,
                    "cannot submit the tasks",
                    "the cluster's MaxArraySize allows no job arrays");
        }
        return Math.min(size, MAX_ARRAY);
    }
}
