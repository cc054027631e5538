package dev.cvs.internal.engine;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import dev.cvs.CancelledException;
import dev.cvs.cluster.Node;
import dev.cvs.internal.RandomTokens;
import dev.cvs.internal.journal.ReplayException;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Runs or resumes one job of a suite. On the nodes that passed what it needs, it is picked up if it had begun, and else started. */
final class JobScheduler {
    private static final String RESUMED = "resumed";
    private static final Finding PICKED_UP = Finding.warning(
            RESUMED, "the runner stopped during this job and picked it up again; its timings leave out the gap");

    private final RunSetup setup;
    private final RunFolder folder;
    private final JobEnvironments environments;
    private final JobSpec job;
    private final int index;
    private final List<String> asked;
    private final List<String> eligible;
    private final List<JobResult> earlier;

    JobScheduler(RunSetup setup, RunFolder folder, JobEnvironments environments, JobSpec job, List<JobResult> earlier) {
        this.setup = setup;
        this.folder = folder;
        this.environments = environments;
        this.job = job;
        this.earlier = earlier;
        index = earlier.size();
        asked = Node.names(setup.nodesOf(job));
        List<JobResult> needed = earlier.stream()
                .filter(result -> job.needs().contains(result.name()))
                .toList();
        eligible = asked.stream()
                .filter(node ->
                        needed.stream().allMatch(result -> result.nodes().get(node) == Verdict.PASS))
                .toList();
    }

    /** Runs the job. The caller adds its name and times. */
    JobResult.Builder take() {
        if (eligible.isEmpty()) {
            return Verdicts.job(asked, leftOut().build(), job.metrics(), List.of());
        }
        setup.tell(listener -> listener.jobStarted(job, eligible));
        Optional<RunState.Current> begun = folder.state.state().current();
        if (begun.isEmpty()) {
            return start(leftOut());
        }
        try {
            return run(
                    begun.get(), folder.state.stopping() ? leftOut() : leftOut().addFindings(PICKED_UP));
        } catch (CancelledException e) {
            return interrupted();
        } catch (ReplayException e) {
            if (folder.state.stopping()) {
                return interrupted();
            }
            return start(leftOut()
                    .addFindings(Finding.warning(
                            RESUMED,
                            "the runner stopped during this job, and it was started again because " + e.getMessage())));
        }
    }

    /** The result of a turn that an interrupt has taken away. */
    JobResult.Builder interrupted() {
        return judge(seenBefore().addFindings(StageRunner.INTERRUPTION).build());
    }

    /** A fault may not show a second time, so those of an attempt that was cut short stand. */
    private Outcome.Builder seenBefore() {
        return Outcome.builder().findings(folder.state.state().faults().getOrDefault(index, List.of()));
    }

    private Outcome.Builder leftOut() {
        Set<String> nodes = Sets.difference(new LinkedHashSet<>(asked), Set.copyOf(eligible));
        Outcome.Builder outcome = seenBefore().skipped(nodes);
        job.unchecked().forEach(what -> outcome.addFindings(Finding.error("unchecked", what)));
        if (!nodes.isEmpty()) {
            String list = HostList.fold(nodes);
            String needs = String.join(" and ", job.needs());
            outcome.addFindings(Finding.warning(Finding.NEEDS, list + " did not pass " + needs)
                    .labelled(ImmutableMap.of("nodes", list, Finding.NEEDS, needs)));
            nodes.stream()
                    .filter(node -> earlier.stream()
                            .map(result -> result.nodes().get(node))
                            .noneMatch(verdict -> verdict == Verdict.FAIL || verdict == Verdict.ERROR))
                    .forEach(node -> outcome.addFindings(Finding.error(
                                    "not-run",
                                    "it needs " + needs
                                            + ", which did not run on this node; change needs, or give the job its nodes")
                            .on(node)));
        }
        return outcome;
    }

    private JobResult.Builder start(Outcome.Builder known) {
        List<RunState.Open> earlierAttempts = folder.state.openInstances().stream()
                .filter(execution -> execution.job() == index)
                .toList();
        try {
            // Whatever they left running would be measured along with this one.
            known.addAllFindings(UnreportedFailures.afterCleanUp(known.build(), environments.sweep(earlierAttempts)));
        } catch (CancelledException e) {
            return interrupted();
        }
        String id = LabelText.slug(job.name()) + "-" + (index + 1) + "-" + RandomTokens.next();
        RunState.Current attempt =
                new RunState.Current(id, folder.newLogFolder(job), setup.clock().now());
        folder.state.save(folder.state.state().beginning(attempt));
        return run(attempt, known);
    }

    private JobResult.Builder run(RunState.Current attempt, Outcome.Builder known) {
        JobLogs logs = folder.logs(attempt.logs());
        JobExecution execution =
                new JobExecution(job, index, attempt.id(), environments.of(job).on(eligible), logs, folder.state);
        if (job.locate().isPresent()) {
            return new LocateRun(setup, execution).run(asked, known.build());
        }
        return judge(known.from(JobLifecycle.run(setup, execution)).build()).logs(logs.files());
    }

    private JobResult.Builder judge(Outcome outcome) {
        return Verdicts.job(asked, outcome, job.metrics(), job.thresholds());
    }
}
