package dev.cvs.training;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.training.Step.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/** The logs of one run, live or saved, and what can be judged from them without knowing how the processes ended. */
final class RunLogs {
    /** The code of a run that did not get to its final step. */
    static final String INCOMPLETE = "incomplete";

    final Judging rules;
    final RunFacts facts;

    private final Map<String, NodeLog> logs;

    RunLogs(List<String> names, LineFormat format, Judging rules, Expected expected) {
        this.rules = rules;
        RunFacts shared = new RunFacts(expected);
        facts = shared;
        logs = Maps.toMap(names, name -> new NodeLog(format, shared, rules));
    }

    NodeLog of(String name) {
        return requireNonNull(logs.get(name));
    }

    Collection<NodeLog> all() {
        return logs.values();
    }

    /** The log that the metrics come from: Megatron logs on the last node only, and a pipeline's loss is on one stage. */
    NodeLog lead() {
        return Collections.max(
                all(),
                Comparator.comparing((NodeLog log) -> log.history.loss.last().isPresent())
                        .thenComparingLong(log -> log.history.count()));
    }

    /** Where the settings and the log differ, the larger number counts, so that neither can excuse an early end. */
    OptionalLong planned() {
        Optional<Double> logged = lead().latest()
                .filter(step -> step.has(Field.PLANNED))
                .map(step -> step.get(Field.PLANNED))
                .or(() -> facts.stated(Fact.PLANNED).map(RunFacts.Stated::value));
        return LongStream.concat(
                        facts.expected.steps().stream().asLongStream(),
                        logged.stream().mapToLong(Double::longValue))
                .filter(steps -> steps > 0)
                .max();
    }

    /** One finding of each kind that needs no further evidence. Every rank sees a NaN that one of them caused. */
    List<Finding> alarms() {
        Map<String, Finding> byCode = new LinkedHashMap<>();
        all().forEach(log -> log.alarms().forEach(alarm -> byCode.putIfAbsent(alarm.code(), alarm)));
        return List.copyOf(byCode.values());
    }

    /**
     * Why a log does not show the final step, as an {@code ERROR}.
     *
     * @param startMayVary whether a MaxText log that starts at 1 may be from one of its trainers that count from 1
     */
    Optional<Finding> shortfall(NodeLog log, boolean startMayVary) {
        History history = log.history;
        if (history.count() == 0) {
            return Optional.of(Finding.error("no-steps", "no training step was logged"));
        }
        if (log.latest().isEmpty()) {
            return Optional.of(Finding.error(INCOMPLETE, "training began again and logged no step")
                    .shownBy(log.restart().orElse(null)));
        }
        if (planned().isEmpty()) {
            return Optional.of(
                    Finding.error(INCOMPLETE, "the log does not say how many steps were planned; give --set steps=N"));
        }
        Step latest = log.latest().get();
        boolean fromZero = latest.kind == Step.Kind.FROM_ZERO && !(startMayVary && history.first() == 1);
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
                .measurements(Metrics.of(this))
                .addAllMeasurements(facts.checkpoints.measurements())
                .series(lead().history.series());
        if (faults.stream().noneMatch(Finding::blocks)) {
            outcome.addAllFindings(Gates.of(this)).addAllFindings(remarks());
        }
        return outcome.build();
    }

    private List<Finding> remarks() {
        List<Finding> remarks = new ArrayList<>();
        all().stream()
                .flatMap(log -> log.trouble.survived().or(log.trouble::suspect).stream())
                .findFirst()
                .ifPresent(sign -> remarks.add(
                        Finding.warning("exception", "an exception was logged, but the run finished: " + sign.detail())
                                .shownBy(sign.line().orElse(null))));
        lead().restart()
                .ifPresent(line -> remarks.add(Finding.warning(
                                "restart",
                                "training began more than once; each step is measured where it first appears")
                        .shownBy(line)));
        facts.network()
                .ifPresent(network -> remarks.add(
                        Finding.warning("transport", "collectives use the network transport " + network.value())
                                .shownBy(network.line())));
        History history = lead().history;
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
