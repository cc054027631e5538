package dev.cvs.rccl.internal.read;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.math.Stats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/** The rows of one size, type, reduction and placement: one for each cycle. */
public record CycleRows(List<Row> rows) {
    public static List<CycleRows> of(List<Row> rows) {
        return rows.stream()
                .collect(groupingBy(
                        row -> List.of(row.size(), row.type(), row.op(), row.placement()),
                        LinkedHashMap::new,
                        toList()))
                .values()
                .stream()
                .map(CycleRows::new)
                .toList();
    }

    public Row first() {
        return rows.get(0);
    }

    public double mean(ToDoubleFunction<Row> figure) {
        return Stats.of(rows.stream().mapToDouble(figure)).mean();
    }

    /** The sample deviation, or 0 for one cycle. */
    public double deviation(ToDoubleFunction<Row> figure) {
        return rows.size() < 2 ? 0 : Stats.of(rows.stream().mapToDouble(figure)).sampleStandardDeviation();
    }

    /** The mean figures, and all the wrong values. */
    Row meanRow() {
        Row first = first();
        OptionalDouble wrong =
                rows.stream().flatMapToDouble(row -> row.wrong().stream()).reduce(Double::sum);
        return new Row(
                first.size(),
                first.type(),
                first.op(),
                first.placement(),
                mean(Row::time),
                mean(Row::algBw),
                mean(Row::busBw),
                wrong,
                first.checked(),
                first.line());
    }
}
