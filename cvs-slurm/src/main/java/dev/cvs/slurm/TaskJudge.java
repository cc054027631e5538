package dev.cvs.slurm;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Turns the results of tasks into an outcome. A task is named by a label. Its node is only a label too: that a task
 * failed there is no evidence against the node.
 */
final class TaskJudge {
    static final Metric EXIT_CODE = Metric.neutral("exit_code", "", "task", "ran_on");
    static final Metric ELAPSED = Metric.lower("elapsed", "s", "task");

    private static final int MAX_NAME_LENGTH = 100;

    private final Outcome.Builder outcome = Outcome.builder();
    private final Set<String> fileNames = new HashSet<>();

    private final boolean overdue;

    private TaskJudge(boolean overdue) {
        this.overdue = overdue;
    }

    /** With {@code overdue}, the job has passed its own deadline, for which a task that was left waiting is not to blame. */
    static Outcome.Builder outcome(List<TaskResult> results, boolean overdue) {
        TaskJudge judge = new TaskJudge(overdue);
        results.forEach(task -> task.status().ifPresent(status -> judge.add(task, status)));
        long leftOut = results.stream().filter(task -> task.status().isEmpty()).count();
        if (leftOut > 0) {
            judge.outcome.addFindings(Finding.warning(
                    "left-out",
                    leftOut + " of " + results.size() + " tasks had already passed and were not run again"));
        }
        return judge.outcome;
    }

    private void add(TaskResult task, JobStatus status) {
        Map<String, String> named = Map.of("task", task.name());
        Map<String, String> labels = status.nodes().isEmpty()
                ? named
                : ImmutableMap.of("task", task.name(), "ran_on", status.nodes().get(0));
        Optional<LogLine> lastLine = keepLogs(task);
        task.exitCode()
                .ifPresent(code -> outcome.addMeasurements(
                        EXIT_CODE.measured(code).labelled(labels),
                        ELAPSED.measured((double) status.elapsed().toSeconds()).labelled(named)));
        if (task.verdict() != Verdict.PASS) {
            String message = "task '" + task.name() + "' (job " + status.id()
                    + (status.nodes().isEmpty() ? "" : " on " + status.nodes().get(0)) + ") "
                    + cause(task, status, lastLine);
            outcome.addFindings(Finding.of(task.verdict(), code(task, status), message)
                    .labelled(labels)
                    .shownBy(lastLine.orElse(null)));
        }
    }

    private String code(TaskResult task, JobStatus status) {
        if (status.state() == JobState.TIMEOUT || cutShort(status)) {
            return Finding.TIMEOUT;
        }
        return task.exitCode().orElse(0) != 0 ? "exit-code" : "not-run";
    }

    private String cause(TaskResult task, JobStatus status, Optional<LogLine> lastLine) {
        if (task.exitCode().orElse(0) != 0) {
            return "exited with " + task.exitCode().getAsInt();
        }
        if (cutShort(status)) {
            return "had not finished when the job's time ran out: it was " + status.describe();
        }
        if (status.state() == JobState.FAILED && status.exitCode().isPresent() && lastLine.isPresent()) {
            return "could not be run: " + Ascii.truncate(lastLine.get().text(), 300, "...");
        }
        return "ended as " + status.describe()
                + (task.exitCode().isEmpty() ? ", with no exit code from its container" : "");
    }

    private boolean cutShort(JobStatus status) {
        return overdue && (!status.state().ended() || status.state() == JobState.CANCELLED);
    }

    /** Returns the last line that the task printed. */
    private Optional<LogLine> keepLogs(TaskResult task) {
        Optional<LogLine> last = Optional.empty();
        for (Map.Entry<String, String> log : task.logs().entrySet()) {
            boolean output = log.getKey().equals(TaskResult.OUTPUT);
            String file = fileName(
                    plain(task.name()), output ? "log" : plain(log.getKey().substring("log/".length())));
            outcome.putFiles(file, log.getValue());
            if (output) {
                last = Streams.findLast(LineSplitter.split(file, log.getValue().stripTrailing() + "\n").stream()
                        .filter(line -> !line.text().isBlank()));
            }
        }
        return last;
    }

    private String fileName(String task, String log) {
        String name = task + "." + log;
        for (int copy = 2; !fileNames.add(name); copy++) {
            name = task + "+" + copy + "." + log;
        }
        return name;
    }

    private static String plain(String name) {
        return Ascii.truncate(name.replaceAll("[^\\w.-]|^[.-]", "_"), MAX_NAME_LENGTH, "");
    }
}
