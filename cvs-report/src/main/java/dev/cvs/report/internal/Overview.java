package dev.cvs.report.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.cvs.internal.shared.Diagnoses;
import dev.cvs.internal.shared.HostList;
import dev.cvs.report.internal.shared.NextSteps;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a reader must know first: the verdict, which nodes are bad and why, and what was not tested.
 *
 * @param nodes the verdict of every node
 * @param trouble failures first
 * @param untested one sentence for each thing about which the run says nothing
 */
record Overview(RunResult run, Map<String, Verdict> nodes, List<Trouble> trouble, List<String> untested) {
    /** Nodes that have the same things wrong with them. Without nodes, what a job found and could pin on nobody. */
    record Trouble(VerdictStyle style, List<String> nodes, List<FindingGroup> reasons) {

        String nextStep() {
            return NextSteps.of(reasons.get(0).findings().get(0));
        }
    }

    static Overview of(RunResult run, List<FindingGroup> groups) {
        // A result made from saved output knows its nodes only by what the jobs saw.
        Map<String, Verdict> nodes = new LinkedHashMap<>(run.nodes());
        if (nodes.isEmpty()) {
            run.jobs().forEach(job -> job.nodes().forEach((node, its) -> nodes.merge(node, its, Verdict::worst)));
        }
        List<FindingGroup> blocking = groups.stream()
                .filter(group -> group.style().blocks() || group.role().equals(Optional.of("culprit")))
                .toList();
        List<Trouble> trouble = Stream.concat(ofNodes(nodes.keySet(), blocking), ofNobody(blocking))
                .sorted(Comparator.comparing(Trouble::style))
                .toList();
        return new Overview(run, nodes, trouble, untested(run, nodes));
    }

    VerdictStyle style() {
        return VerdictStyle.of(run.verdict());
    }

    int count(VerdictStyle style) {
        return (int) nodes.values().stream()
                .filter(verdict -> VerdictStyle.of(verdict) == style)
                .count();
    }

    /** The whole host list of the nodes with this verdict. */
    String hostList(VerdictStyle style) {
        return HostList.fold(Maps.filterValues(nodes, verdict -> VerdictStyle.of(verdict) == style)
                .keySet());
    }

    /** Its subject is a job, and it never tests a node. */
    boolean isDiagnosis() {
        return isDiagnosis(run);
    }

    private static boolean isDiagnosis(RunResult run) {
        return run.jobs().size() == 1 && run.jobs().get(0).type().equals(Diagnoses.TYPE);
    }

    String headline() {
        if (isDiagnosis()) {
            return run.verdict() == Verdict.PASS
                    ? "The job ended well"
                    : run.jobs().get(0).findings().stream()
                            .findFirst()
                            .map(cause -> (run.verdict() == Verdict.FAIL
                                            ? "The job failed"
                                            : "It is not clear how the job ended")
                                    + cause.node()
                                            .map(node -> ", beginning on " + node)
                                            .orElse(""))
                            .orElse("The job failed");
        }
        if (count(VerdictStyle.FAIL) > 0) {
            return share(VerdictStyle.FAIL) + " failed";
        }
        if (run.verdict() == Verdict.FAIL) {
            return jobs(Verdict.FAIL) + " failed, and no single node is shown to be at fault";
        }
        if (!run.complete()) {
            return "The run did not finish";
        }
        if (run.verdict() == Verdict.PASS) {
            return (count(VerdictStyle.PASS) == 0 ? jobs(Verdict.PASS) : share(VerdictStyle.PASS)) + " passed";
        }
        return count(VerdictStyle.ERROR) > 0
                ? share(VerdictStyle.ERROR) + " could not be judged"
                : "The run could not be judged";
    }

    /** The racks that these nodes are in, as a host list. */
    String racksOf(List<String> some) {
        return ReportText.hosts(some.stream()
                .flatMap(node -> Stream.ofNullable(run.racks().get(node)))
                .distinct()
                .toList());
    }

    private String jobs(Verdict verdict) {
        return ReportText.count(Collections.frequency(Lists.transform(run.jobs(), JobResult::verdict), verdict), "job");
    }

