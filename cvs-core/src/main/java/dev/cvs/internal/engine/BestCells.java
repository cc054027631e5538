package dev.cvs.internal.engine;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.cvs.result.BestCell;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Names the best setting of each matrix. */
final class BestCells {
    private record Entry(JobResult cell, Measurement measurement) {}

    private BestCells() {}

    /** The winners among the jobs that have run so far. */
    static List<BestCell> of(Suite suite, List<JobResult> results) {
        Map<String, Metric> headlines = new LinkedHashMap<>();
        suite.jobs().forEach(job -> job.factory().headline().ifPresent(metric -> headlines.put(job.name(), metric)));
        ListMultimap<String, JobResult> cells = Multimaps.index(results, JobResult::name);
        List<BestCell> best = new ArrayList<>();
        headlines.forEach((name, metric) -> best.addAll(of(cells.get(name), metric)));
        return best;
    }

    /** The cells share a name. Where a cell has several values, one for each node for instance, its worst counts. */
    private static List<BestCell> of(List<JobResult> cells, Metric headline) {
        Comparator<Entry> rising =
                Comparator.comparingDouble(entry -> entry.measurement().value());
        Comparator<Entry> bestFirst = headline.better() == Metric.Better.LOWER ? rising : rising.reversed();
        Map<Map<String, String>, Map<String, Entry>> contests = new LinkedHashMap<>();
        for (JobResult cell : cells) {
            cell.measurements().stream()
                    .filter(value ->
                            cell.verdict() == Verdict.PASS && value.metric().equals(headline.name()))
                    .forEach(value -> contests.computeIfAbsent(value.labels(), labels -> new LinkedHashMap<>())
                            .merge(cell.title(), new Entry(cell, value), BinaryOperator.maxBy(bestFirst)));
        }
        return contests.values().stream()
                .filter(contest -> contest.size() > 1)
                .map(contest -> contest.values().stream().sorted(bestFirst).toList())
                .map(ranking -> new BestCell(
                        ranking.get(0).cell().name(),
                        ranking.get(0).cell().labels(),
                        ranking.get(0).measurement(),
                        ranking.get(1).measurement().value()))
                .toList();
    }
}
