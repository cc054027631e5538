package dev.cvs.cli.internal.submit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.cli.internal.view.Table;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.BatchJob;
import dev.cvs.slurm.JobId;
import dev.cvs.slurm.JobStatus;
import dev.cvs.slurm.PipelineRun;
import dev.cvs.slurm.PipelineSummary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Shows a pipeline: its scripts, its jobs, or its summary. */
record PipelineView(Terminal terminal, boolean json) {
    void printScripts(List<BatchJob> jobs) {
        if (json) {
            ObjectNode document = JsonNodeFactory.instance.objectNode().put("dry_run", true);
            ArrayNode scripts = document.putArray("jobs");
            jobs.forEach(job -> scripts.addObject().put("name", job.name()).put("script", job.toScript()));
            terminal.out().println(document.toPrettyString());
            return;
        }
        for (int i = 0; i < jobs.size(); i++) {
            terminal.out()
                    .println("# Job " + (i + 1) + ": " + jobs.get(i).name() + "\n"
                            + jobs.get(i).toScript());
        }
    }

    void printJobs(PipelineRun run) {
        if (json) {
            ObjectNode document = JsonNodeFactory.instance.objectNode().put("folder", run.folder());
            ArrayNode jobs = document.putArray("jobs");
            run.jobs().forEach((name, id) -> jobs.addObject().put("name", name).put("id", id.toString()));
            terminal.out().println(document.toPrettyString());
        } else {
            Table.lines(run.jobs().entrySet().stream()
                            .map(job -> List.of(job.getValue().toString(), job.getKey()))
                            .toList())
                    .forEach(terminal.out()::println);
        }
    }

    /** Returns its verdict. */
    @CanIgnoreReturnValue
    Verdict printSummary(PipelineSummary summary) {
        terminal.out().print(json ? summary.toJson() : Terminal.harmless(summary.toTable()));
        terminal.out().flush();
        return summary.verdict();
    }

    /** A listener that shows each change of a job's state. */
    Consumer<List<JobStatus>> progress() {
        Map<JobId, String> shown = new HashMap<>();
        return statuses -> statuses.forEach(status -> {
            if (!status.describe().equals(shown.put(status.id(), status.describe()))) {
                terminal.err()
                        .println(ReportText.oneLine(status.id() + " " + status.name() + ": " + status.describe()));
            }
        });
    }
}
