package dev.cvs.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.cvs.CancelledException;
import dev.cvs.cluster.Node;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.internal.locate.GroupRun;
import dev.cvs.internal.locate.Outliers;
import dev.cvs.internal.locate.Search;
import dev.cvs.internal.locate.SearchReport;
import dev.cvs.internal.shared.HostList;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Threshold;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs a job with {@code locate}: round after round of groups side by side, until the search is over. */
final class LocateRun {

    private final RunSetup setup;
    private final JobExecution whole;
    private final JobSpec job;
    private final Locate locate;
    private final StageRunner stages;
    private final Instant started;
    private final List<GroupRun> runs = new ArrayList<>();

    /** What was left on a node is that node's matter, and no reason to doubt its partner. */
    private final Set<Finding> leftBehind = ConcurrentHashMap.newKeySet();

    LocateRun(RunSetup setup, JobExecution whole) {
        this.setup = setup;
        this.whole = whole;
        job = whole.spec();
        locate = job.locate().orElseThrow();
        stages = new StageRunner(job);
        started = setup.clock().now();
    }

    /**
     * Interrupts are handled as by {@link JobLifecycle#run}.
     *
     * @param asked the nodes that the job was meant for
     * @param leftOut what there is to say about those of them that it does not run on
     */
    JobResult.Builder run(List<String> asked, Outcome leftOut) {
        List<String> nodes = Node.names(whole.place().nodes());
        stages.outcome.from(leftOut);
        if (nodes.size() < locate.groupSize()) {
            stages.outcome.addFindings(Finding.error(
                    "too-few-nodes",
                    "locate needs " + locate.groupSize() + " nodes, but only " + HostList.fold(nodes) + " is left"));
            return Verdicts.job(asked, stages.outcome.build(), job.metrics(), job.thresholds());
        }
        Search search =
                new Search(whole.place().nodes(), locate, GroupRun.metric(job).better());
        // Watchers look once, at all nodes: what they find is about a node, whoever its partner was.
        whole.run(setup.clock(), stages, (view, clock) -> {
            try {
                stages.watch(setup, view, () -> stages.attempt("locate", () -> rounds(search)));
            } finally {
                stages.cleanUp(view);
            }
        });

        Outliers groups = Outliers.among(runs, job);
        SearchReport conclusion = new SearchReport(job, nodes, groups, search.diagnose(groups.trials()));
        Outcome outcome = stages.outcome
                .from(conclusion.outcome())
                .addAllFindings(leftBehind)
                .build();
        return Verdicts.search(asked, outcome, conclusion.faults())
                .gated(nodes.size() > locate.groupSize()
                        || job.thresholds().stream().anyMatch(Threshold::bounded))
                .metrics(job.metrics())
                .thresholds(job.thresholds())
                .location(conclusion.location());
    }

    private void rounds(Search search) {
        for (int round = 1; ; round++) {
            List<List<String>> groups =
                    search.nextRound(Outliers.among(runs, job).trials());
            if (groups.isEmpty()) {
                return;
            }
            runs.addAll(sideBySide(round, groups));
        }
    }

    /** A round that is interrupted counts for nothing, since its groups did not fail by any fault of theirs. */
    private List<GroupRun> sideBySide(int round, List<List<String>> groups) {
        List<Callable<GroupRun>> work = IntStream.range(0, groups.size())
                .mapToObj(index -> setup.clock().branch(() -> group(round, index + 1, groups.get(index))))
                .toList();
        return ParallelTasks.run(work, finished -> {
            String status = "round " + round + ": " + finished + " of " + groups.size() + " groups finished";
            setup.events()
                    .jobPolled(
                            job,
                            Progress.running(status),
                            Duration.between(started, setup.clock().now()));
            setup.cancellation().check();
        });
    }

    private GroupRun group(int round, int number, List<String> nodes) {
        JobExecution execution = whole.group(round, number, nodes);
        // A listener is called on the run's thread alone.
        Outcome outcome =
                JobLifecycle.run(setup.toBuilder().events(RunEvents.unheard()).build(), execution);
        if (outcome.findings().contains(StageRunner.INTERRUPTION)) {
            throw CancelledException.after(new InterruptedException());
        }
        Map<Boolean, List<Finding>> aboutCleanUp = outcome.findings().stream()
                .collect(Collectors.partitioningBy(finding -> finding.code().equals(UnreportedFailures.CLEANUP)));
        leftBehind.addAll(aboutCleanUp.get(true));
        return GroupRun.of(
                round,
                nodes,
                job,
                Outcome.builder()
                        .from(outcome)
                        .findings(requireNonNull(aboutCleanUp.get(false)))
                        .build(),
                execution.logs().files());
    }
}
