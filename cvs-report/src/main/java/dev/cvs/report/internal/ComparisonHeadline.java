package dev.cvs.report.internal;

import dev.cvs.internal.shared.Statistics;
import dev.cvs.report.Change;
import dev.cvs.report.Comparison;
import dev.cvs.report.internal.shared.ReportText;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Says in a few words what changed between two runs. */
public final class ComparisonHeadline {
    private ComparisonHeadline() {}

    /** See {@link Comparison#headline}. */
    public static String of(Comparison comparison) {
        int regressed = comparison.changes(Change.Kind.REGRESSED).size();
        int gone = comparison.changes(Change.Kind.DISAPPEARED).size();
        int jobs = comparison.jobsThatNoLongerPass().size();
        int nodes = comparison.nodesThatNoLongerPass().size();
        return switch (comparison.verdict()) {
            case FAIL ->
                ReportText.joined(
                        ", ",
                        regressed == 0 ? "" : regressions(comparison.changes(Change.Kind.REGRESSED)),
                        gone == 0 ? "" : ReportText.count(gone, "measurement") + " gone",
                        jobs == 0 ? "" : ReportText.count(jobs, "job") + " no longer passing",
                        nodes == 0 ? "" : ReportText.count(nodes, "node") + " no longer passing");
            case PASS -> "No regression beyond " + comparison.tolerance();
            case ERROR, SKIPPED ->
                comparison.run().complete() ? "The runs have no measurement in common" : "The later run did not finish";
        };
    }

    /** The metric that regressed most often, such as {@code copy_bw fell 12% on 23 nodes}, and how many others did. */
    private static String regressions(List<Change> all) {
        Collection<List<Change>> byMetric =
                Grouping.by(all, change -> change.metric().name()).values();
        List<Change> most = Collections.max(byMetric, Comparator.comparingInt(List::size));
        double[] shares = most.stream()
                .flatMapToDouble(change -> change.relative().stream())
                .toArray();
        double usual = shares.length == 0 ? 0 : Statistics.median(shares);
        List<String> nodes = most.stream()
                .flatMap(change -> change.node().stream())
                .distinct()
                .toList();
        return most.get(0).metric().name()
                + (usual == 0
                        ? " became worse"
                        : (usual < 0 ? " fell " : " rose ") + Math.round(100 * Math.abs(usual)) + "%")
                + (nodes.isEmpty()
                        ? ""
                        : " on " + (nodes.size() == 1 ? nodes.get(0) : ReportText.count(nodes.size(), "node")))
                + (byMetric.size() == 1
                        ? ""
                        : ", " + ReportText.count(byMetric.size() - 1, "other metric") + " regressed");
    }
}
