package dev.cvs.slurm;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.cvs.Shell;
import dev.cvs.result.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** A {@link TaskFarm} that has been submitted. Use it from one thread at a time. */
public final class FarmRun {
    /** What the logs of all tasks together may take of the runner's memory, and the bounds of one task's share. */
    private static final int SHARED_LOG_BYTES = 16 << 20;

    private static final int MIN_LOG_BYTES = 2 << 10;
    private static final int MAX_LOG_BYTES = 1 << 20;
    private static final int TASKS_PER_COLLECTION = 500;

    private final Slurm slurm;
    private final FarmPlan plan;
    private final List<JobId> arrays;
    private final JobTracker tracker;

    private FarmRun(Slurm slurm, FarmPlan plan, List<JobId> arrays) {
        this.slurm = slurm;
        this.plan = plan;
        this.arrays = arrays;
        tracker = slurm.track(arrays);
    }

    static FarmRun submit(Slurm slurm, FarmPlan plan, String submitter) {
        slurm.login.run(
                "cannot make the tasks' folders",
                LoginHost.script("farm-clear.sh", Shell.quote(plan.farm().results())),
                terminated(plan.toRun()));
        return new FarmRun(slurm, plan, slurm.submitAllOrNone(submitted -> {
            for (List<String> names : Lists.partition(plan.toRun(), plan.arraySize())) {
                BatchJob array = FarmPlan.array(plan.farm(), names, Streams.findLast(submitted.stream()));
                submitted.add(slurm.submitOnce(array, plan.receipts(submitter) + submitted.size()));
            }
        }));
    }

    /** The job arrays: several if the tasks do not fit into one, and none if all had already passed. */
    public List<JobId> jobs() {
        return arrays;
    }

    /** Waits as {@link Slurm#await} does, and returns a result for every task, by name. */
    public List<TaskResult> await(Duration timeout) {
        tracker.await(timeout, statuses -> {});
        return results();
    }

    /** Cancels the tasks that are not over, and waits until they have left the queue. */
    public void cancel() {
        slurm.cancel(Lists.reverse(arrays));
    }

    /** See {@link JobTracker#advance}. */
    boolean advance() {
        return tracker.advance();
    }

    /** The status of each task that was submitted, as of the last look. */
    List<JobStatus> elements() {
        return tracker.latest().stream()
                .flatMap(array -> array.elements().isEmpty() ? Stream.of(array) : array.elements().stream())
                .toList();
    }

    List<TaskResult> results() {
        Map<String, Map<String, String>> files = collect();
        List<JobStatus> elements = elements();
        List<TaskResult> results = new ArrayList<>();
        for (int i = 0; i < elements.size(); i++) {
            String name = plan.toRun().get(i);
            Map<String, String> logs = new LinkedHashMap<>(files.getOrDefault(name, Map.of()));
            Integer code =
                    Ints.tryParse(Strings.nullToEmpty(logs.remove("exit-code")).strip());
            results.add(new TaskResult(
                    name,
                    folder(name),
                    Optional.of(elements.get(i)),
                    code == null ? OptionalInt.empty() : OptionalInt.of(code),
                    logs));
        }
        // An exit code of 0 is not enough to leave a task out next time: Slurm may have ended its job all the same.
        slurm.login.run(
                "cannot mark the tasks that passed",
                "while IFS= read -r -d '' task; do : >\"$task/passed\" || exit; done",
                terminated(results.stream()
                        .filter(task -> task.verdict() == Verdict.PASS)
                        .map(TaskResult::folder)
                        .toList()));
        plan.passed()
                .forEach(name ->
                        results.add(new TaskResult(name, folder(name), Optional.empty(), OptionalInt.of(0), Map.of())));
        return results.stream().sorted(Comparator.comparing(TaskResult::name)).toList();
    }

    private Map<String, Map<String, String>> collect() {
        int limit = Ints.constrainToRange(
                SHARED_LOG_BYTES / Math.max(1, plan.toRun().size()), MIN_LOG_BYTES, MAX_LOG_BYTES);
        String script =
                LoginHost.script("farm-collect.sh", Shell.quote(plan.farm().results()), Integer.toString(limit));
        Map<String, Map<String, String>> files = new HashMap<>();
        for (List<String> names : Lists.partition(plan.toRun(), TASKS_PER_COLLECTION)) {
            String printed = slurm.login.run("cannot read the tasks' logs", script, terminated(names));
            for (List<String> file : Lists.partition(LoginHost.fields(printed), 3)) {
                // A task whose exit code is lost with a broken record cannot pass.
                if (file.size() == 3) {
                    files.computeIfAbsent(file.get(0), task -> new LinkedHashMap<>())
                            .put(file.get(1), file.get(2));
                }
            }
        }
        return files;
    }

    private String folder(String task) {
        return plan.farm().results().replaceFirst("/*$", "/") + task;
    }

    private static String terminated(List<String> names) {
        return names.stream().map(name -> name + '\0').collect(joining());
    }
}
