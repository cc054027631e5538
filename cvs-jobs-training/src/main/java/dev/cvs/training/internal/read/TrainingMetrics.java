package dev.cvs.training.internal.read;

import com.google.common.collect.ImmutableList;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.read.StepLine.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;

/** The metrics of every training job type, and their values in a run. They describe all its nodes together. */
public final class TrainingMetrics {
    static final Metric LAST_STEP = Metric.neutral("last_step", "");
    public static final Metric FINAL_LOSS = Metric.lower("final_loss", "");
    public static final Metric TFLOPS = Metric.higher("tflops_per_gpu", "TFLOP/s");
    public static final Metric TOKENS = Metric.higher("tokens_per_gpu", "tokens/s");
    public static final Metric STEP_TIME = Metric.lower("step_time", "s");
    public static final Metric STEP_TIME_P50 = Metric.lower("step_time_p50", "s");
    public static final Metric STEP_TIME_P95 = Metric.lower("step_time_p95", "s");
    public static final Metric MEMORY = Metric.lower("memory_used", "GiB");
    public static final Metric MEMORY_SHARE = Metric.lower("memory_used_percent", "%");
    static final Metric WARMUP = Metric.neutral("warmup_steps", "");
    public static final Metric SCALING = Metric.higher("scaling_efficiency", "%");
    public static final Metric TOKENS_TOTAL = Metric.higher("tokens_total", "tokens/s");
    public static final Metric GRAD_NORM = Metric.neutral("grad_norm", "");
    public static final Metric EVAL_LOSS = Metric.lower("eval_loss", "");
    static final Metric LOSS_SLOPE = Metric.lower("loss_slope", "per step");
    public static final Metric LOSS_DECREASED = Metric.higher("loss_decreased", "");
    public static final Metric STEPS_TO_TARGET = Metric.lower("steps_to_target", "");
    public static final Metric TIME_TO_TARGET = Metric.lower("time_to_target", "s");
    static final Metric FIRST_STEP = Metric.neutral("first_step", "");
    static final Metric LOGGED_STEPS = Metric.neutral("logged_steps", "");
    static final Metric PLANNED_STEPS = Metric.neutral("planned_steps", "");
    static final Metric SKIPPED_STEPS = Metric.lower("skipped_steps", "");
    public static final Metric SAVE_TIME = Metric.lower("checkpoint_save_time", "s");
    public static final Metric LOAD_TIME = Metric.lower("checkpoint_load_time", "s");
    static final Metric RESUMED_STEP = Metric.neutral("resumed_step", "");
    static final Metric LOSS_JUMP = Metric.lower("resumed_loss_change", "");

    static final Metric COMPUTE_TIME = Metric.lower("compute_time", "s", Measurement.DEVICE);
    static final Metric WAIT_TIME =
            Metric.neutral("wait_time", "s", Measurement.DEVICE).asIncidental();

    static final ImmutableList<Metric> ALL = ImmutableList.of(
            LAST_STEP,
            FINAL_LOSS,
            TFLOPS,
            TOKENS,
            STEP_TIME,
            STEP_TIME_P50,
            STEP_TIME_P95,
            MEMORY,
            MEMORY_SHARE,
            WARMUP,
            SCALING,
            TOKENS_TOTAL,
            GRAD_NORM,
            EVAL_LOSS,
            LOSS_SLOPE,
            LOSS_DECREASED,
            STEPS_TO_TARGET,
            TIME_TO_TARGET,
            FIRST_STEP,
            LOGGED_STEPS,
            PLANNED_STEPS,
            SKIPPED_STEPS,
            SAVE_TIME,
            LOAD_TIME,
            RESUMED_STEP,
            LOSS_JUMP);

    private final List<Measurement> values = new ArrayList<>();

    private TrainingMetrics() {}

    /** Without those that need a checkpoint test or a target, so that a gate on one is refused when the suite is read. */
    public static List<Metric> declared(boolean checkpointTest, boolean target) {
        List<Metric> metrics = new ArrayList<>(ALL);
        metrics.removeAll(checkpointTest ? List.of() : List.of(RESUMED_STEP, LOSS_JUMP));
        metrics.removeAll(target ? List.of() : List.of(STEPS_TO_TARGET, TIME_TO_TARGET));
        return metrics;
    }

