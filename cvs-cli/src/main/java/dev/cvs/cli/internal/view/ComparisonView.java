package dev.cvs.cli.internal.view;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.HostList;
import dev.cvs.report.Change;
import dev.cvs.report.Comparison;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** Shows a comparison: a table for each kind of change, and the verdict. */
public final class ComparisonView {
    private static final int ROWS_PER_KIND = 20;
    private static final ImmutableMap<Change.Kind, String> TITLES = ImmutableMap.of(
            Change.Kind.REGRESSED, "Regressions",
            Change.Kind.DISAPPEARED, "Missing from B",
            Change.Kind.IMPROVED, "Improvements",
            Change.Kind.UNKNOWN, "No reference in A");

    private ComparisonView() {}

    public static List<String> lines(Comparison comparison, boolean all) {
        List<String> lines = new ArrayList<>(
                Table.lines(List.of(describe("A", comparison.reference()), describe("B", comparison.run()))));
        TITLES.forEach((kind, title) ->
                lines.addAll(section(title, comparison.changes(kind), all ? Integer.MAX_VALUE : ROWS_PER_KIND)));
        lines.add("");
        if (!comparison.jobsThatNoLongerPass().isEmpty()) {
            lines.add("Passed in A, but not in B: "
                    + ReportText.oneLine(String.join(", ", comparison.jobsThatNoLongerPass())));
        }
        if (!comparison.nodesThatNoLongerPass().isEmpty()) {
            lines.add("Nodes that no longer pass: "
                    + ReportText.oneLine(HostList.fold(comparison.nodesThatNoLongerPass())));
        }
        lines.add("Within " + comparison.tolerance() + ": "
                + comparison.changes(Change.Kind.UNCHANGED).size() + " of "
                + comparison.changes().size() + " measurements");
        lines.add("Verdict: " + comparison.verdict() + ". " + comparison.headline() + ".");
        return lines;
    }

    private static List<String> describe(String side, RunResult run) {
        return List.of(
                side,
                run.name(),
                Instant.ofEpochSecond(run.started().getEpochSecond()).toString(),
                run.verdict() + (run.complete() ? "" : " (not finished)"));
    }

    private static List<String> section(String title, List<Change> changes, int most) {
        if (changes.isEmpty()) {
            return List.of();
        }
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("JOB", "METRIC", "NODE", "A", "B", "CHANGE", "LABELS"));
        changes.stream().limit(most).map(ComparisonView::row).forEach(rows::add);
        List<String> lines = new ArrayList<>(List.of("", title + " (" + changes.size() + "):"));
        Table.lines(rows).forEach(line -> lines.add("  " + line));
        if (changes.size() > most) {
            lines.add("  and " + (changes.size() - most) + " more; --all lists them");
        }
        return lines;
    }

    private static List<String> row(Change change) {
        return List.of(
                change.job(),
                change.metric().name(),
                change.node().orElse("-"),
                amount(change.reference(), change.metric()),
                amount(change.value(), change.metric()),
                change.relative().isPresent()
                        ? String.format(
                                Locale.ROOT, "%+.1f%%", 100 * change.relative().getAsDouble())
                        : "unknown",
                ReportText.labels(change.labels()));
    }

    private static String amount(OptionalDouble value, Metric metric) {
        return value.isPresent() ? Numbers.format(value.getAsDouble(), metric.unit()) : "-";
    }
}
