package dev.cvs.internal.engine;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Workload;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Narrows a run to some nodes, and lends them the good nodes of an earlier run.
 *
 * @param subjects the nodes to judge; none stands for all
 */
public record Retest(Set<String> subjects, Optional<RunResult> earlier) {

    static final Retest NONE = new Retest(Set.of(), Optional.empty());

    /** With four, a search or a vote can name one. */
    private static final int TELLING_GROUP = 4;

    private static final Finding NO_PARTNER = Finding.error(
            "no-partner", "the job needs other nodes that answer; name more, or an earlier run in which some passed");

    List<Node> among(List<Node> nodes) {
        return subjects.isEmpty()
                ? nodes
                : nodes.stream().filter(node -> subjects.contains(node.name())).toList();
    }

    /**
     * The good nodes that run the job along with these, if it is one across nodes or has found their fault by comparison.
     *
     * @param all the nodes that the job would have in a whole run
     */
    List<String> partners(JobSpec job, List<String> own, List<String> all) {
        if (!needsCompany(job)) {
            return List.of();
        }
        // Where nodes are compared, the good ones must be the majority, and enough for a group of their own.
        int least = crossesNodes(job) && job.locate().isEmpty()
                ? 1
                : Math.max(own.size() + 1, job.locate().map(Locate::groupSize).orElse(0));
        int wanted = Math.max(TELLING_GROUP - own.size(), least);
        return all.stream().filter(this::isPeer).limit(wanted).toList();
    }

    /** Alone, a node would pass a collective without using its network, and a comparison without being compared. */
    Optional<Finding> lackOfPartners(JobSpec job, List<String> group, List<String> all) {
        return Optional.of(NO_PARTNER).filter(unused -> group.size() == 1 && all.size() > 1 && needsCompany(job));
    }

    /** What the nodes that passed the job then have measured, apart from those that measure it again. */
    List<Measurement> peerValues(JobSpec job, List<String> group) {
        Set<String> again = Set.copyOf(group);
        return before(job)
                .flatMap(result -> result.measurements().stream()
                        .filter(value -> value.node()
                                .filter(node -> result.nodes().get(node) == Verdict.PASS && !again.contains(node))
                                .isPresent()))
                .toList();
    }

    /** The result as that of the subjects alone. A partner's trouble matters only if it kept them from passing. */
    static JobResult without(List<String> partners, JobResult result) {
        if (partners.isEmpty()) {
            return result;
        }
        Set<String> guests = Set.copyOf(partners);
        List<String> heard = partners.stream()
                .filter(node -> result.nodes().get(node) != Verdict.ERROR)
                .toList();
        Map<String, Verdict> own = Maps.filterKeys(result.nodes(), node -> !guests.contains(node));
        boolean uncompared = heard.isEmpty() && own.containsValue(Verdict.PASS);
        Map<String, Verdict> nodes =
                Maps.transformValues(own, verdict -> uncompared && verdict == Verdict.PASS ? Verdict.ERROR : verdict);
        Verdict trouble = nodes.containsValue(Verdict.ERROR) ? Verdict.ERROR : Verdict.PASS;
        List<Finding> findings = Lists.transform(
                result.findings(),
                finding -> finding.node()
                        .filter(guests::contains)
                        .map(guest -> finding.onNobody()
                                .withVerdict(finding.blocks() ? trouble : Verdict.PASS)
                                .withMessage("on the partner " + guest + ": " + finding.message()))
                        .orElse(finding));
        return JobResult.builder()
                .from(result)
                .nodes(nodes)
                .verdict(findings.stream().map(Finding::verdict).reduce(trouble, Verdict::worst))
                .findings(findings)
                .addAllFindings(uncompared ? List.of(NO_PARTNER) : List.of())
                .measurements(Iterables.filter(
                        result.measurements(),
                        value -> value.node().filter(guests::contains).isEmpty()))
                .inventory(Maps.filterKeys(result.inventory(), nodes::containsKey))
                .putFacts(JobResult.PARTNERS, HostList.fold(partners))
                .build();
    }

    /** A job that takes an inventory holds the nodes' parts to each other, and a repair may have changed any. */
    private boolean needsCompany(JobSpec job) {
        return !subjects.isEmpty()
                && (crossesNodes(job)
                        || before(job)
                                .anyMatch(result -> result.findings().stream().anyMatch(this::isComparison)
                                        || result.inventory().keySet().stream().anyMatch(this::isPeer)));
    }

    private boolean isComparison(Finding finding) {
        return finding.blocks()
                && finding.labels().containsKey(Finding.AGAINST)
                && finding.node().filter(subjects::contains).isPresent();
    }

    private boolean isPeer(String node) {
        return !subjects.contains(node)
                && earlier.filter(run -> run.nodes().get(node) == Verdict.PASS).isPresent();
    }

    private static boolean crossesNodes(JobSpec job) {
        return job.locate().isPresent()
                || !Workload.of(job.factory(), job.config()).judgesNodesAlone();
    }

    private Stream<JobResult> before(JobSpec job) {
        return earlier.stream()
                .flatMap(run -> run.jobs().stream())
                .filter(result ->
                        result.name().equals(job.name()) && result.labels().equals(job.labels()));
    }
}
