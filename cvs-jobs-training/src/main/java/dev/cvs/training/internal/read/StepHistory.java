package dev.cvs.training.internal.read;

import dev.cvs.log.LogLine;
import dev.cvs.result.Metric;
import dev.cvs.result.Series;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.read.StepLine.Field;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps of one log, summed up as they come. Each counts once, however many ranks or loggers repeat it. */
final class StepHistory {
    /** One quantity's values, for its chart. */
    private record Track(Field field, Series.Recorder chart) {
        static Track of(Field field, Metric metric) {
            return new Track(field, new Series.Recorder(metric.name(), metric.unit(), "step"));
        }
    }

    final LossCurve loss;
    final LossCurve evaluationLoss;
    final LossPlausibility plausibility = new LossPlausibility();

    private final int warmupSteps;
    private final List<Track> tracks = List.of(
            Track.of(Field.SECONDS, TrainingMetrics.STEP_TIME),
            Track.of(Field.TFLOPS, TrainingMetrics.TFLOPS),
            Track.of(Field.TOKENS, TrainingMetrics.TOKENS),
            Track.of(Field.GRAD_NORM, TrainingMetrics.GRAD_NORM),
            Track.of(Field.MEMORY_GIB, TrainingMetrics.MEMORY),
            Track.of(Field.MEMORY_PERCENT, TrainingMetrics.MEMORY_SHARE));
    private SteadySpeed speed = new SteadySpeed();
    private long count;
    private long first;
    private long interval = 1;
    private double skipped;
    private double seconds;
    private double memoryGib;
    private double memoryPercent;
    private @Nullable StepLine furthest;
    private @Nullable LogLine furthestLine;

    StepHistory(TrainingCriteria rules) {
        warmupSteps = rules.warmupSteps();
        loss = new LossCurve("loss", rules);
        evaluationLoss = new LossCurve(TrainingMetrics.EVAL_LOSS.name(), rules);
    }

    void add(StepLine step, LogLine line) {
        if (step.kind != StepLine.Kind.EVALUATION) {
            // Ranks differ in their use of memory, so repeated lines count here.
            memoryGib = finiteMax(memoryGib, step.get(Field.MEMORY_GIB));
            memoryPercent = finiteMax(memoryPercent, step.get(Field.MEMORY_PERCENT));
            if (furthest == null || step.number > furthest.number) {
                advance(step, line);
            }
        }
        if (step.has(Field.LOSS)) {
            LossCurve.Point point = new LossCurve.Point(step.number, step.get(Field.LOSS), seconds, line);
            if (step.kind == StepLine.Kind.EVALUATION) {
                evaluationLoss.add(point);
            } else if (loss.add(point)) {
                plausibility.loss(point);
            }
        }
    }

    private void advance(StepLine step, LogLine line) {
        long gap = furthest == null ? 1 : step.number - furthest.number;
        // TorchTitan logs step 1 as well as the multiples of its interval.
        interval = furthest != null && furthest.number == 1 && gap > 1 ? step.number : gap;
        if (count++ == 0) {
            first = step.number;
        }
        furthest = step;
        furthestLine = line;
        skipped += step.get(Field.SKIPPED);
        seconds += finiteMax(0, step.get(Field.SECONDS)) * gap;
        if (step.number - first >= warmupSteps) {
            speed = speed.beganWithADispatch(step) ? new SteadySpeed() : speed;
            speed.add(step, gap);
        }
        if (step.has(Field.GRAD_NORM) && step.get(Field.SKIPPED) == 0) {
            plausibility.gradient(step.get(Field.GRAD_NORM), line);
        }
        for (Track track : tracks) {
            double value = step.get(track.field);
            if (step.has(track.field) && (Double.isFinite(value) || step.flaw() != null)) {
                track.chart.add((double) step.number, value);
            }
        }
    }

    /** How many different steps were logged. */
    long count() {
        return count;
    }

    long first() {
        return first;
    }

    boolean countsFromZero(StepLine step) {
        return step.kind == StepLine.Kind.FROM_ZERO || (step.kind == StepLine.Kind.FROM_FIRST && first == 0);
    }

    Optional<StepLine> furthest() {
        return Optional.ofNullable(furthest);
    }

    Optional<LogLine> furthestLine() {
        return Optional.ofNullable(furthestLine);
    }

    /** The number of steps from one logged line to the next. */
    long interval() {
        return interval;
    }

    double skipped() {
        return skipped;
    }

    double memoryGib() {
        return memoryGib;
    }

    double memoryPercent() {
        return memoryPercent;
    }

    SteadySpeed speed() {
        return speed;
    }

    List<Series> series() {
        return Stream.concat(
                        Stream.of(loss.series(), evaluationLoss.series()),
                        tracks.stream().map(track -> track.chart.series()))
                .flatMap(Optional::stream)
                .toList();
    }

    private static double finiteMax(double known, double value) {
        return Double.isFinite(value) && value > known ? value : known;
    }
}
