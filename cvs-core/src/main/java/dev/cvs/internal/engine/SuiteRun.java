package dev.cvs.internal.engine;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import dev.cvs.CancelledException;
import dev.cvs.HostList;
import dev.cvs.cluster.Node;
import dev.cvs.internal.Titles;
import dev.cvs.internal.journal.ReplayException;
import dev.cvs.internal.judge.BestCells;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One runner's part of a run: the jobs that are left, in order, each on the nodes that passed what it needs. */
final class SuiteRun {
    private static final Finding PICKED_UP = Finding.warning(
            "resumed",
            "the runner stopped during this job and picked it up again; its timings and idle_timeout leave out the gap");

    private final RunSetup setup;
    private final Suite suite;
    private final Instant started;
    private final List<JobResult> results;
    private final RunFolder folder;
    private final StateFolder state;
    private final Places places;
    private boolean interrupted;

    SuiteRun(RunSetup setup, Suite suite, RunFolder folder, Instant started, List<JobResult> finished) {
        this.setup = setup;
        this.suite = suite;
        this.folder = folder;
        this.started = started;
        results = new ArrayList<>(finished);
        state = folder.state;
        places = new Places(setup.orchestrator(), suite, state);
    }

    RunResult run() {
        ShutdownGuard guard = ShutdownGuard.install(setup.orchestrator());
        try (places) {
            folder.save(() -> result(false));
            for (JobSpec job : suite.jobs().subList(results.size(), suite.jobs().size())) {
                JobResult result = run(job);
                results.add(result);
                boolean saved = folder.save(() -> result(false));
                state.save(state.state()
                        .after(
                                saved && !interrupted
                                        ? results.size()
                                        : state.state().finished()));
                state.dropJournals();
                setup.tell(listener -> listener.jobFinished(result));
            }
            // Before the run counts as complete, so that a runner that picks it up would do this too.
            places.close();
            boolean complete = !interrupted;
            // A file channel refuses to work for an interrupted thread, and a reporter may use one.
            interrupted |= Thread.interrupted();
            folder.writeReports(setup.plugins().reporters(), result(complete));
            RunResult result = result(complete);
            folder.save(() -> result);
            return RunResult.builder().from(result).warnings(folder.warnings()).build();
        } finally {
            guard.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private JobResult run(JobSpec job) {
        Instant began = state.state().current().map(RunState.Current::began).orElseGet(setup.clock()::now);
        List<String> asked = Node.names(setup.nodesOf(job));
        interrupted |= Thread.interrupted();
        JobResult.Builder result = interrupted ? interruption(job, asked) : run(job, asked);
        interrupted |= Thread.interrupted();
        return result.name(job.name())
                .type(job.type())
                .labels(job.labels())
                .started(began)
                .seconds(Verdicts.secondsSince(began, setup.clock()))
                .build();
    }

    private JobResult.Builder run(JobSpec job, List<String> asked) {
        List<String> eligible =
                asked.stream().filter(node -> passedNeeds(job, node)).toList();
        Set<String> leftOut = Sets.difference(new LinkedHashSet<>(asked), Set.copyOf(eligible));
        Outcome.Builder known = Outcome.builder().skipped(leftOut);
        if (!leftOut.isEmpty()) {
            String nodes = HostList.fold(leftOut);
            String needs = String.join(" and ", job.needs());
            known.addFindings(Finding.warning(Finding.NEEDS, nodes + " did not pass " + needs)
                    .labelled(ImmutableMap.of("nodes", nodes, Finding.NEEDS, needs)));
        }
        if (eligible.isEmpty()) {
            return Verdicts.job(asked, known.build(), job.workload().metrics(), List.of());
        }
        setup.tell(listener -> listener.jobStarted(job, eligible));
        Optional<RunState.Current> begun = state.state().current();
        try {
            if (begun.isPresent()) {
                return run(
                        instance(job, begun.get(), eligible),
                        asked,
                        Outcome.builder()
                                .from(known.build())
                                .addFindings(PICKED_UP)
                                .build());
            }
        } catch (ReplayException e) {
            known.addFindings(Finding.warning(
                    "resumed",
                    "the runner stopped during this job, and it was started again because " + e.getMessage()));
        }
        try {
            // Whatever an earlier attempt left running would be measured along with this one.
            known.addAllFindings(LooseEnds.afterCleanUp(known.build(), places.sweep(earlierAttempts())));
        } catch (CancelledException e) {
            return interruption(job, asked);
        }
        String id = Titles.slug(job.name()) + "-" + (results.size() + 1) + "-" + Titles.randomToken();
        RunState.Current attempt =
                new RunState.Current(id, folder.newLogFolder(job), setup.clock().now());
        state.save(state.state().beginning(attempt));
        return run(instance(job, attempt, eligible), asked, known.build());
    }

    private JobResult.Builder run(Instance instance, List<String> asked, Outcome known) {
        return instance.spec().locate().isPresent()
                ? new LocateRun(setup, instance).run(asked, known)
                : judge(
                                instance.spec(),
                                asked,
                                Outcome.builder()
                                        .from(known)
                                        .from(JobRun.run(setup, instance))
                                        .build())
                        .logs(instance.logs().files());
    }

    private Instance instance(JobSpec job, RunState.Current attempt, List<String> nodes) {
        return new Instance(
                job, results.size(), attempt.id(), places.of(job).on(nodes), folder.logs(attempt.logs()), state);
    }

    private List<RunState.Open> earlierAttempts() {
        return state.openInstances().stream()
                .filter(instance -> instance.job() == results.size())
                .toList();
    }

    private static JobResult.Builder interruption(JobSpec job, List<String> asked) {
        return judge(
                job, asked, Outcome.builder().addFindings(Attempts.INTERRUPTION).build());
    }

    private static JobResult.Builder judge(JobSpec job, List<String> asked, Outcome outcome) {
        return Verdicts.job(asked, outcome, job.workload().metrics(), job.thresholds());
    }

    private boolean passedNeeds(JobSpec job, String node) {
        return results.stream()
                .filter(earlier -> job.needs().contains(earlier.name()))
                .allMatch(earlier -> earlier.nodes().get(node) == Verdict.PASS);
    }

    private RunResult result(boolean complete) {
        return Verdicts.run(suite.name(), setup.orchestrator().nodes(), results, complete)
                .started(started)
                .seconds(Verdicts.secondsSince(started, setup.clock()))
                .warnings(folder.warnings())
                .putAllFacts(setup.facts())
                .best(BestCells.of(suite, results))
                .suite(suite.toYaml())
                .build();
    }
}
