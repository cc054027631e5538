package dev.cvs.report.internal;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import dev.cvs.internal.shared.Diagnoses;
import dev.cvs.report.internal.shared.AlikeFindings;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import java.util.Comparator;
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
 */
record FindingGroup(int cell, JobResult job, List<Finding> findings) {

    private static final int LAST_WORDS_CHARS = 160;

    /** Failures first, then doubts, then warnings. What a job left out is for {@link Overview#untested} to say. */
    static List<FindingGroup> of(RunResult run) {
        return IntStream.range(0, run.jobs().size())
                .boxed()
                .flatMap(cell -> of(cell, run.jobs().get(cell)))
                .filter(group -> group.style().blocks() || !group.code().equals(Finding.NEEDS))
                .sorted(Comparator.comparing(FindingGroup::style))
                .toList();
    }

    private static Stream<FindingGroup> of(int cell, JobResult job) {
        return AlikeFindings.of(job.findings()).stream().map(same -> new FindingGroup(cell, job, same));
    }

    VerdictStyle style() {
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

    /** What a diagnosis makes of the node: {@code culprit}, {@code suspect} or {@code victim}. */
    Optional<String> role() {
        return Optional.ofNullable(labels().get(Diagnoses.ROLE));
    }

    /** Their message, with the range of their values where those differ. */
    String message() {
        return AlikeFindings.message(findings);
    }

    /** The message with the labels. */
    String sentence() {
        return role().map(role -> CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_CAMEL, role) + ": ")
                        .orElse("")
                + message()
                + ReportText.shown(code(), labels());
    }

    /** The line that proves it, where the message alone does not say what happened. */
    Optional<String> lastWords() {
        return findings.get(0)
                .evidence()
                .map(line -> CharMatcher.whitespace().trimAndCollapseFrom(line.text(), ' '))
                .filter(text -> findings.get(0).value().isEmpty()
                        && FindingCards.cells(job, findings.get(0)).isEmpty()
                        && !text.isEmpty()
                        && !message().contains(text))
                .map(text -> Ascii.truncate(text, LAST_WORDS_CHARS, "…"));
    }

    /** The part of it that concerns these nodes, of which it must name one. */
    FindingGroup on(Set<String> nodes) {
        return new FindingGroup(
                cell,
                job,
                findings.stream()
                        .filter(finding ->
                                finding.node().filter(nodes::contains).isPresent())
                        .toList());
    }
}
