package dev.cvs.report.internal.shared;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.cvs.Numbers;
import dev.cvs.result.Finding;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;

/** Findings of one job that say the same. Those that differ only in the value that missed one limit count as such. */
public final class AlikeFindings {
    private AlikeFindings() {}

    /** In the order of their first members. */
    public static Collection<List<Finding>> of(List<Finding> findings) {
        return findings.stream()
                .collect(groupingBy(
                        finding -> List.of(
                                finding.verdict(),
                                finding.code(),
                                finding.node().isPresent(),
                                finding.metric().isPresent() && finding.value().isPresent()
                                        ? List.of(finding.metric(), finding.limit())
                                        : finding.message()),
                        LinkedHashMap::new,
                        toList()))
                .values();
    }

    /** The message of the one that is furthest from the limit, with the range of their values where those differ. */
    public static String message(List<Finding> alike) {
        DoubleSummaryStatistics range = alike.stream()
                .flatMapToDouble(finding -> finding.value().stream())
                .summaryStatistics();
        String low = Numbers.format(range.getMin());
        String high = Numbers.format(range.getMax());
        String worst = worst(alike).message();
        return range.getCount() == 0 || low.equals(high)
                ? worst
                : worst + "; the " + range.getCount() + " values are " + low + " to " + high;
    }

    public static Finding worst(List<Finding> alike) {
        return Collections.max(
                alike,
                Comparator.comparingDouble(finding ->
                        Math.abs(finding.value().orElse(0) - finding.limit().orElse(0))));
    }
}
