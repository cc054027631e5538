package dev.cvs.training.internal.read;

import dev.cvs.Numbers;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.training.CheckpointConfig;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.plan.FrameworkRecipe;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** Judges whether the second run of a checkpoint test went on where the first had saved. */
public final class ResumeJudge {
    private static final String CODE = "checkpoint";

    private ResumeJudge() {}

    /** The latest step in the output of {@link FrameworkRecipe.Checkpoints#listSteps}. Half-written folders have longer names. */
    public static OptionalLong savedStep(String listing) {
        return listing.lines()
                .map(String::strip)
                .filter(name -> name.matches("\\d{1,15}"))
                .mapToLong(Long::parseLong)
                .max();
    }

    /** For the second run. Its few steps are no basis for the gates on speed and on a falling loss. */
    public static TrainingCriteria criteria(TrainingCriteria first) {
        return new SavedOutput.Settings.Builder()
                .warmupSteps(0)
                .plausibleLoss(first.plausibleLoss())
                .failOn(first.failOn())
                .ignore(first.ignore())
                .build();
    }

    /** Both runs must have finished. */
    public static Outcome judge(
            FrameworkRecipe.Checkpoints checkpoints, long savedStep, RunLogs saving, RunLogs resumed) {
        Outcome.Builder outcome = Outcome.builder();
        StepHistory after = resumed.lead().history;
        LossCurve.Point start = after.loss.first().orElseThrow();
        outcome.addMeasurements(TrainingMetrics.RESUMED_STEP.measured((double) after.first()));
        boolean inPlace = after.first() == savedStep + 1 || (checkpoints.mayRepeatStep() && after.first() == savedStep);
        if (inPlace) {
            continuity(checkpoints.config(), saving.lead().history.loss, start, outcome);
        } else {
            outcome.addFindings(Finding.fail(
                            CODE, "step " + savedStep + " was saved, but the second run began at step " + after.first())
                    .shownBy(start.line()));
        }
        Optional<Measurement> load = time(resumed, TrainingMetrics.LOAD_TIME);
        load.ifPresent(outcome::addMeasurements);
        if (inPlace
                && (load.isEmpty() || time(saving, TrainingMetrics.SAVE_TIME).isEmpty())) {
            outcome.addFindings(Finding.error(
                    "missing-metric",
                    "the log does not show how long the checkpoint took to " + (load.isEmpty() ? "load" : "save")));
        }
        return outcome.build();
    }

    /** A step that both runs made must have the same loss. Otherwise the next step's may be lower, but not much higher. */
    private static void continuity(
            CheckpointConfig config, LossCurve before, LossCurve.Point start, Outcome.Builder outcome) {
        boolean repeated = before.lossAt(start.step()).isPresent();
        long compared = repeated ? start.step() : start.step() - 1;
        OptionalDouble earlier = before.lossAt(compared);
        if (earlier.isEmpty()) {
            outcome.addFindings(
                    Finding.error(CODE, "the first run logged no loss for step " + compared + " to compare with"));
            return;
        }
        double change = start.loss() - earlier.getAsDouble();
        double limit =
                config.maxLossChange().orElse(config.lossTolerance().fraction() * Math.abs(earlier.getAsDouble()));
        outcome.addMeasurements(TrainingMetrics.LOSS_JUMP.measured(change).shownBy(start.line()));
        if ((repeated ? Math.abs(change) : change) > limit) {
            outcome.addFindings(Finding.fail(
                            CODE,
                            "the loss was " + Numbers.format(earlier.getAsDouble()) + " at step " + compared + ", but "
                                    + Numbers.format(start.loss()) + " on resuming at step " + start.step()
                                    + "; it may change by " + Numbers.format(limit))
                    .withValue(change, limit)
                    .shownBy(start.line()));
        }
    }

    private static Optional<Measurement> time(RunLogs run, Metric metric) {
        return run.facts.checkpoints.measurements().stream()
                .filter(time -> time.metric().equals(metric.name()))
                .findAny();
    }
}
