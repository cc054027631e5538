package dev.cvs.report.internal;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.math.IntMath;
import dev.cvs.report.Change;
import dev.cvs.report.Comparison;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** The page of a {@link Comparison}: for each job, tables of the later run's values as shares of the reference's. */
public final class Heatmap {
    private static final int ROWS_IN_FULL = 20;
    private static final int ROWS = 60;
    private static final int ROWS_FOLDED = 250;
    private static final int COLUMNS = 64;
    private static final int COLUMNS_ACROSS = 15;
    private static final int STRONG_TOLERANCES = 3;

    /** Without columns, each row has one cell. */
    record Block(String title, String scope, List<String> columns, List<Row> rows, List<Row> folded, int rowsLeftOut) {
        /** A long sweep is wrapped into tables of equal width, so that its end is not out of sight. */
        int columnsPerTable() {
            int count = Math.max(1, columns.size());
            return IntMath.divide(count, IntMath.divide(count, COLUMNS_ACROSS, RoundingMode.UP), RoundingMode.UP);
        }
    }

    /** A cell is empty where neither run has a value. */
    record Row(String name, List<Optional<Change>> cells) {
        Change worst() {
            return cells.stream()
                    .flatMap(Optional::stream)
                    .min(Change.worstFirst())
                    .orElseThrow();
        }
    }

    record Fact(String name, String before, String after) {}

    final Comparison comparison;

    /** The reports of the two runs, where they are known. */
    final List<Path> reports;

    private Heatmap(Comparison comparison, List<Path> reports) {
        this.comparison = comparison;
        this.reports = reports;
    }

    /** See {@link Comparison#toHtml}. */
    public static String html(Comparison comparison, List<Path> reports) {
        return HtmlPages.render("comparison.jte", new Heatmap(comparison, reports));
    }

    static String value(OptionalDouble value, Change change) {
        return value.isPresent()
                ? ReportText.amount(value.getAsDouble(), change.metric().unit())
                : "not measured";
    }

    /** The sign tells better from worse without colour. A share that cannot be computed is never shown as a number. */
    static String text(Change change) {
        String share = change.relative().isPresent() && change.reference().orElse(0) > 0
                ? Math.round(100 + 100 * change.relative().getAsDouble()) + "%"
                : "";
        return switch (change.kind()) {
            case REGRESSED -> "✕ " + (share.isEmpty() ? "worse" : share);
            case DISAPPEARED -> "✕ gone";
            case UNKNOWN -> "unknown";
            case IMPROVED -> "✓ " + (share.isEmpty() ? "better" : share);
            case UNCHANGED -> share.isEmpty() ? "same" : share;
        };
    }

    String style(Change change) {
        boolean strong = Math.abs(change.relative().orElse(1))
                > STRONG_TOLERANCES * comparison.tolerance().fraction();
        return Ascii.toLowerCase(change.kind().name()) + (strong ? " strong" : "");
    }

    /** By job; within a job, the worst first. */
    Map<String, List<Block>> jobs() {
        return new LinkedHashMap<>(
                Maps.transformValues(Grouping.by(comparison.changes(), Change::job), Heatmap::blocks));
    }

    /** The versions and other facts that differ, which is where to look for a cause. */
    List<Fact> facts() {
        Map<String, String> before = facts(comparison.reference());
        Map<String, String> after = facts(comparison.run());
        return Sets.union(before.keySet(), after.keySet()).stream()
                .map(name -> new Fact(name, before.getOrDefault(name, "unknown"), after.getOrDefault(name, "unknown")))
                .filter(fact -> !fact.before.equals(fact.after))
                .toList();
    }

    private static Map<String, String> facts(RunResult run) {
        Map<String, String> facts = new LinkedHashMap<>(run.facts());
        run.jobs().forEach(job -> job.facts().forEach((name, value) -> facts.put(job.name() + ": " + name, value)));
        return facts;
    }

    private static List<Block> blocks(List<Change> job) {
        List<Block> blocks = new ArrayList<>();
        List<Change> single = new ArrayList<>();
        Grouping.by(job, Change::metric).forEach((metric, changes) -> {
            Optional<Axis> axis = Axis.of(Lists.transform(changes, Change::labels))
                    .or(() -> devices(changes))
                    .filter(found -> found.values().size() <= COLUMNS)
                    .filter(found -> changes.stream().allMatch(change -> found.position(change.labels()) >= 0));
            if (axis.isPresent()) {
                blocks.add(table(metric, axis.get(), changes));
            } else {
                single.addAll(changes);
            }
        });
        if (!single.isEmpty()) {
            blocks.add(block("", "", List.of(), Lists.transform(single, Heatmap::row)));
        }
        blocks.sort(Comparator.comparing(block ->
                Collections.min(Lists.transform(block.rows, row -> row.worst().kind()))));
        return blocks;
    }

    private static Optional<Axis> devices(List<Change> changes) {
        List<String> devices = changes.stream()
                .flatMap(change -> Stream.ofNullable(change.labels().get(Measurement.DEVICE)))
                .distinct()
                .toList();
        return devices.size() > 1 ? Optional.of(new Axis(Measurement.DEVICE, devices)) : Optional.empty();
    }

    private static Row row(Change change) {
        return new Row(
                ReportText.joined(
                        " · ", change.metric().name(), change.node().orElse(""), ReportText.labels(change.labels())),
                List.of(Optional.of(change)));
    }

    private static Block table(Metric metric, Axis axis, List<Change> changes) {
        Map<String, String> shared = Grouping.shared(Lists.transform(changes, Change::labels));
        List<Row> rows = new ArrayList<>();
        Grouping.by(
                        changes,
                        change -> Map.entry(
                                change.node().orElse(""), Grouping.without(change.labels(), List.of(axis.label()))))
                .forEach((line, members) -> {
                    List<Optional<Change>> cells =
                            new ArrayList<>(Collections.nCopies(axis.values().size(), Optional.empty()));
                    members.forEach(change -> cells.set(axis.position(change.labels()), Optional.of(change)));
                    rows.add(new Row(
                            ReportText.joined(" · ", line.getKey(), SweepCharts.nameOf(line.getValue(), shared, "")),
                            cells));
                });
        return block(
                metric.name() + " by " + axis.label(),
                ReportText.joined(" · ", Chart.yLabel(metric), ReportText.labels(shared)),
                axis.ticks(),
                rows);
    }

    /** Of too many rows, those that changed are kept, and a few of the others. */
    private static Block block(String title, String scope, List<String> columns, List<Row> rows) {
        List<Row> kept = rows;
        List<Row> folded = List.of();
        if (rows.size() > ROWS_IN_FULL) {
            List<Row> worstFirst = rows.stream()
                    .map(row -> Map.entry(row.worst(), row))
                    .sorted(Map.Entry.comparingByKey(Change.worstFirst()))
                    .map(Map.Entry::getValue)
                    .toList();
            int changed = (int) rows.stream()
                    .filter(row -> row.worst().kind() != Change.Kind.UNCHANGED)
                    .count();
            kept = ReportText.first(Math.min(ROWS, changed + 5), worstFirst);
            folded = ReportText.first(ROWS_FOLDED, ReportText.after(kept.size(), worstFirst));
        }
        return new Block(title, scope, columns, kept, folded, rows.size() - kept.size() - folded.size());
    }
}
