package dev.cvs.slurm;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.TextTable;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How the jobs of a pipeline stand.
 *
 * @param entries one for each suite, in order
 */
public record PipelineSummary(List<PipelineSummary.Entry> entries) {
    private static final ImmutableList<String> HEADINGS =
            ImmutableList.of("NAME", "ID", "STATE", "ELAPSED", "EXIT", "VERDICT", "NODES");

    /**
     * One suite's job.
     *
     * @param name also the name of its run folder, within the pipeline's
     * @param result what its run has found so far
     * @param lastWords the last line of its log
     */
    public record Entry(String name, JobStatus status, Optional<RunResult> result, Optional<String> lastWords) {
        /** {@code FAIL} takes a result that says so. {@code PASS} takes a complete one, and Slurm's success too. */
        public Verdict verdict() {
            Verdict found = result.map(RunResult::verdict).orElse(Verdict.ERROR);
            boolean whole = result.filter(RunResult::complete).isPresent() && status.succeeded();
            return found == Verdict.FAIL || (found == Verdict.PASS && whole) ? found : Verdict.ERROR;
        }

        /** Why it did not pass, in one line. */
        public Optional<String> cause() {
            if (verdict() == Verdict.PASS) {
                return Optional.empty();
            }
            // A job that Slurm ended shows only the interruption in its own result.
            boolean ownEnd = status.exitCode().isPresent();
            return result.filter(run -> ownEnd || verdict() == Verdict.FAIL)
                    .flatMap(this::firstFinding)
                    .or(() -> lastWords.filter(words -> ownEnd))
                    .or(() -> Optional.of(status.describe()));
        }

        private Optional<String> firstFinding(RunResult run) {
            return run.jobs().stream()
                    .flatMap(job -> job.findings().stream()
                            .filter(finding -> finding.verdict() == verdict())
                            .map(finding -> job.name()
                                    + finding.node().map(node -> " on " + node).orElse("") + ": " + finding.message()))
                    .findFirst();
        }
    }

    public PipelineSummary {
        entries = List.copyOf(entries);
    }

    /** The worst of the suites' verdicts. It is {@code PASS} only when every one has passed. */
    public Verdict verdict() {
        return entries.stream().map(Entry::verdict).reduce(Verdict::worst).orElse(Verdict.ERROR);
    }

    /** The content of {@code summary.txt}. */
    public String toTable() {
        List<List<String>> rows = Stream.concat(
                        Stream.of(HEADINGS), entries.stream().map(PipelineSummary::row))
                .toList();
        StringBuilder table = new StringBuilder();
        TextTable.lines(rows).forEach(line -> table.append(line).append('\n'));
        table.append('\n');
        entries.forEach(entry -> entry.cause().ifPresent(cause -> table.append(entry.name() + ": " + cause + "\n")));
        List<String> failed = entries.stream()
                .flatMap(entry -> entry.result().stream().flatMap(run -> run.failedNodes().stream()))
                .distinct()
                .toList();
        return table + verdict().name() + (failed.isEmpty() ? "" : "; at fault: " + HostList.fold(failed)) + "\n";
    }

    /** The content of {@code summary.json}. */
    public String toJson() {
        ObjectNode root = JsonNodeFactory.instance
                .objectNode()
                .put("format", 1)
                .put("verdict", verdict().name());
        ArrayNode jobs = root.putArray("jobs");
        for (Entry entry : entries) {
            ObjectNode job = jobs.addObject()
                    .put("name", entry.name())
                    .put("id", entry.status().id().toString())
                    .put("state", entry.status().state().name())
                    .put("seconds", entry.status().elapsed().toSeconds())
                    .put("verdict", entry.verdict().name());
            entry.status().exitCode().ifPresent(code -> job.put("exit_code", code));
            entry.cause().ifPresent(cause -> job.put("cause", cause));
            entry.result().ifPresent(run -> {
                ObjectNode nodes = job.put("result", entry.name() + "/" + RunResult.FILE_NAME)
                        .putObject("nodes");
                run.nodes().forEach((node, verdict) -> nodes.put(node, verdict.name()));
            });
        }
        return root.toPrettyString() + "\n";
    }

    private static List<String> row(Entry entry) {
        JobStatus status = entry.status();
        return List.of(
                entry.name(),
                status.id().toString(),
                status.state().name(),
                Durations.format(status.elapsed()),
                status.exitCode().isPresent()
                        ? Integer.toString(status.exitCode().getAsInt())
                        : "-",
                entry.verdict().name(),
                status.nodes().isEmpty() ? "-" : HostList.fold(status.nodes()));
    }
}
