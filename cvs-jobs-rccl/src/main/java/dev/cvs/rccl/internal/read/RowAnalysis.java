package dev.cvs.rccl.internal.read;

import dev.cvs.ByteSize;
import dev.cvs.job.Outcome;
import dev.cvs.rccl.internal.config.Criteria;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What is worked out from a run's rows, alike for a live run and for saved output. */
record RowAnalysis(Criteria criteria) {
    private static final long MIN_SIZE_WITH_BANDWIDTH = 1 << 20;

    /**
     * The run's measurements, and what is wrong with them.
     *
     * @param whole whether the run itself was sound; if not, what its figures lack is no news
     */
    Outcome apply(BenchmarkRun run, List<Row> rows, int nodes, Map<String, String> labels, boolean whole) {
        List<CycleRows> repeated = CycleRows.of(rows);
        List<Row> means = repeated.stream().map(CycleRows::meanRow).toList();
        List<Measurement> measurements = RcclMetrics.of(run, criteria.cycles() > 1 ? means : rows, labels);
        Outcome.Builder outcome = Outcome.builder().measurements(measurements);
        if (!run.columns.isEmpty()) {
            outcome.putFacts(JobResult.COLUMNS, String.join(", ", run.columns));
        }
        if (criteria.cycles() > 1) {
            outcome.addAllMeasurements(RcclMetrics.deviations(repeated, labels));
        }
        if (whole) {
            noBandwidth(run, rows).ifPresent(finding -> outcome.addFindings(finding.labelled(labels)));
            missingCycles(repeated, labels).ifPresent(outcome::addFindings);
            outcome.addAllFindings(new DipDetector(criteria, labels).in(means));
            if (criteria.nicGbps().isPresent()) {
                outcome.from(new BandwidthShare(
                                criteria.nicsPerNode().orElseThrow(),
                                criteria.nicGbps().getAsDouble(),
                                nodes,
                                run.ranks)
                        .shares(measurements, labels));
            }
        }
        return outcome.build();
    }

    /** The table rounds the bandwidth of small messages to 0, but not their average. */
    private static Optional<Finding> noBandwidth(BenchmarkRun run, List<Row> rows) {
        Optional<Finding> stalled = rows.stream()
                .filter(row -> row.size() >= MIN_SIZE_WITH_BANDWIDTH && row.busBw() == 0)
                .findFirst()
                .map(row -> Finding.fail("no-throughput", "the bus bandwidth is 0 at " + new ByteSize(row.size()))
                        .shownBy(row.line()));
        if (stalled.isPresent() || run.averageBusBw > 0 || rows.stream().anyMatch(row -> row.busBw() > 0)) {
            return stalled;
        }
        return Optional.of(Finding.error("no-throughput", "the bus bandwidth is 0 at every size; raise max_size")
                .shownBy(run.average));
    }

    /** Several small sizes may be rounded to one, which then has a multiple of the rows. */
    private Optional<Finding> missingCycles(List<CycleRows> repeated, Map<String, String> labels) {
        return repeated.stream()
                .filter(size -> size.rows().size() % criteria.cycles() != 0)
                .findFirst()
                .map(size -> Finding.fail(
                                "cycles",
                                new ByteSize(size.first().size()) + " has "
                                        + size.rows().size() + " results, but " + criteria.cycles()
                                        + " cycles were asked for")
                        .labelled(labels)
                        .shownBy(size.first().line()));
    }
}