    private String share(VerdictStyle style) {
        String all = ReportText.count(nodes.size(), "node");
        if (count(style) < nodes.size()) {
            return ReportText.number(count(style)) + " of " + all;
        }
        return nodes.size() == 1 ? "The node" : "All " + all;
    }

    private static Stream<Trouble> ofNodes(Set<String> order, List<FindingGroup> groups) {
        Map<String, List<Integer>> reasons = new LinkedHashMap<>();
        order.forEach(node -> reasons.put(node, new ArrayList<>()));
        for (int index = 0; index < groups.size(); index++) {
            for (String node : groups.get(index).nodes()) {
                reasons.computeIfAbsent(node, unused -> new ArrayList<>()).add(index);
            }
        }
        reasons.values().removeIf(List::isEmpty);
        return Grouping.by(reasons.entrySet(), Map.Entry::getValue).entrySet().stream()
                .map(alike -> {
                    List<String> nodes =
                            alike.getValue().stream().map(Map.Entry::getKey).toList();
                    Set<String> members = Set.copyOf(nodes);
                    List<FindingGroup> own = alike.getKey().stream()
                            .map(index -> groups.get(index).on(members))
                            .toList();
                    return new Trouble(own.get(0).style(), nodes, own);
                });
    }

    private static Stream<Trouble> ofNobody(List<FindingGroup> groups) {
        return Grouping.by(
                        groups.stream().filter(group -> group.nodes().isEmpty()).toList(),
                        group -> group.job().name())
                .values()
                .stream()
                .map(reasons -> new Trouble(reasons.get(0).style(), List.of(), reasons));
    }

    private static List<String> untested(RunResult run, Map<String, Verdict> nodes) {
        if (isDiagnosis(run)) {
            return List.of("Only the job's output was read, which cannot show that a node is good.");
        }
        List<String> gaps = new ArrayList<>();
        if (!run.complete()) {
            gaps.add("The run did not finish, so no node counts as vetted.");
        }
        Set<String> idle = Maps.filterValues(nodes, Verdict.SKIPPED::equals).keySet();
        if (!idle.isEmpty()) {
            gaps.add("No job tested " + ReportText.hosts(idle) + ".");
        }
        List<String> tested = List.copyOf(Sets.difference(nodes.keySet(), idle));
        // The files of saved output were never meant to cover each other's nodes.
        if (!run.nodes().isEmpty()) {
            Grouping.by(run.jobs(), job -> leftOut(job, tested)).forEach((left, jobs) -> {
                if (!left.isEmpty()) {
                    gaps.add(names(run, jobs) + " did not test " + left + ".");
                }
            });
        }
        List<JobResult> ungated =
                run.jobs().stream().filter(ReportText::isUngated).toList();
        if (!ungated.isEmpty()) {
            gaps.add(names(run, ungated) + " passed ungated: no limit applied to performance.");
        }
        return gaps;
    }

    /** A host list, with the reason if the job gives one for all of them. */
    private static String leftOut(JobResult job, List<String> nodes) {
        List<String> left = nodes.stream()
                .filter(node -> job.nodes().getOrDefault(node, Verdict.SKIPPED) == Verdict.SKIPPED)
                .toList();
        return ReportText.hosts(left)
                + job.findings().stream()
                        .filter(finding -> finding.code().equals(Finding.NEEDS)
                                && HostList.fold(left).equals(finding.labels().get("nodes")))
                        .map(finding ->
                                ", which did not pass " + finding.labels().get(Finding.NEEDS))
                        .findFirst()
                        .orElse("");
    }

    /** A matrix goes by its name if all of its cells are meant. */
    private static String names(RunResult run, List<JobResult> jobs) {
        Map<String, List<JobResult>> all = Grouping.by(run.jobs(), JobResult::name);
        return Grouping.by(jobs, JobResult::name).entrySet().stream()
                .flatMap(cells -> cells.getValue().size()
                                == all.getOrDefault(cells.getKey(), List.of()).size()
                        ? Stream.of(cells.getKey())
                        : cells.getValue().stream().map(JobResult::title))
                .collect(joining(", "));
    }
}
