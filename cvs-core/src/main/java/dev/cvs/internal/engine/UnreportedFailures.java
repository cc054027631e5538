package dev.cvs.internal.engine;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the engine saw go wrong and the job did not report. It keeps a careless job type from passing a bad node. */
final class UnreportedFailures {
    static final String CLEANUP = "cleanup";

    private UnreportedFailures() {}

    /** Findings for processes that failed unremarked, and for a missed deadline that the job blamed on nobody. */
    static List<Finding> of(Outcome outcome, List<ProcessStatus> endings, Optional<String> missedDeadline) {
        List<Finding> blocking =
                outcome.findings().stream().filter(Finding::blocks).toList();
        List<Finding> findings = new ArrayList<>();
        boolean hung = endings.stream().anyMatch(ending -> ending.state() == State.TIMED_OUT);
        boolean lost = endings.stream().anyMatch(ending -> ending.state() == State.UNREACHABLE);
        boolean reported = blocking.stream().anyMatch(finding -> finding.code().equals(Finding.TIMEOUT));
        // Waiting for a node that is out of reach is no evidence of a hang.
        if ((missedDeadline.isPresent() || hung) && !reported && (hung || !lost)) {
            findings.add(Finding.fail(Finding.TIMEOUT, missedDeadline.orElse("a process passed its deadline")));
        }
        boolean inDoubt = !findings.isEmpty()
                || blocking.stream().anyMatch(finding -> finding.node().isEmpty());
        Set<String> named =
                blocking.stream().flatMap(finding -> finding.node().stream()).collect(toCollection(HashSet::new));
        Set<String> vouchedFor = new HashSet<>(outcome.checked());
        outcome.measurements().forEach(measurement -> measurement.node().ifPresent(vouchedFor::add));
        for (ProcessStatus ending : endings) {
            // Where the job has blamed another node and does not vouch for this one, its failure may be a victim's.
            boolean couldPass = !inDoubt && (blocking.isEmpty() || vouchedFor.contains(ending.node()));
            boolean noteworthy = ending.state() == State.UNREACHABLE || (couldPass && ending.state() != State.STOPPED);
            if (ending.ended() && !ending.succeeded() && noteworthy && named.add(ending.node())) {
                ending.finding().ifPresent(findings::add);
            }
        }
        return findings;
    }

    /** What stands of the outcome of a job that was cut short: the nodes' own figures, and the faults that are not just that. */
    static Outcome settled(Outcome outcome, List<ProcessStatus> statuses) {
        Set<String> running = statuses.stream()
                .filter(status -> !status.ended())
                .map(ProcessStatus::node)
                .collect(toSet());
        return Outcome.builder()
                .measurements(outcome.measurements().stream()
                        .filter(value -> value.node().isPresent())
                        .toList())
                .findings(outcome.findings().stream()
                        .filter(finding -> finding.verdict() == Verdict.FAIL)
                        .filter(finding -> finding.node()
                                        .filter(node -> !running.contains(node))
                                        .isPresent()
                                || (finding.evidence().isPresent()
                                        && !finding.code().equals("incomplete")))
                        .toList())
                .build();
    }

    /** For a job that had to wait for the runner, a missed deadline shows nothing. */
    static List<Finding> excusingLateness(List<Finding> findings) {
        return findings.stream()
                .map(finding ->
                        finding.verdict() == Verdict.FAIL && finding.code().equals(Finding.TIMEOUT)
                                ? finding.withVerdict(Verdict.ERROR)
                                        .withMessage(finding.message()
                                                + ", but the runner was paused, away or cut off for part of that time")
                                : finding)
                .toList();
    }

    /** Findings for nodes on which something may have been left behind. */
    static List<Finding> afterCleanUp(Outcome outcome, List<ExecResult> cleanUps) {
        Set<String> knownLost = outcome.findings().stream()
                .filter(finding -> finding.code().equals("unreachable"))
                .flatMap(finding -> finding.node().stream())
                .collect(toSet());
        return cleanUps.stream()
                .filter(result -> !result.succeeded())
                .map(result -> {
                    String message = "processes or files of this job may remain: "
                            + result.problem().orElse(result.explain());
                    return (knownLost.contains(result.node())
                                    ? Finding.warning(CLEANUP, message)
                                    : Finding.error(CLEANUP, message))
                            .on(result.node());
                })
                .toList();
    }
}
