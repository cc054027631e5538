package dev.cvs.internal.engine;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.cvs.internal.locate.GroupRun;
import dev.cvs.internal.shared.RetestFacts;
import dev.cvs.internal.shared.Workload;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The good nodes beside which a suite judges the subjects of a {@link Retest}. */
final class Company {
    /** With four, a search or a vote can name one. */
    private static final int TELLING_GROUP = 4;

    static final Finding NO_PARTNER = Finding.error(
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
     * The good nodes that run the job along with these, if it is one across nodes or compares them.
     *
     * @param all the nodes that the job would have in a whole run
     * @param soFar the results of this run's earlier jobs
     */
    List<String> partners(JobSpec job, List<String> own, List<String> all, List<JobResult> soFar) {
        if (!needsCompany(job)) {
            return List.of();
        }
        // Where nodes are compared, the good ones must be the majority, and enough for a group of their own.
        int least = crossesNodes(job) && job.locate().isEmpty()
                ? 1
                : Math.max(own.size() + 1, job.locate().map(Locate::groupSize).orElse(0));
        int wanted = Math.max(TELLING_GROUP - own.size(), least);
        // A peer may have gone bad since, and a whole run would then leave it out too.
        Set<String> unfit = soFar.stream()
                .filter(unused -> !job.needs().isEmpty())
                .flatMap(result -> RetestFacts.nodes(result, SubjectResults.BAD_PARTNERS))
                .collect(toSet());
        return all.stream()
                .filter(node -> isPeer(node) && !unfit.contains(node))
                .limit(wanted)
                .toList();
    }

    /** Alone, a node would pass a collective without using its network. Without a good node, suspects would pass by being alike. */
    Optional<Finding> lackOfPartners(JobSpec job, List<String> group, List<String> all) {
        long good = group.stream().filter(this::isPeer).count();
        boolean alone = group.size() == 1;
        boolean noStandard = (alone || earlier.isPresent())
                && good < job.locate().map(Locate::groupSize).orElse(1)
                && !onlyCompared(job).isEmpty()
                && (job.locate().isPresent() || peerValues(job).isEmpty());
        // A cluster file may list only the node under test, because the others are busy.
        boolean lonely = alone && (all.size() > 1 ? needsCompany(job) : crossesNodes(job) || failedBesideOthers(job));
        return Optional.of(NO_PARTNER).filter(unused -> (noStandard || lonely) && !isWhole(job, group, all));
    }

    /** Whether the job is no worse off than in a whole run: no node is missing from it, of this cluster or of the earlier run. */
    private boolean isWhole(JobSpec job, List<String> group, List<String> all) {
        Set<String> present = Sets.union(subjects, Set.copyOf(group));
        return subjects.isEmpty()
                || (present.containsAll(all)
                        && before(job)
                                .allMatch(result ->
                                        present.containsAll(result.nodes().keySet())));
    }

    /** What good nodes have measured: in the earlier run or, for partners that have no values there, in this one. */
    static List<Measurement> standard(List<Measurement> then, List<String> partners, Outcome outcome) {
        Set<String> fresh = new HashSet<>(partners);
        then.forEach(value -> value.node().ifPresent(fresh::remove));
        return Stream.concat(
                        then.stream(),
                        outcome.measurements().stream()
                                .filter(value -> Double.isFinite(value.value())
                                        && value.node().filter(fresh::contains).isPresent()))
                .toList();
    }

    /** The partners were to give the standard, and gave no value for a metric that the subjects have. */
    static Optional<Finding> lackOfStandard(
            JobSpec job, List<String> partners, Outcome outcome, List<Measurement> standard) {
        Set<String> lacking = new HashSet<>(partners.isEmpty() ? Set.of() : onlyCompared(job));
        standard.forEach(value -> lacking.remove(value.metric()));
        return Optional.of(NO_PARTNER)
                .filter(unused -> outcome.measurements().stream()
                        .anyMatch(value -> value.node().isPresent() && lacking.contains(value.metric())));
    }

    /** The metrics that the job holds to those of other nodes, and to no limit. */
    private static Set<String> onlyCompared(JobSpec job) {
        Set<String> compared = job.locate().isPresent()
                ? Set.of(GroupRun.metric(job).name())
                : metrics(job, gate -> gate.outlier().isPresent());
        return Sets.difference(
                compared,
                metrics(job, gate -> gate.min().isPresent() || gate.max().isPresent()));
    }

    private static Set<String> metrics(JobSpec job, Predicate<Threshold> kind) {
        return job.thresholds().stream().filter(kind).map(Threshold::metric).collect(toSet());
    }

    /** What the other nodes that passed the job then have measured for its {@code outlier} gates. */
    List<Measurement> peerValues(JobSpec job) {
        Set<String> compared = metrics(job, gate -> gate.outlier().isPresent());
        return before(job)
                .filter(unused -> !subjects.isEmpty())
                .flatMap(result -> result.measurements().stream()
                        .filter(value -> compared.contains(value.metric())
                                && value.node()
                                        .filter(node ->
                                                result.nodes().get(node) == Verdict.PASS && !subjects.contains(node))
                                        .isPresent()))
                .toList();
    }

    private boolean needsCompany(JobSpec job) {
        boolean hasPeers =
                earlier.stream().flatMap(run -> run.nodes().keySet().stream()).anyMatch(this::isPeer);
        return !subjects.isEmpty()
                && (crossesNodes(job) || failedBesideOthers(job) || (hasPeers && comparesAfresh(job)));
    }

    /**
     * A job that looks at the nodes' parts or devices holds them to each other, and a repair may have changed any. An {@code outlier}
     * gate needs new values if the earlier run has none.
     */
    private boolean comparesAfresh(JobSpec job) {
        return job.metrics().stream().anyMatch(metric -> metric.labels().contains(Measurement.DEVICE))
                || before(job).anyMatch(result -> !result.inventory().isEmpty())
                || (job.thresholds().stream().anyMatch(gate -> gate.outlier().isPresent())
                        && peerValues(job).isEmpty());
    }

    private boolean failedBesideOthers(JobSpec job) {
        return before(job)
                .flatMap(result -> result.findings().stream())
                .anyMatch(finding -> finding.blocks()
                        && finding.labels().containsKey(Finding.AGAINST)
                        && finding.node().filter(subjects::contains).isPresent());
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
