package dev.cvs.internal.engine;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.internal.shared.HostList;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Takes the partners of a retest out of a job's result. */
final class SubjectResults {
    /** The fact that lists the partners that did not pass. */
    static final String BAD_PARTNERS = "partners that did not pass";

    private SubjectResults() {}

    /** The result as that of the subjects alone. A partner's trouble matters only if it kept them from passing. */
    static JobResult without(List<String> partners, JobResult result) {
        if (partners.isEmpty()) {
            return result;
        }
        Set<String> guests = Set.copyOf(partners);
        Set<String> outvoted = result.findings().stream()
                .filter(finding -> finding.blocks() && finding.labels().containsKey(Finding.AGAINST))
                .flatMap(finding -> finding.node().stream())
                .collect(toSet());
        Map<String, Verdict> own = Maps.filterKeys(result.nodes(), node -> !guests.contains(node));
        // The subjects may be the majority, and then it is the good nodes that look odd.
        boolean uncompared = own.containsValue(Verdict.PASS)
                && partners.stream()
                        .allMatch(node -> result.nodes().get(node) == Verdict.ERROR || outvoted.contains(node));
        // Where only the head reports, its failure is that of the group.
        boolean headFailed = result.findings().stream().anyMatch(Finding::blocks)
                && own.values().stream().allMatch(Verdict.SKIPPED::equals);
        Map<String, Verdict> nodes = Maps.transformValues(
                own, verdict -> headFailed || (uncompared && verdict == Verdict.PASS) ? Verdict.ERROR : verdict);
        Verdict trouble = nodes.containsValue(Verdict.ERROR) ? Verdict.ERROR : Verdict.PASS;
        List<Finding> findings = Lists.transform(
                result.findings(),
                finding -> finding.node()
                        .filter(guests::contains)
                        .map(guest -> finding.onNobody()
                                .withVerdict(finding.blocks() ? trouble : Verdict.PASS)
                                .withMessage("on the partner " + guest + ": " + finding.message()))
                        .orElse(finding));
        List<String> bad = partners.stream()
                .filter(node -> result.nodes().get(node) == Verdict.FAIL
                        || result.nodes().get(node) == Verdict.ERROR)
                .toList();
        return JobResult.builder()
                .from(result)
                .nodes(nodes)
                .verdict(Stream.concat(
                                findings.stream().filter(Finding::blocks).map(Finding::verdict),
                                nodes.values().stream())
                        .reduce(Verdict.SKIPPED, Verdict::worst))
                .findings(findings)
                .addAllFindings(uncompared ? List.of(Company.NO_PARTNER) : List.of())
                .measurements(Iterables.filter(
                        result.measurements(),
                        value -> value.node().filter(guests::contains).isEmpty()))
                .inventory(Maps.filterKeys(result.inventory(), nodes::containsKey))
                .putFacts(JobResult.PARTNERS, HostList.fold(partners))
                .putAllFacts(bad.isEmpty() ? Map.of() : Map.of(BAD_PARTNERS, HostList.fold(bad)))
                .build();
    }
}
