package dev.cvs.cli.internal.view;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.HostList;
import dev.cvs.report.internal.shared.AlikeFindings;
import dev.cvs.report.internal.shared.NextSteps;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.BestCell;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Location;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Shows a result: a table by job and node, what was measured, the findings with their evidence, and the verdict. */
public final class ResultView {
    private static final int FINDINGS_PER_JOB = 12;
    private static final int METRICS_PER_JOB = 12;
    private static final int EVIDENCE_CHARS = 200;
    private static final ImmutableList<Verdict> WORST_FIRST =
            ImmutableList.of(Verdict.FAIL, Verdict.ERROR, Verdict.PASS, Verdict.SKIPPED);

    private final List<String> lines = new ArrayList<>();
    private final Optional<Path> folder;

    private ResultView(Optional<Path> folder) {
        this.folder = folder;
    }

    public static void print(Terminal terminal, RunResult result, Optional<Path> folder, boolean json) {
        terminal.warn(result.warnings());
        if (json) {
            try {
                result.writeJson(terminal.out());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        } else {
            ResultView view = new ResultView(folder);
            view.table(result);
            result.jobs().forEach(view::details);
            view.best(result.best());
            view.verdict(result);
            view.lines.forEach(line -> terminal.out().println(Terminal.harmless(line)));
        }
        terminal.out().flush();
        folder.ifPresent(path -> terminal.err().println("Run folder: " + path));
    }

    private void table(RunResult result) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("JOB", "VERDICT", "TIME", result.nodes().isEmpty() ? "" : "NODES"));
        for (JobResult job : result.jobs()) {
            rows.add(List.of(
                    job.title(), ReportText.verdict(job), ReportText.time(job.seconds()), byVerdict(job.nodes())));
        }
        lines.addAll(Table.lines(rows));
    }

    private void details(JobResult job) {
        List<String> body = new ArrayList<>(measured(job));
        job.location().ifPresent(location -> body.add(searched(location)));
        Optional.ofNullable(job.facts().get(Location.SENSITIVITY)).ifPresent(body::add);
        body.addAll(findings(job));
        if (!body.isEmpty()) {
            lines.add("");
            lines.add(job.title() + ":");
            body.forEach(line -> lines.add("  " + line));
        }
    }

    private static String searched(Location location) {

        long bad = location.groups().stream()
                .filter(group -> group.verdict() != Verdict.PASS)
                .count();
        return ReportText.tally(location) + ", " + bad + " bad; healthy: "
                + (location.healthy().isEmpty() ? "none" : location.healthy());
    }

    private void best(List<BestCell> winners) {
        if (!winners.isEmpty()) {
            lines.add("");
        }
        winners.forEach(best -> lines.add("Best setting of " + best.job() + ": " + ReportText.describe(best)));
    }

    private static List<String> measured(JobResult job) {
        return Table.lines(job.measurements().stream()
                .collect(groupingBy(Measurement::metric, LinkedHashMap::new, toList()))
                .values()
                .stream()
                .limit(METRICS_PER_JOB)
                .map(values -> {
                    DoubleSummaryStatistics range =
                            values.stream().mapToDouble(Measurement::value).summaryStatistics();
                    String low = Numbers.format(range.getMin());
                    String high = Numbers.format(range.getMax());
                    String amount = ((low.equals(high) ? low : low + " to " + high) + " "
                                    + values.get(0).unit())
                            .strip();
                    return List.of(
                            values.get(0).metric(),
                            amount + (values.size() > 1 ? " (" + values.size() + " values)" : ""));
                })
                .toList());
    }

    private List<String> findings(JobResult job) {
        // Each line shows one set of labels.
        List<List<Finding>> alike = AlikeFindings.of(job.findings()).stream()
                .flatMap(same -> Multimaps.asMap(Multimaps.index(same, Finding::labels)).values().stream())
                .sorted(Comparator.comparing(
                        same -> WORST_FIRST.indexOf(same.get(0).verdict())))
                .toList();
        List<String> shown = new ArrayList<>();
        for (List<Finding> same : alike.subList(0, Math.min(alike.size(), FINDINGS_PER_JOB))) {
            Finding first = AlikeFindings.worst(same);
            List<String> nodes = same.stream()
                    .flatMap(finding -> finding.node().stream())
                    .distinct()
                    .toList();
            shown.add((first.blocks() ? first.verdict() : "warning")
                    + (nodes.isEmpty() ? "" : " " + HostList.fold(nodes)) + ": " + AlikeFindings.message(same)
                    + ReportText.shown(first.code(), first.labels()));
            first.evidence()
                    .ifPresent(line -> shown.add(
                            "    " + folder.map(path -> path + "/").orElse("") + line.file() + ":" + line.line() + ": "
                                    + Ascii.truncate(
                                            CharMatcher.whitespace().trimAndCollapseFrom(line.text(), ' '),
                                            EVIDENCE_CHARS,
                                            "...")));
        }
        if (alike.size() > FINDINGS_PER_JOB) {
            shown.add("and " + (alike.size() - FINDINGS_PER_JOB) + " more; the result document has them all");
        }
        return shown;
    }

    private void verdict(RunResult result) {
        lines.add("");
        if (!result.nodes().isEmpty()) {
            NextSteps.of(result).forEach(step -> lines.add("Next:    " + step));
            lines.add("Nodes:   " + byVerdict(result.nodes()));
        }
        lines.add("Verdict: " + result.verdict() + (result.complete() ? "" : " (interrupted)"));
    }

    private static String byVerdict(Map<String, Verdict> nodes) {
        return WORST_FIRST.stream()
                .filter(nodes::containsValue)
                .map(verdict -> verdict + " "
                        + HostList.fold(
                                Maps.filterValues(nodes, verdict::equals).keySet()))
                .collect(joining("   "));
    }
}
