package dev.cvs.training.internal.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.NcclTransport;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.jobs.internal.failure.FailureOrigin;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Percent;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.plan.ExpectedRun;
import dev.cvs.training.internal.read.StepLine.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/** The logs of one run, live or saved, and what can be judged from them without knowing how the processes ended. */
public final class RunLogs {
    /** The code of a run that did not get to its final step. */
    static final String INCOMPLETE = "incomplete";

    static final Finding NOTHING_AFTER_RESTART = Finding.error(INCOMPLETE, "training began again and logged no step");

    final TrainingCriteria rules;
    final RunFacts facts;

    private final LineFormat format;
    private final Map<String, LogReader> logs = new LinkedHashMap<>();

    public RunLogs(List<String> names, LineFormat format, TrainingCriteria rules, ExpectedRun expected) {
        this.format = format;
        this.rules = rules;
        facts = new RunFacts(expected);
        names.forEach(name -> open(name, new FailureSigns()));
    }

    /** Each node must report on this many ranks. */
    public void expectRankReports(int ranksPerNode, Percent stragglerTolerance) {
        facts.ranks.expect(names(), ranksPerNode, stragglerTolerance);
    }

    /** Takes what a node has printed since the last poll. */
    public void accept(String node, List<LogLine> lines, Instant seen) {
        LogReader log = of(node);
        lines.forEach(line -> log.accept("", line, seen));
    }

    /** Takes the exit code of a node's process, with its last words as evidence. */
    public void ended(ProcessStatus status, Instant seen) {
        OptionalInt code = status.state() == State.EXITED ? status.exitCode() : OptionalInt.empty();
        Optional<LogLine> last = Streams.findLast(
                status.lines().stream().filter(line -> !line.text().isBlank()));
        of(status.node()).signs.exited(FailureOrigin.UNKNOWN.withExit(code, OptionalInt.empty()), last, seen);
    }

    /** From now on, processes die because they are being ended. */
    public void disregardDeaths() {
        all().forEach(log -> log.signs.stopped());
    }

    /** The cause that each failed node's own log gives. */
    public Map<String, FailureEvidence> signs(int ranksPerNode) {
        Map<String, FailureEvidence> signs = new LinkedHashMap<>();
        List<String> names = names();
        for (int index = 0; index < names.size(); index++) {
            String node = names.get(index);
            int firstRank = index * ranksPerNode;
            of(node).signs
                    .cause()
                    .ifPresent(sign -> signs.put(node, sign.from(sign.origin().on(node, firstRank))));
        }
        return signs;
    }

    public NcclTransport transport() {
        return facts.transport;
    }

    public List<String> names() {
        return List.copyOf(logs.keySet());
    }

    /** The log of this name. A new one reports its failures to these signs. */
    @CanIgnoreReturnValue
    LogReader open(String name, FailureSigns signs) {
        return logs.computeIfAbsent(name, unused -> new LogReader(format, facts, rules, signs));
    }

    LogReader of(String name) {
        return requireNonNull(logs.get(name));
    }

    Collection<LogReader> all() {
        return logs.values();
    }

    /** The log that the metrics come from: Megatron logs on the last node only, and a pipeline's loss is on one stage. Of equals, the slowest. */
    LogReader lead() {
        return Collections.max(
                all(),
                Comparator.comparing((LogReader log) -> log.history.loss.last().isPresent())
                        .thenComparingLong(log -> log.history.count())
                        .thenComparingDouble(
                                log -> log.history.speed().stepTime().orElse(0)));
    }

    /** Where the settings and the log differ, the larger number counts, so that neither can excuse an early end. */
    OptionalLong planned() {
        Optional<Double> logged = lead().latest()
                .filter(step -> step.has(Field.PLANNED))
                .map(step -> step.get(Field.PLANNED))
                .or(() -> facts.stated(RunFact.PLANNED).map(RunFacts.Stated::value));
        return LongStream.concat(
                        facts.expected.steps().stream().asLongStream(),
                        logged.stream().mapToLong(Double::longValue))
                .filter(steps -> steps > 0)
                .max();
    }

    /** One finding of each kind that needs no further evidence. Every rank sees a NaN that one of them caused. */
    public List<Finding> alarms() {
        Map<String, Finding> byCode = new LinkedHashMap<>();
        all().forEach(log -> log.alarms().forEach(alarm -> byCode.putIfAbsent(alarm.code(), alarm)));
        return List.copyOf(byCode.values());
    }

    /**
     * Why a log does not show the final step, as an {@code ERROR}.
     *
     * @param startMayVary whether a MaxText log that starts at 1 may be from one of its trainers that count from 1
     */
    Optional<Finding> shortfall(LogReader log, boolean startMayVary) {
        StepHistory history = log.history;
        if (history.count() == 0) {
            return Optional.of(Finding.error("no-steps", "no training step was logged"));
        }
        if (log.latest().isEmpty()) {
            return Optional.of(NOTHING_AFTER_RESTART.shownBy(log.restart().orElse(null)));
        }
        if (planned().isEmpty()) {
            return Optional.of(
                    Finding.error(INCOMPLETE, "the log does not say how many steps were planned; give --set steps=N"));
        }
        StepLine latest = log.latest().get();
        boolean fromZero = history.countsFromZero(latest) && !(startMayVary && history.first() == 1);
        long last = planned().getAsLong() - (fromZero ? 1 : 0);
        // With a line every ten steps, the last few have none. Then the framework's word that it is done must do.
        boolean reached = latest.number >= last || (facts.done() && last - latest.number < history.interval());
        return reached
                ? Optional.empty()
                : Optional.of(Finding.error(
                                INCOMPLETE,
                                "the log stops at step " + latest.number + ", before the final step " + last)
                        .shownBy(log.latestLine().orElse(null)));
    }

    /** Adds the measurements and remarks to the findings that end a run, and the gates if there are none. */
    Outcome outcome(List<Finding> faults) {
        Outcome.Builder outcome = Outcome.builder()
                .findings(faults)
                .measurements(TrainingMetrics.of(this))
                .addAllMeasurements(facts.checkpoints.measurements())
                .series(lead().history.series());
        transport().network().ifPresent(name -> outcome.putFacts("network", name));
        boolean finished = faults.stream().noneMatch(Finding::blocks);
        if (finished) {
            outcome.addAllFindings(RunGates.of(this)).addAllFindings(remarks());
        }
        return outcome.from(facts.ranks.judge(finished)).build();
    }

    private List<Finding> remarks() {
        List<Finding> remarks = new ArrayList<>();
        all().stream()
                .flatMap(log -> log.signs.survived().or(log.signs::suspect).stream())
                .findFirst()
                .ifPresent(sign -> remarks.add(
                        Finding.warning("exception", "an exception was logged, but the run finished: " + sign.detail())
                                .shownBy(sign.line().orElse(null))));
        lead().restart()
                .ifPresent(line -> remarks.add(Finding.warning(
                                "restart",
                                "training began more than once; each step is measured where it first appears")
                        .shownBy(line)));
        StepHistory history = lead().history;
        if (history.furthest()
                .filter(last -> last.number - history.first() < rules.warmupSteps())
                .isPresent()) {
            remarks.add(Finding.warning(
                    "warm-up",
                    "speed was not measured: no step came after the " + rules.warmupSteps() + " of the warm-up"));
        }
        return remarks;
    }
}
