package dev.cvs.training.internal.read;

import dev.cvs.Numbers;
import dev.cvs.internal.shared.Durations;
import dev.cvs.training.internal.read.StepLine.Field;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How far a live run has come, and when it last moved. */
public final class StepProgress {
    private final RunLogs logs;
    private Instant lastStepAt;
    private long lastStep = -1;
    private String status = "starting";
    private double fraction;

    public StepProgress(RunLogs logs, Instant launched) {
        this.logs = logs;
        lastStepAt = launched;
    }

    /** Call it after the logs have taken in new lines. */
    public void update(Instant now) {
        StepHistory history = logs.lead().history;
        history.furthest().filter(step -> step.number != lastStep).ifPresent(step -> {
            double secondsPerStep = history.speed()
                    .stepTime()
                    .orElse(
                            lastStep < 0
                                    ? 0
                                    : Duration.between(lastStepAt, now).toMillis() / 1000.0 / (step.number - lastStep));
            lastStep = step.number;
            lastStepAt = now;
            status = describe(step, history, secondsPerStep);
        });
    }

    public boolean hasStepped() {
        return lastStep >= 0;
    }

    /** When the latest step was seen, or else when the run was launched. */
    public Instant lastStepAt() {
        return lastStepAt;
    }

    /** It changes only with a step, since the engine takes a change for a sign of life. */
    public String status() {
        return status;
    }

    /** The part of the planned steps that is done. */
    public double fraction() {
        return fraction;
    }

    String whereItStopped() {
        return hasStepped() ? "the last step was " + lastStep : "no step was logged";
    }

    private String describe(StepLine step, StepHistory history, double secondsPerStep) {
        long done = step.number + (history.countsFromZero(step) ? 1 : 0);
        long planned = logs.planned().orElse(done);
        fraction = (double) done / planned;
        List<String> parts = new ArrayList<>(List.of("step " + done + "/" + planned));
        history.loss.last().ifPresent(point -> parts.add(String.format(Locale.ROOT, "loss %.4g", point.loss())));
        if (step.has(Field.TFLOPS)) {
            parts.add(Numbers.format(step.get(Field.TFLOPS)) + " TFLOP/s/GPU");
        } else if (step.has(Field.TOKENS)) {
            parts.add(Math.round(step.get(Field.TOKENS)) + " tokens/s/GPU");
        }
        if (secondsPerStep > 0 && done < planned) {
            parts.add(
                    Durations.format(Duration.ofSeconds((int) Math.ceil(secondsPerStep * (planned - done)))) + " left");
        }
        return String.join(", ", parts);
    }
}
