package dev.cvs.cli.internal.view;

import dev.cvs.internal.shared.TextTable;
import dev.cvs.report.internal.shared.ReportText;
import java.util.List;

/** Lines up columns whose text may come from a node. */
public final class Table {
    private Table() {}

    public static List<String> lines(List<List<String>> cells) {
        return TextTable.lines(cells.stream()
                .map(row -> row.stream().map(ReportText::oneLine).toList())
                .toList());
    }
}
