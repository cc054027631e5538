package dev.cvs.internal.engine;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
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
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Runs or resumes one job of a suite. On the nodes that passed what it needs, it is picked up if it had begun, and else started. */
final class JobScheduler {
    private static final String RESUMED = "resumed";
    private static final Finding PICKED_UP = Finding.warning(
            RESUMED, "the runner stopped during this job and picked it up again; its timings leave out the gap");

    private final RunSetup setup;
    private final RunFolder folder;
    private final JobEnvironments environments;
    private final Suite suite;
    private final Company company;
    private final JobSpec job;
    private final int index;
    private final List<String> asked;
    private final List<JobResult> earlier;
    private List<String> partners = List.of();
    private List<String> group = List.of();

    JobScheduler(RunSetup setup, RunFolder folder, JobEnvironments environments, Suite suite, List<JobResult> earlier) {
        this.setup = setup;
        this.folder = folder;
        this.environments = environments;
        this.suite = suite;
        job = suite.jobs().get(earlier.size());
        company = new Company(setup.retest(), suite.name());
        this.earlier = earlier;
        index = earlier.size();
        asked = Node.names(setup.nodesOf(job));
    }

    /**
     * Runs the job. The caller adds its name and times.
     *
     * @param soFar the result that the run would have if it ended here
     */
    JobResult.Builder take(Supplier<RunResult> soFar) {
        if (asked.isEmpty()) {
            return JobResult.builder().verdict(Verdict.SKIPPED).gated(false);
        }
        Optional<JobResult> fault = suite.stopAtFirstFault() && !job.hasCondition() ? firstFault() : Optional.empty();
        if (fault.isPresent()) {
            Finding why = Finding.warning(
                    Verdicts.STOPPED, "the run stopped after " + fault.get().title() + ", which did not pass");
            return skipped(Outcome.builder().skipped(asked).addFindings(why));
        }
        Optional<RunState.Current> begun = folder.state.state().current();
        StageRunner choosing = new StageRunner(job);
        // A condition is not asked again, since its answer might differ while the job still runs on the nodes.
        Optional<Set<String>> passedOver = begun.<Set<String>>map(attempt -> new LinkedHashSet<>(attempt.passedOver()))
                .or(() -> choosing.get("the job's condition", () -> JobNodes.passedOver(job, asked, soFar)));
        if (choosing.wasInterrupted()) {
            Thread.currentThread().interrupt();
        }
        return passedOver
                .map(nodes -> take(new JobNodes(job, asked, nodes, earlier), begun))
                .orElseGet(
                        () -> judge(seenBefore().from(choosing.outcome.build()).build()));
    }

    private JobResult.Builder take(JobNodes nodes, Optional<RunState.Current> begun) {
        if (nodes.eligible().isEmpty()) {
            return skipped(known(nodes));
        }
        List<String> all = Node.names(setup.allNodesOf(job));
        partners = company.partners(job, nodes.eligible(), all, earlier);
        Set<String> taking = ImmutableSet.copyOf(Iterables.concat(nodes.eligible(), partners));
        group = all.stream().filter(taking::contains).toList();
        Optional<Finding> lonely = company.lackOfPartners(job, group, all);
        if (lonely.isPresent()) {
            return judge(known(nodes).addFindings(lonely.get()).build());
        }
        setup.events().jobStarted(job, group);
        if (begun.isEmpty()) {
            return start(nodes, known(nodes));
        }
        try {
            return run(
                    begun.get(),
                    folder.state.stopping() ? known(nodes) : known(nodes).addFindings(PICKED_UP));
        } catch (CancelledException e) {
            return interrupted();
        } catch (ReplayException e) {
            if (folder.state.stopping()) {
                return interrupted();
            }
            String why = "the runner stopped during this job, and it was started again because " + e.getMessage();
            return start(nodes, known(nodes).addFindings(Finding.warning(RESUMED, why)));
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

    /** What is known before the job runs. */
    private Outcome.Builder known(JobNodes nodes) {
        Outcome.Builder outcome = seenBefore();
        job.unchecked().forEach(what -> outcome.addFindings(Finding.error("unchecked", what)));
        return outcome.from(nodes.leftOut());
    }

    private Optional<JobResult> firstFault() {
        return earlier.stream()
                .filter(result -> result.verdict() == Verdict.FAIL || result.verdict() == Verdict.ERROR)
                .findFirst();
    }

    private JobResult.Builder skipped(Outcome.Builder known) {
        return Verdicts.job(asked, known.build(), job.metrics(), List.of());
    }

    private JobResult.Builder start(JobNodes nodes, Outcome.Builder known) {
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
        RunState.Current attempt = new RunState.Current(
                id, folder.newLogFolder(job), setup.clock().now(), List.copyOf(nodes.passedOver()));
        folder.state.save(folder.state.state().beginning(attempt));
        return run(attempt, known);
    }

    private JobResult.Builder run(RunState.Current attempt, Outcome.Builder known) {
        JobLogs logs = folder.logs(attempt.logs());
        JobExecution execution =
                new JobExecution(job, index, attempt.id(), environments.of(job).on(group), logs, folder.state);
        if (job.locate().isPresent()) {
            return new LocateRun(setup, execution).run(judged(), known.build());
        }
        return judge(known.from(JobLifecycle.run(setup, execution)).build()).logs(logs.files());
    }

    private JobResult.Builder judge(Outcome outcome) {
        List<Measurement> peers = company.peerValues(job);
        List<Measurement> standard = Company.standard(peers, partners, outcome);
        Outcome whole = Company.lackOfStandard(job, partners, outcome, standard)
                .map(lack -> Outcome.builder().from(outcome).addFindings(lack).build())
                .orElse(outcome);
        JobResult.Builder result = Verdicts.job(judged(), whole, job.metrics(), job.thresholds(), standard);
        return peers.isEmpty()
                ? result
                : result.putFacts(
                        JobResult.PEERS,
                        HostList.fold(peers.stream()
                                .flatMap(value -> value.node().stream())
                                .distinct()
                                .toList()));
    }

    private List<String> judged() {
        return ImmutableList.copyOf(Iterables.concat(asked, partners));
    }

    /** The good nodes that took part in a retest, and are in the result that {@link #take} gave. */
    List<String> partners() {
        return partners;
    }
}