    /** These, and those of each rank. */
    public static List<Metric> withRanks(List<Metric> metrics) {
        return ImmutableList.<Metric>builder()
                .addAll(metrics)
                .add(COMPUTE_TIME, WAIT_TIME)
                .build();
    }

    /** The most telling come first. */
    static List<Measurement> of(RunLogs run) {
        TrainingMetrics metrics = new TrainingMetrics();
        StepHistory history = run.lead().history;
        history.furthest().ifPresent(last -> {
            metrics.values.add(LAST_STEP
                    .measured((double) last.number)
                    .shownBy(history.furthestLine().orElseThrow()));
            history.loss.last().ifPresent(point -> metrics.add(FINAL_LOSS, point.loss(), point));
            metrics.speed(history, run);
            metrics.learning(history, run.rules);
            if (last.has(Field.GRAD_NORM)) {
                metrics.values.add(GRAD_NORM
                        .measured(last.get(Field.GRAD_NORM))
                        .shownBy(history.furthestLine().orElseThrow()));
            }
            metrics.add(FIRST_STEP, (double) history.first());
            metrics.add(LOGGED_STEPS, (double) history.count());
            metrics.add(SKIPPED_STEPS, history.skipped());
        });
        run.planned().ifPresent(steps -> metrics.add(PLANNED_STEPS, (double) steps));
        return List.copyOf(metrics.values);
    }

    /** The loss that {@code target_loss} is about. */
    static LossCurve targetCurve(StepHistory history, TrainingCriteria rules) {
        boolean evaluation = rules.targetLossOf() == TrainingCriteria.LossKind.EVAL
                || (rules.targetLossOf() == TrainingCriteria.LossKind.AUTO
                        && history.evaluationLoss.last().isPresent());
        return evaluation ? history.evaluationLoss : history.loss;
    }

    static OptionalDouble scalingEfficiency(StepHistory history, TrainingCriteria rules) {
        return rules.baselineTokensPerGpu().stream()
                .flatMap(baseline -> history.speed().tokens().stream().map(tokens -> 100 * tokens / baseline))
                .findAny();
    }

    private void speed(StepHistory history, RunLogs run) {
        history.speed().tflops().ifPresent(mean -> add(TFLOPS, mean));
        history.speed().tokens().ifPresent(mean -> add(TOKENS, mean));
        history.speed().stepTime().ifPresent(mean -> {
            add(STEP_TIME, mean);
            add(
                    STEP_TIME_P50,
                    Statistics.quantile(history.speed().stepTimes.build().toArray(), 0.50));
            add(
                    STEP_TIME_P95,
                    Statistics.quantile(history.speed().stepTimes.build().toArray(), 0.95));
        });
        peak(MEMORY, run.all().stream().mapToDouble(log -> log.history.memoryGib()), run.facts.memoryGib());
        peak(
                MEMORY_SHARE,
                run.all().stream().mapToDouble(log -> log.history.memoryPercent()),
                run.facts.memoryPercent());
        add(WARMUP, run.rules.warmupSteps());
        scalingEfficiency(history, run.rules).ifPresent(percent -> add(SCALING, percent));
        if (run.facts.gpus() > 0) {
            history.speed().tokens().ifPresent(mean -> add(TOKENS_TOTAL, mean * run.facts.gpus()));
        }
    }

    private void learning(StepHistory history, TrainingCriteria rules) {
        history.evaluationLoss.last().ifPresent(point -> add(EVAL_LOSS, point.loss(), point));
        history.loss.slope().ifPresent(slope -> {
            add(LOSS_SLOPE, slope);
            add(
                    LOSS_DECREASED,
                    history.loss.last().orElseThrow().loss()
                                    < history.loss.first().orElseThrow().loss()
                            ? 1
                            : 0);
        });
        targetCurve(history, rules).atTarget().ifPresent(point -> {
            add(STEPS_TO_TARGET, (double) point.step(), point);
            if (point.seconds() > 0) {
                add(TIME_TO_TARGET, point.seconds(), point);
            }
        });
    }

    private void peak(Metric metric, DoubleStream ofSteps, double stated) {
        double peak = ofSteps.reduce(stated, Math::max);
        if (peak > 0) {
            add(metric, peak);
        }
    }

    private void add(Metric metric, double value) {
        values.add(metric.measured(value));
    }

    private void add(Metric metric, double value, LossCurve.Point point) {
        values.add(metric.measured(value).shownBy(point.line()));
    }
}
