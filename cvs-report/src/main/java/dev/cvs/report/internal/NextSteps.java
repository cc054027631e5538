package dev.cvs.report.internal;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.Map;
import java.util.Optional;

/** What to do about a finding, by its code. The page of finding codes is made from the same table. */
final class NextSteps {

    /** The label by which a finding gives its own advice. */
    static final String LABEL = "next";

    private static final ImmutableMap<String, String> BY_CODE = Bundled.text(NextSteps.class, "findings.tsv")
            .lines()
            .filter(line -> !line.startsWith("#"))
            .map(Splitter.on('\t')::splitToList)
            .flatMap(row -> Splitter.on(' ').splitToStream(row.get(0)).map(code -> Map.entry(code, row.get(2))))
            .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));

    private NextSteps() {}

    static String of(Finding finding) {
        return Optional.ofNullable(finding.labels().get(LABEL))
                .or(() -> Optional.ofNullable(
                        BY_CODE.get(finding.labels().containsKey("severity") ? "xid-N" : finding.code())))
                .orElse(
                        finding.verdict() == Verdict.FAIL && finding.node().isPresent()
                                ? "Take the node out of service, mend it, and retest it with --failed-in."
                                : "Read the evidence, remove the cause, and run it again.");
    }
}
