package dev.cvs.report;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Table;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holds the latest values of each measurement to its first ones, and keeps only those. */
final class DriftWatch {

    private static final int WINDOW = 3;
    private static final double MIN_CHANGE = 0.05;

    private record Subject(String job, Metric metric, Map<String, String> labels) {}

    /** The first values, and then a ring of the latest. */
    private static final class Ends {
        final double[] values = new double[2 * WINDOW];
        int count;

        /** How many runs in a row have been lower than the one before; negative for higher. */
        int falls;

        double last;

        void add(double value) {
            int step = count == 0 ? 0 : Double.compare(last, value);
            falls = step * falls > 0 ? falls + step : step;
            last = value;
            values[count < WINDOW ? count : WINDOW + count % WINDOW] = value;
            count++;
        }

        double[] sorted(int from) {
            return Arrays.stream(values, from, from + WINDOW).sorted().toArray();
        }
    }

    private final Interner<Subject> subjects = Interners.newStrongInterner();
    private final Table<String, Subject, Ends> byNode = HashBasedTable.create();

    void add(RunResult run) {
        for (JobResult job : run.jobs()) {
            Map<String, Metric> metrics = new HashMap<>();
            job.metrics().stream()
                    .filter(metric -> metric.better() != Metric.Better.NEITHER && !metric.incidental())
                    .forEach(metric -> metrics.put(metric.name(), metric));
            // A run has one vote, however often it measured.
            ListMultimap<Ends, Double> values = LinkedListMultimap.create();
            String title = job.title();
            for (Measurement value : job.measurements()) {
                Metric metric = metrics.get(value.metric());
                if (metric != null && Double.isFinite(value.value())) {
                    Subject subject = subjects.intern(new Subject(title, metric, value.labels()));
                    values.put(
                            byNode.row(value.node().orElse("")).computeIfAbsent(subject, unused -> new Ends()),
                            value.value());
                }
            }
            values.asMap().forEach((ends, own) -> ends.add(Statistics.median(own)));
        }
    }

    void forget(String node, Set<String> parts) {
        if (!parts.isEmpty()) {
            byNode.row(node)
                    .keySet()
                    .removeIf(subject ->
                            NodeLedger.isAmong(subject.labels().getOrDefault(Measurement.DEVICE, node), parts));
        }
    }

    /** The latest values must all be worse than all the first: by more than they scatter, or after a steady decline. */
    List<History.Drift> drifts() {
        List<History.Drift> drifts = new ArrayList<>();
        for (Table.Cell<String, Subject, Ends> cell : byNode.cellSet()) {
            Subject subject = requireNonNull(cell.getColumnKey());
            Ends ends = requireNonNull(cell.getValue());
            Metric metric = subject.metric();
            double[] first = ends.sorted(0);
            double[] last = ends.sorted(WINDOW);
            double gap =
                    metric.better() == Metric.Better.HIGHER ? first[0] - last[WINDOW - 1] : last[0] - first[WINDOW - 1];
            History.Drift drift = new History.Drift(
                    requireNonNull(cell.getRowKey()),
                    subject.job(),
                    LabelText.of(metric.name(), subject.labels()),
                    metric.unit(),
                    first[WINDOW / 2],
                    last[WINDOW / 2]);
            if (ends.count >= 2 * WINDOW
                    && gap > 0
                    && (Math.abs(ends.falls) >= 2 * WINDOW - 1
                            || gap > Math.min(first[WINDOW - 1] - first[0], last[WINDOW - 1] - last[0]))
                    && drift.from() != 0
                    && Math.abs(drift.change()) >= MIN_CHANGE) {
                drifts.add(drift);
            }
        }
        drifts.sort(Comparator.comparingDouble(drift -> -Math.abs(drift.change())));
        return drifts;
    }
}
