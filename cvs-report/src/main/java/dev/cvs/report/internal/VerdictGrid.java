package dev.cvs.report.internal;

import com.google.common.collect.Lists;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Nodes against jobs, by rack. In a large cluster the nodes of a rack that fared alike share a row, and so do whole
 * racks with nothing wrong, which leaves a row of its own to each fault.
 *
 * @param racks every node, for the map
 * @param bands the table's rows
 */
record VerdictGrid(List<Rack> racks, List<Band> bands) {
    private static final int ONE_ROW_EACH = 16;

    /** A node's verdict in one job or in all, and the id of what explains it; empty if nothing needs explaining. */
    record Cell(VerdictStyle style, String target) {}

    record Tile(String node, Cell cell) {}

    /** The name is empty for nodes that have no rack. */
    record Rack(String name, List<Tile> tiles) {
        long count(VerdictStyle style) {
            return tiles.stream().filter(tile -> tile.cell.style == style).count();
        }
    }

    record Row(List<String> nodes, Cell overall, List<Cell> cells) {}

    /** The rows of one rack, or the one row of several. */
    record Band(List<String> racks, List<Row> rows) {}

    /** A node's row, and what must be equal for it to be shared. */
    private record Line(String node, Row row, List<Object> likeness) {}

    static VerdictGrid of(Overview overview, FindingCards evidence) {
        RunResult run = overview.run();
        List<Line> lines = overview.nodes().entrySet().stream()
                .map(node -> line(node.getKey(), VerdictStyle.of(node.getValue()), run.jobs(), evidence))
                .toList();
        boolean fold = lines.size() > ONE_ROW_EACH;
        List<Rack> racks = new ArrayList<>();
        List<Band> bands = new ArrayList<>();
        Grouping.by(lines, line -> run.racks().getOrDefault(line.node, "")).forEach((rack, members) -> {
            racks.add(new Rack(
                    rack,
                    members.stream()
                            .map(line -> new Tile(line.node, line.row.overall))
                            .toList()));
            bands.add(new Band(
                    List.of(rack),
                    Grouping.by(members, line -> fold ? line.likeness : List.<Object>of(line.node)).values().stream()
                            .map(alike -> merged(Lists.transform(alike, Line::row)))
                            .sorted(Comparator.comparing(row -> fold ? row.overall.style : VerdictStyle.PASS))
                            .toList()));
        });
        return fold ? new VerdictGrid(racks, quietRacksJoined(bands)) : new VerdictGrid(List.of(), bands);
    }

    boolean hasRacks() {
        return bands.stream().anyMatch(band -> !band.racks.equals(List.of("")));
    }

    private static Line line(String node, VerdictStyle overall, List<JobResult> jobs, FindingCards evidence) {
        List<Cell> cells = new ArrayList<>();
        List<Object> likeness = new ArrayList<>();
        for (int cell = 0; cell < jobs.size(); cell++) {
            VerdictStyle style = VerdictStyle.of(jobs.get(cell).nodes().getOrDefault(node, Verdict.SKIPPED));
            FindingCards.Target target =
                    style.blocks() ? evidence.target(cell, Optional.of(node)) : new FindingCards.Target("", "");
            cells.add(new Cell(style, target.id()));
            likeness.add(List.of(style, target.card()));
        }
        String why = cells.stream()
                .filter(cell -> cell.style == overall)
                .map(Cell::target)
                .findFirst()
                .orElse("");
        return new Line(node, new Row(List.of(node), new Cell(overall, why), cells), likeness);
    }

    private static Row merged(List<Row> alike) {
        return new Row(
                alike.stream().flatMap(row -> row.nodes.stream()).toList(), alike.get(0).overall, alike.get(0).cells);
    }

    private static List<Band> quietRacksJoined(List<Band> bands) {
        Predicate<Band> quiet =
                band -> band.rows.size() == 1 && !band.rows.get(0).overall.style.blocks() && !band.racks.contains("");
        Stream<Band> joined =
                Grouping.by(bands.stream().filter(quiet).toList(), band -> band.rows.get(0).cells).values().stream()
                        .map(alike -> new Band(
                                Lists.transform(alike, band -> band.racks.get(0)),
                                List.of(merged(Lists.transform(alike, band -> band.rows.get(0))))));
        return Stream.concat(bands.stream().filter(quiet.negate()), joined).toList();
    }
}
