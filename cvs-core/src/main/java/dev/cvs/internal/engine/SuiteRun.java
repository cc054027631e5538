package dev.cvs.internal.engine;

import com.google.common.collect.Maps;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One runner's part of a run: the jobs that are left, in order, with the result saved after each. */
final class SuiteRun {

    private static final int ALWAYS_SAVED = 16;
    private static final Duration LONGEST_UNSAVED = Duration.ofMinutes(1);

    private final RunSetup setup;
    private final Suite suite;
    private final String id;
    private final String suiteYaml;
    private final Instant started;
    private final List<JobResult> results;
    private final RunFolder folder;
    private final StateFolder state;
    private final JobEnvironments environments;

    /** The nodes that have failed so far, and an empty name once a job has. */
    private final Set<String> failed = new HashSet<>();

    private boolean interrupted;
    private int saved;
    private Instant savedAt;

    SuiteRun(RunSetup setup, Suite suite, RunFolder folder, String id, Instant started, List<JobResult> finished) {
        this.id = id;
        this.setup = setup;
        this.suite = suite;
        this.folder = folder;
        this.started = started;
        suiteYaml = suite.toYaml();
        results = new ArrayList<>(finished);
        savedAt = setup.clock().now();
        state = folder.state;
        environments = new JobEnvironments(setup.orchestrator(), suite, state);
    }

    RunResult run() {
        return setup.cancellation().covering(this::runJobs);
    }

    private RunResult runJobs() {
        ShutdownGuard guard = ShutdownGuard.install(setup.cancellation(), setup.orchestrator());
        try (environments) {
            folder.save(() -> result(false));
            setup.events().add(new ProgressFile(state, setup.clock()));
            setup.events().runStarted(suite, results);
            while (results.size() < suite.jobs().size()) {
                record(runNext());
            }
            // Before the run counts as complete, so that a runner that picks it up would do this too.
            environments.close();
            RunResult result = finish();
            setup.events().runFinished(result);
            return result;
        } finally {
            guard.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private JobResult runNext() {
        JobSpec job = suite.jobs().get(results.size());
        Instant began = state.state().current().map(RunState.Current::began).orElseGet(setup.clock()::now);
        JobScheduler turn = new JobScheduler(setup, folder, environments, suite, results);
        noteInterrupt();
        interrupted |= state.stopping() && state.state().current().isEmpty();
        JobResult.Builder result = interrupted ? turn.interrupted() : turn.take(() -> result(true));
        noteInterrupt();
        interrupted |= state.stopping();
        return SubjectResults.without(
                turn.partners(),
                result.name(job.name())
                        .type(job.type())
                        .labels(job.labels())
                        .started(began)
                        .seconds(Verdicts.secondsSince(began, setup.clock()))
                        .build());
    }

    /** Writing the whole result after each cell of a large matrix would cost the square of their number. */
    private boolean saveLatest() {
        Instant now = setup.clock().now();
        JobResult latest = results.get(results.size() - 1);
        boolean newFault = failed.addAll(
                        Maps.filterValues(latest.nodes(), Verdict.FAIL::equals).keySet())
                || (latest.verdict() == Verdict.FAIL && failed.add(""));
        boolean canWait = results.size() > ALWAYS_SAVED
                && 4 * results.size() < 5 * saved
                && now.isBefore(savedAt.plus(LONGEST_UNSAVED));
        if (canWait && !newFault && state.keep(results.size() - 1, latest)) {
            return true;
        }
        savedAt = now;
        saved = folder.save(() -> result(false)) ? results.size() : 0;
        return saved > 0;
    }

    private void record(JobResult result) {
        results.add(result);
        // After an interrupt the other jobs are only marked, which is not worth saving one by one.
        boolean isFinal = !interrupted && saveLatest();
        List<Finding> faults = result.findings().stream()
                .filter(finding -> finding.verdict() == Verdict.FAIL)
                .toList();
        state.save(state.state()
                .withFaults(results.size() - 1, faults)
                .after(isFinal ? results.size() : state.state().finished()));
        state.dropJournals();
        setup.events().jobFinished(result);
    }

    private RunResult finish() {
        boolean complete = !interrupted;
        // A file channel refuses to work for an interrupted thread, and a reporter may use one.
        noteInterrupt();
        folder.writeReports(setup.plugins().reporters(), last(complete));
        RunResult result = last(complete);
        // Whoever reads the folder later would find a run that did not finish.
        boolean isSaved = folder.save(() -> result);
        if (isSaved) {
            state.dropKept();
        }
        RunResult told = isSaved ? result : result(false);
        return told.toBuilder()
                .complete(complete)
                .cancelled(!complete)
                .warnings(folder.warnings())
                .build();
    }

    /** Clears the thread's flag, which is set again at the end. */
    private void noteInterrupt() {
        interrupted |= Thread.interrupted() || setup.cancellation().requested();
    }

    private RunResult last(boolean complete) {
        return result(complete).toBuilder().cancelled(!complete).build();
    }

    private RunResult result(boolean complete) {
        return Verdicts.run(suite.name(), setup.nodes(), results, complete)
                .id(id)
                .started(started)
                .seconds(Verdicts.secondsSince(started, setup.clock()))
                .warnings(folder.warnings())
                .putAllFacts(setup.facts())
                .putAllFacts(setup.retest().facts(setup.orchestrator().nodes()))
                .best(BestCells.of(suite, results))
                .suite(suiteYaml)
                .build();
    }
}
