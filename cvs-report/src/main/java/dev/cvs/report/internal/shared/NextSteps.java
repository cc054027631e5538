package dev.cvs.report.internal.shared;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.Diagnoses;
import dev.cvs.result.Finding;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What to do about a finding, by its code. The page of finding codes is made from the same table. */
public final class NextSteps {

    private static final ImmutableMap<String, String> BY_CODE = Bundled.text(NextSteps.class, "findings.tsv")
            .lines()
            .filter(line -> !line.startsWith("#"))
            .map(Splitter.on('\t')::splitToList)
            .flatMap(row -> Splitter.on(' ').splitToStream(row.get(0)).map(code -> Map.entry(code, row.get(2))))
            .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));

    private NextSteps() {}

    public static String of(Finding finding) {
        return Optional.ofNullable(finding.labels().get(Diagnoses.NEXT))
                .or(() -> Optional.ofNullable(
                        BY_CODE.get(finding.labels().containsKey("severity") ? "xid-N" : finding.code())))
                .orElse(
                        finding.verdict() == Verdict.FAIL && finding.node().isPresent()
                                ? "Take the node out of service, mend it, and retest it with --failed-in."
                                : "Read the evidence, remove the cause, and run it again.");
    }

    /** The advice for the worst findings of a run, each once. */
    public static List<String> of(RunResult run) {
        return run.jobs().stream()
                .flatMap(job -> job.findings().stream())
                .filter(Finding::blocks)
                .sorted(Comparator.comparing(finding -> finding.verdict() != Verdict.FAIL))
                .map(NextSteps::of)
                .distinct()
                .limit(3)
                .toList();
    }
}
