package dev.cvs.training.internal.read;

import dev.cvs.Numbers;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.plan.ExpectedRun;
import dev.cvs.training.internal.read.StepLine.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/** What is asked of a run that has finished: that it is the run that was configured, and that it learned. */
final class RunGates {
    /** Loss scaling skips a step now and then, and that may be the last. */
    private static final int MAX_CLOSING_SKIPS = 3;

    private static final String UNMEASURED = "missing-metric";

    private final RunFacts facts;
    private final TrainingCriteria rules;
    private final StepHistory history;
    private final List<Finding> findings = new ArrayList<>();

    private RunGates(RunLogs run) {
        facts = run.facts;
        rules = run.rules;
        history = run.lead().history;
    }

    static List<Finding> of(RunLogs run) {
        RunGates gates = new RunGates(run);
        gates.asConfigured();
        gates.hasLoss();
        if (run.rules.plausibleLoss()) {
            gates.history.plausibility.fault().ifPresent(gates.findings::add);
        }
        gates.fallingLoss();
        gates.targetLoss();
        gates.scaling();
        return List.copyOf(gates.findings);
    }

    /** A script that ignores a variable runs something else, perhaps on each node alone, and still exits with 0. */
    private void asConfigured() {
        ExpectedRun expected = facts.expected;
        facts.stated(RunFact.GPUS).ifPresent(gpus -> same("the number of GPUs", expected.gpus(), gpus));
        facts.stated(RunFact.SEQUENCE_LENGTH)
                .ifPresent(length -> same("the sequence length", expected.sequenceLength(), length));
        history.furthest()
                .filter(step -> step.has(Field.GLOBAL_BATCH))
                .map(step -> new RunFacts.Stated<>(
                        step.get(Field.GLOBAL_BATCH), history.furthestLine().orElseThrow()))
                .or(() -> facts.stated(RunFact.GLOBAL_BATCH))
                .ifPresent(batch -> same("the global batch size", expected.globalBatch(), batch));
        // Every release lists fp8. If that was seen, an argument that was not is one that this release lacks.
        Optional<RunFacts.Stated<String>> absent =
                facts.argument("fp8").map(fp8 -> new RunFacts.Stated<>("None", fp8.line()));
        expected.arguments()
                .forEach((name, wanted) -> facts.argument(name)
                        .or(() -> absent.filter(unused -> name.startsWith("fp")))
                        .filter(actual -> !actual.value().matches(wanted))
                        .ifPresent(
                                actual -> differs(name, actual.value(), wanted.replace("|", " or "), actual.line())));
    }

    private void same(String what, OptionalInt wanted, RunFacts.Stated<Double> actual) {
        if (wanted.isPresent() && actual.value() != wanted.getAsInt()) {
            differs(what, Numbers.format(actual.value()), Integer.toString(wanted.getAsInt()), actual.line());
        }
    }

    private void differs(String what, String actual, String wanted, LogLine line) {
        findings.add(Finding.error(
                        "other-run",
                        "this is not the run that was asked for: " + what + " is " + actual + ", not " + wanted)
                .shownBy(line));
    }

    private void hasLoss() {
        if (history.loss.last().isEmpty()) {
            findings.add(Finding.error(
                    "no-loss",
                    history.skipped() > 0
                            ? "every step was skipped for an overflow, so nothing was trained"
                            : "no loss was logged; with pipeline parallelism, only the last stage's log has it"));
            return;
        }
        long lastTrained = history.loss.last().get().step();
        if (history.furthest().orElseThrow().number - lastTrained > MAX_CLOSING_SKIPS * history.interval()) {
            findings.add(Finding.error(
                            "no-loss",
                            "no step after " + lastTrained + " has a loss, so the run ended without training")
                    .shownBy(history.furthestLine().orElseThrow()));
        }
    }

    private void fallingLoss() {
        OptionalDouble slope = history.loss.slope();
        if (!rules.fallingLoss()) {
            return;
        }
        if (slope.isEmpty()) {
            findings.add(Finding.error(UNMEASURED, "falling_loss needs the loss of at least two steps"));
        } else if (slope.getAsDouble() >= rules.maxLossSlope()) {
            findings.add(Finding.fail(
                            "loss-curve",
                            "the loss is not falling: its slope is " + Numbers.format(slope.getAsDouble())
                                    + " per step, and must be below " + Numbers.format(rules.maxLossSlope()))
                    .withValue(slope.getAsDouble(), rules.maxLossSlope())
                    .shownBy(history.loss.last().orElseThrow().line()));
        }
    }

    private void targetLoss() {
        LossCurve curve = TrainingMetrics.targetCurve(history, rules);
        if (rules.targetLoss().isEmpty()
                || !rules.requireTargetLoss()
                || curve.atTarget().isPresent()) {
            return;
        }
        findings.add(curve.last()
                .map(last -> Finding.fail(
                                "target-loss",
                                "the loss never reached "
                                        + Numbers.format(rules.targetLoss().getAsDouble()) + "; it ended at "
                                        + Numbers.format(last.loss()))
                        .withValue(last.loss(), rules.targetLoss().getAsDouble())
                        .shownBy(last.line()))
                .orElse(Finding.error(UNMEASURED, "target_loss is set, but that loss was never logged")));
    }

    private void scaling() {
        OptionalDouble efficiency = TrainingMetrics.scalingEfficiency(history, rules);
        rules.minScalingEfficiency().ifPresent(least -> {
            if (efficiency.isEmpty()) {
                findings.add(Finding.error(
                        UNMEASURED, "min_scaling_efficiency is set, but tokens_per_gpu was not measured"));
            } else if (efficiency.getAsDouble() < least.value()) {
                findings.add(Finding.fail(
                                "scaling",
                                "scaling efficiency is " + Numbers.format(efficiency.getAsDouble()) + "%, below "
                                        + least)
                        .withValue(efficiency.getAsDouble(), least.value()));
            }
        });
    }
}
