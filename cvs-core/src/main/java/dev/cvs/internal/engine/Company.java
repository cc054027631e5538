package dev.cvs.internal.engine;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.internal.locate.GroupRun;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Workload;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The good nodes beside which a suite judges the subjects of a {@link Retest}. */
final class Company {
    /** With four, a search or a vote can name one. */
    private static final int TELLING_GROUP = 4;

    private static final Finding NO_PARTNER = Finding.error(
            "no-partner",
            "the job needs good nodes to run or to compare with; name more nodes, or an earlier run in which some passed");

    private final Set<String> subjects;
    private final Optional<RunResult> earlier;
    private final String suite;

    Company(Retest retest, String suite) {
        subjects = retest.subjects();
        earlier = retest.earlier();
        this.suite = suite;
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

    /**
     * Alone, a node would pass a collective without using its network. Without a good node, suspects would pass a comparison by
     * being alike. A group that is the whole cluster is no worse off than in a whole run.
     */
    Optional<Finding> lackOfPartners(JobSpec job, List<String> group, List<String> all) {
        long good = group.stream().filter(this::isPeer).count();
        boolean alone = group.size() == 1;
        boolean noStandard = (alone || earlier.isPresent())
                && good < job.locate().map(Locate::groupSize).orElse(1)
                && onlyCompares(job)
                && (job.locate().isPresent() || peerValues(job, group).isEmpty());
        return Optional.of(NO_PARTNER)
                .filter(unused -> !subjects.isEmpty() && group.size() < all.size())
                .filter(unused -> noStandard || (alone && needsCompany(job)));
    }

    /** Whether the job holds a metric to that of other nodes, and to no limit. */
    private static boolean onlyCompares(JobSpec job) {
        Set<String> limited = job.thresholds().stream()
                .filter(gate -> gate.min().isPresent() || gate.max().isPresent())
                .map(Threshold::metric)
                .collect(toSet());
        return job.locate().isPresent()
                ? !limited.contains(GroupRun.metric(job).name())
                : job.thresholds().stream()
                        .anyMatch(gate -> gate.outlier().isPresent() && !limited.contains(gate.metric()));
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
        return JobResult.builder()
                .from(result)
                .nodes(nodes)
                .verdict(Stream.concat(
                                findings.stream().filter(Finding::blocks).map(Finding::verdict),
                                nodes.values().stream())
                        .reduce(Verdict.SKIPPED, Verdict::worst))
                .findings(findings)
                .addAllFindings(uncompared ? List.of(NO_PARTNER) : List.of())
                .measurements(Iterables.filter(
                        result.measurements(),
                        value -> value.node().filter(guests::contains).isEmpty()))
                .inventory(Maps.filterKeys(result.inventory(), nodes::containsKey))
                .putFacts(JobResult.PARTNERS, HostList.fold(partners))
                .build();
    }

    private boolean needsCompany(JobSpec job) {
        boolean hasPeers =
                earlier.stream().flatMap(run -> run.nodes().keySet().stream()).anyMatch(this::isPeer);
        return !subjects.isEmpty()
                && (crossesNodes(job)
                        || before(job)
                                .flatMap(result -> result.findings().stream())
                                .anyMatch(this::isComparison)
                        || (hasPeers && comparesAfresh(job)));
    }

    /**
     * A job that looks at the nodes' parts or devices holds them to each other, and a repair may have changed any. An {@code outlier}
     * gate needs new values if the earlier run has none.
     */
    private boolean comparesAfresh(JobSpec job) {
        return job.metrics().stream().anyMatch(metric -> metric.labels().contains(Measurement.DEVICE))
                || before(job).anyMatch(result -> !result.inventory().isEmpty())
                || (job.thresholds().stream().anyMatch(gate -> gate.outlier().isPresent())
                        && peerValues(job, List.copyOf(subjects)).isEmpty());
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

    /** Another suite may have a job of this name that measures something else. */
    private Stream<JobResult> before(JobSpec job) {
        return earlier.stream()
                .filter(run -> run.name().equals(suite))
                .flatMap(run -> run.jobs().stream())
                .filter(result -> result.name().equals(job.name())
                        && result.type().equals(job.type())
                        && result.labels().equals(job.labels()));
    }
}
