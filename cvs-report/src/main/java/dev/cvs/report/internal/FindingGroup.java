package dev.cvs.report.internal;

import com.google.common.collect.Lists;
import dev.cvs.Numbers;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Findings of one job that say the same. Those that differ only in the measured value count as such.
 *
 * @param cell the job's position in the run
 * @param quotes those of the job's findings that quote a value
 */
record FindingGroup(int cell, JobResult job, List<Finding> findings, Map<Finding, Quote> quotes) {

    /** Failures first, then doubts, then warnings. What a job left out is for {@link Overview#untested} to say. */
    static List<FindingGroup> of(RunResult run) {
        return IntStream.range(0, run.jobs().size())
                .boxed()
                .flatMap(cell -> of(cell, run.jobs().get(cell)))
                .filter(group -> group.mark().blocks() || !group.code().equals(Finding.NEEDS))
                .sorted(Comparator.comparing(FindingGroup::mark))
                .toList();
    }

    private static Stream<FindingGroup> of(int cell, JobResult job) {
        boolean aboutValues =
                job.findings().stream().anyMatch(finding -> finding.metric().isPresent());
        Map<Finding, Quote> quotes = aboutValues ? Readings.quotes(job) : Map.of();
        return Grouping.by(
                        job.findings(),
                        finding -> List.of(
                                finding.verdict(),
                                finding.code(),
                                finding.node().isPresent(),
                                Optional.ofNullable(quotes.get(finding))
                                        .map(quote -> quote.with(""))
                                        .orElse(finding.message())))
                .values()
                .stream()
                .map(same -> new FindingGroup(cell, job, same, quotes));
    }

    VerdictStyle mark() {
        return VerdictStyle.of(findings.get(0));
    }

    String code() {
        return findings.get(0).code();
    }

    List<String> nodes() {
        return findings.stream()
                .flatMap(finding -> finding.node().stream())
                .distinct()
                .toList();
    }

    /** The labels that all of them have. */
    Map<String, String> labels() {
        return Grouping.shared(Lists.transform(findings, Finding::labels));
    }

    /** Their message, with the range of their values where those differ. */
    String message() {
        Quote first = quotes.get(findings.get(0));
        DoubleSummaryStatistics range = findings.stream()
                .flatMap(finding -> Stream.ofNullable(quotes.get(finding)))
                .mapToDouble(Quote::value)
                .summaryStatistics();
        String low = Numbers.format(range.getMin());
        String high = Numbers.format(range.getMax());
        return first == null ? findings.get(0).message() : first.with(low.equals(high) ? low : low + " to " + high);
    }

    /** The message with the labels. */
    String sentence() {
        Map<String, String> labels = labels();
        return message() + (labels.isEmpty() ? "" : " (" + ReportText.labels(labels) + ")");
    }

    /** The part of it that concerns these nodes, of which it must name one. */
    FindingGroup on(Set<String> nodes) {
        return new FindingGroup(
                cell,
                job,
                findings.stream()
                        .filter(finding ->
                                finding.node().filter(nodes::contains).isPresent())
                        .toList(),
                quotes);
    }
}
