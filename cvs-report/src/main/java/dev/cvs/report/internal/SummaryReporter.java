package dev.cvs.report.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.JobResult;
import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code summary.md}: the report's first screen, short enough for a ticket. */
public final class SummaryReporter implements Reporter {
    private static final int ITEMS = 10;
    private static final int REASONS = 3;
    private static final int JOBS = 20;
    private static final int LINE_CHARS = 240;

    /** For {@link ServiceLoader}. */
    public SummaryReporter() {}

    @Override
    public String fileName() {
        return "summary.md";
    }

    @Override
    public void write(RunResult result, OutputStream out) throws IOException {
        List<FindingGroup> groups = FindingGroup.of(result);
        Overview overview = Overview.of(result, groups);
        List<String> lines = new ArrayList<>();
        lines.add("# " + result.verdict() + ": " + overview.headline());
        lines.add("");
        lines.add("Suite " + code(result.name()) + ", started " + ReportText.date(result.started()) + ", took "
                + ReportText.time(result.seconds()) + ".");
        section(lines, "What is wrong", overview.trouble(), trouble -> describe(overview, trouble));
        for (VerdictStyle style : List.of(VerdictStyle.FAIL, VerdictStyle.ERROR)) {
            if (overview.count(style) > 0) {
                lines.addAll(List.of(
                        "",
                        "All nodes that are " + style + ":",
                        "",
                        "    " + ReportText.oneLine(overview.hostList(style))));
            }
        }
        section(lines, "Not tested", overview.untested(), gap -> "- " + escaped(gap));
        section(lines, "Warnings", warnings(result, groups), warning -> "- " + warning);
        lines.addAll(jobs(result.jobs()));
        out.write((String.join("\n", lines) + "\n").getBytes(UTF_8));
    }

    private static <T> void section(List<String> lines, String title, List<T> items, Function<T, String> describe) {
        if (!items.isEmpty()) {
            lines.addAll(List.of("", "## " + title, ""));
            ReportText.first(ITEMS, items).forEach(item -> lines.add(describe.apply(item)));
            if (items.size() > ITEMS) {
                lines.add("- and " + (items.size() - ITEMS) + " more in report.html");
            }
        }
    }

    private static List<String> warnings(RunResult result, List<FindingGroup> groups) {
        return Stream.concat(
                        result.warnings().stream().map(SummaryReporter::code),
                        groups.stream()
                                .filter(group -> group.style() == VerdictStyle.WARNING)
                                .map(group -> code(group.job().title())
                                        + (group.nodes().isEmpty()
                                                ? ""
                                                : " on " + code(ReportText.hosts(group.nodes())))
                                        + ": " + code(group.sentence())))
                .toList();
    }

    private static String describe(Overview overview, Overview.Trouble trouble) {
        String racks = overview.racksOf(trouble.nodes());
        StringBuilder item = new StringBuilder("- **" + trouble.style() + "** ")
                .append(trouble.nodes().isEmpty() ? "no node named" : code(ReportText.hosts(trouble.nodes())))
                .append(racks.isEmpty() ? "" : " in rack " + code(racks));
        for (FindingGroup reason : ReportText.first(REASONS, trouble.reasons())) {
            item.append("\n  - ")
                    .append(code(reason.job().title()))
                    .append(": ")
                    .append(code(reason.sentence()))
                    .append(reason.lastWords().map(words -> ": " + code(words)).orElse(""));
            reason.findings()
                    .get(0)
                    .evidence()
                    .ifPresent(line -> item.append(", see ").append(code(ReportText.place(line))));
        }
        if (trouble.reasons().size() > REASONS) {
            item.append("\n  - and ").append(trouble.reasons().size() - REASONS).append(" more");
        }
        return item + "\n  - Next: " + escaped(trouble.nextStep());
    }

    private static List<String> jobs(List<JobResult> jobs) {
        List<String> lines = new ArrayList<>(
                List.of("", "## Jobs", "", "| Job | Verdict | Nodes passed | Time |", "| --- | --- | --- | --- |"));
        List<JobResult> worstFirst = jobs.stream()
                .sorted(Comparator.comparing(job -> VerdictStyle.of(job.verdict())))
                .toList();
        for (JobResult job : jobs.size() > JOBS ? ReportText.first(JOBS, worstFirst) : jobs) {
            lines.add("| " + code(job.title()).replace("|", "\\|")
                    + " | " + ReportText.verdict(job)
                    + " | " + Collections.frequency(job.nodes().values(), Verdict.PASS) + " of "
                    + job.nodes().size()
                    + " | " + ReportText.time(job.seconds()) + " |");
        }
        if (jobs.size() > JOBS) {
            lines.addAll(List.of("", "And " + (jobs.size() - JOBS) + " more in report.html."));
        }
        return lines;
    }

    /** In a code span a tracker finds no markup, link or mention. A backtick would end it. */
    private static String code(String text) {
        return "`" + Ascii.truncate(ReportText.oneLine(text).replace('`', '\''), LINE_CHARS, "…") + "`";
    }

    /** For a sentence of ours with names in it. */
    private static String escaped(String text) {
        return ReportText.oneLine(text).replaceAll("[\\\\`*_\\[\\]<>&#@~|$]|^[-+]", "\\\\$0");
    }
}
