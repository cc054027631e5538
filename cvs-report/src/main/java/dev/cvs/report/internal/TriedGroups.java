package dev.cvs.report.internal;

import com.google.common.collect.Lists;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Location;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** The groups that {@code locate} tried. */
record TriedGroups(Location location, Metric metric, OptionalDouble cutOff) {
    private static final int ALL_LISTED = 12;
    private static final int CHARTED = 4000;

    static Optional<TriedGroups> of(JobResult job) {
        return job.location()
                .map(location -> new TriedGroups(
                        location,
                        job.metrics().stream()
                                .filter(declared -> declared.name().equals(location.metric()))
                                .findFirst()
                                .orElseGet(() -> Metric.neutral("figure", "")),
                        cutOff(job.findings().stream())));
    }

    /** The figure below which a search took a group for slow. A threshold's limit comes with a metric, and this does not. */
    static OptionalDouble cutOff(Stream<Finding> findings) {
        return findings.filter(finding -> finding.metric().isEmpty())
                .flatMapToDouble(finding -> finding.limit().stream())
                .findFirst();
    }

    String tally() {
        return ReportText.tally(location) + ", compared by " + location.metric();
    }

    /** The groups that did not pass, and the others too if there are few. */
    List<Location.Group> shown() {
        return location.groups().stream().filter(this::isShown).toList();
    }

    List<Location.Group> folded() {
        return location.groups().stream().filter(group -> !isShown(group)).toList();
    }

    String figure(Location.Group group) {
        return group.figure().isPresent()
                ? ReportText.amount(group.figure().getAsDouble(), metric.unit())
                : "not measured";
    }

    /** One chart, unless the table says it all. Of very many groups that passed it has a sample. */
    List<Chart> charts() {
        int every = 1 + location.groups().size() / CHARTED;
        List<String> ticks = new ArrayList<>();
        List<Chart.Point> good = new ArrayList<>();
        List<Chart.Point> bad = new ArrayList<>();
        int seen = 0;
        for (Location.Group group : location.groups()) {
            boolean passed = group.verdict() == Verdict.PASS;
            double figure = group.figure().orElse(Double.NaN);
            if (Double.isFinite(figure) && (!passed || seen++ % every == 0)) {
                (passed ? good : bad).add(new Chart.Point(ticks.size(), figure, "round " + group.round()));
                ticks.add(ReportText.hosts(group.nodes()));
            }
        }
        List<Chart.Trace> traces = Lists.newArrayList(
                new Chart.Trace("passed", Chart.Style.DOTS, good),
                new Chart.Trace("did not pass", Chart.Style.FAILED, bad));
        cutOff.ifPresent(
                y -> traces.add(DistributionCharts.level("cut-off", Chart.Style.LIMIT, y, 0, ticks.size() - 1)));
        return ticks.size() > 2
                ? List.of(new Chart(
                        metric.name() + " by group",
                        "round after round",
                        "group",
                        Chart.yLabel(metric),
                        ticks,
                        traces,
                        ""))
                : List.of();
    }

    private boolean isShown(Location.Group group) {
        return group.verdict() != Verdict.PASS || location.groups().size() <= ALL_LISTED;
    }
}
