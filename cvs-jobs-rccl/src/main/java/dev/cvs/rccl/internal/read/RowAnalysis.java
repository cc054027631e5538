package dev.cvs.rccl.internal.read;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.job.Outcome;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Percent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/** What is worked out from a run's rows, alike for a live run and for saved output. See {@link RcclConfig} for the keys. */
public record RowAnalysis(
        int cycles,
        Optional<Percent> bandwidthDip,
        Optional<Percent> latencyDip,
        List<ByteSize> dipSizes,
        OptionalInt nicsPerNode,
        OptionalDouble nicGbps) {
    private static final long MIN_SIZE_WITH_BANDWIDTH = 1 << 20;

    public static RowAnalysis of(RcclConfig config) {
        return new RowAnalysis(
                config.cycles(),
                config.bandwidthDip(),
                config.latencyDip(),
                config.dipSizes(),
                config.nicsPerNode(),
                config.nicGbps());
    }

    public void check() {
        checkArgument(cycles >= 1, "cycles must be at least 1");
        checkArgument(dipSizes.isEmpty() || seeksDips(), "dip_sizes needs bandwidth_dip or latency_dip");
        checkArgument(Set.copyOf(dipSizes).size() != 1, "dip_sizes needs at least two sizes");
        checkArgument(
                Stream.concat(bandwidthDip.stream(), latencyDip.stream()).allMatch(dip -> dip.value() < 100),
                "bandwidth_dip and latency_dip must be below 100%");
        checkArgument(nicsPerNode.isPresent() == nicGbps.isPresent(), "nics_per_node and nic_gbps go together");
        checkArgument(nicsPerNode.orElse(1) >= 1, "nics_per_node must be at least 1");
        checkArgument(nicGbps.orElse(1) > 0 && Double.isFinite(nicGbps.orElse(1)), "nic_gbps must be above 0");
    }

    public boolean seeksDips() {
        return bandwidthDip.isPresent() || latencyDip.isPresent();
    }

    /**
     * The run's measurements, and what is wrong with them.
     *
     * @param whole whether the run itself was sound; if not, what its figures lack is no news
     */
    Outcome apply(BenchmarkRun run, List<Row> rows, int nodes, Map<String, String> labels, boolean whole) {
        List<CycleRows> repeated = CycleRows.of(rows);
        List<Row> means = repeated.stream().map(CycleRows::meanRow).toList();
        List<Measurement> measurements = RcclMetrics.of(run, cycles > 1 ? means : rows, labels);
        Outcome.Builder outcome = Outcome.builder().measurements(measurements);
        if (cycles > 1) {
            outcome.addAllMeasurements(RcclMetrics.deviations(repeated, labels));
        }
        if (whole) {
            noBandwidth(run, rows).ifPresent(finding -> outcome.addFindings(finding.labelled(labels)));
            missingCycles(repeated, labels).ifPresent(outcome::addFindings);
            outcome.addAllFindings(new DipDetector(this, labels).in(means));
            if (nicGbps.isPresent()) {
                outcome.from(new BandwidthShare(nicsPerNode.orElseThrow(), nicGbps.getAsDouble(), nodes, run.ranks)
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
                .filter(size -> size.rows().size() % cycles != 0)
                .findFirst()
                .map(size -> Finding.fail(
                                "cycles",
                                new ByteSize(size.first().size()) + " has "
                                        + size.rows().size() + " results, but " + cycles + " cycles were asked for")
                        .labelled(labels)
                        .shownBy(size.first().line()));
    }
}
