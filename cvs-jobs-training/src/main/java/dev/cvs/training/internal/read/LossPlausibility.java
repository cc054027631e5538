package dev.cvs.training.internal.read;

import dev.cvs.Numbers;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whether the losses and gradients are those of a model that is being trained. The limits leave room for what healthy runs
 * do: without a warm-up the loss may triple for some steps, and on synthetic data it sinks smoothly to zero.
 */
final class LossPlausibility {
    /** The latest logged steps, all of which meet a condition. */
    private static final class Stretch {
        long length;

        @Nullable
        LogLine start;

        void next(boolean meets, LogLine line) {
            length = meets ? length + 1 : 0;
            start = length == 1 ? line : start;
        }
    }

    private static final String LOSS_CURVE = "loss-curve";

    /** A loss of at least this cannot sink to nothing within a few steps. */
    private static final double MIN_LOSS_BEFORE_COLLAPSE = 0.5;

    private static final double MAX_COLLAPSED_LOSS = 1e-4;
    private static final int MAX_COLLAPSE_STEPS = 10;

    /** A small loss may multiply by chance, so a rise must also be this large. */
    private static final double MIN_RISE = 5;

    /** A loss that has fallen by this share was learned. */
    private static final double MIN_FALL = 0.03;

    private static final double MAX_GRADIENT_GROWTH = 1e6;

    // Lengths of stretches, in logged steps.
    private static final int LONGER_THAN_A_SPIKE = 3;
    private static final int LONGER_THAN_A_BAD_START = 10;
    private static final int LONGER_THAN_A_RELAPSE = 20;
    private static final int LONGER_THAN_A_SHORT_RUN = 25;

    private final Stretch collapsed = new Stretch();
    private final Stretch farAboveFirst = new Stretch();
    private final Stretch aboveFirst = new Stretch();
    private final Stretch aboveLowest = new Stretch();
    private final Stretch unchanged = new Stretch();
    private final Stretch noGradient = new Stretch();
    private final Stretch hugeGradient = new Stretch();
    private LossCurve.@Nullable Point first;
    private LossCurve.@Nullable Point last;
    private @Nullable LogLine lastingCollapse;
    private double lowest = Double.POSITIVE_INFINITY;
    private double lossAsGradientVanished = Double.NaN;
    private double firstGradient;
    private long gradients;

    /** Takes each step's loss once, after its gradient. */
    void loss(LossCurve.Point point) {
        double loss = point.loss();
        first = first == null ? point : first;
        // A run that resumes may start from a model that knows its synthetic data by heart.
        boolean sudden = last == null
                ? point.step() <= 1
                : last.loss() >= MIN_LOSS_BEFORE_COLLAPSE && point.step() - last.step() <= MAX_COLLAPSE_STEPS;
        collapsed.next(Math.abs(loss) <= MAX_COLLAPSED_LOSS && (sudden || collapsed.length > 0), point.line());
        if (collapsed.length == LONGER_THAN_A_SPIKE && lastingCollapse == null) {
            lastingCollapse = collapsed.start;
        }
        farAboveFirst.next(rose(first.loss(), loss, 4), point.line());
        aboveFirst.next(rose(first.loss(), loss, 2), point.line());
        aboveLowest.next(rose(lowest, loss, 2), point.line());
        unchanged.next(loss == first.loss(), point.line());
        if (Double.isNaN(lossAsGradientVanished)) {
            lossAsGradientVanished = loss;
        }
        // One step whose tokens were all masked must not become the mark for the others.
        lowest = collapsed.length > 0 ? lowest : Math.min(lowest, last == null ? loss : Math.max(loss, last.loss()));
        last = point;
    }

    /** Takes each step's gradient norm once. */
    void gradient(double norm, LogLine line) {
        gradients++;
        firstGradient = firstGradient > 0 ? firstGradient : norm;
        noGradient.next(norm == 0, line);
        hugeGradient.next(norm > MAX_GRADIENT_GROWTH * Math.max(1, firstGradient), line);
        if (noGradient.length == 1) {
            lossAsGradientVanished = Double.NaN;
        }
    }

    /** What shows that the run computed nothing of use. All ranks share the figures, so it names no node. */
    Optional<Finding> fault() {
        if (first == null || last == null) {
            return Optional.empty();
        }
        String course = "it began at " + Numbers.format(first.loss()) + " and ended at " + Numbers.format(last.loss());
        if (lastingCollapse != null || collapsed.length > 0) {
            return fail(
                    LOSS_CURVE,
                    "the loss collapsed to zero: " + course,
                    lastingCollapse != null ? lastingCollapse : collapsed.start);
        }
        if (farAboveFirst.length >= LONGER_THAN_A_SPIKE
                || aboveFirst.length >= LONGER_THAN_A_BAD_START
                || aboveLowest.length >= LONGER_THAN_A_RELAPSE) {
            return fail(
                    LOSS_CURVE,
                    "the loss ran away: " + course + ", after a low of " + Numbers.format(lowest),
                    last.line());
        }
        if (hugeGradient.length >= LONGER_THAN_A_SPIKE) {
            return fail(
                    "gradient", "the gradient norm ran away from " + Numbers.format(firstGradient), hugeGradient.start);
        }
        // Some launchers log a norm of zero because they do not work it out, and a tiny one is rounded to zero.
        boolean memorised = last.loss() < MIN_LOSS_BEFORE_COLLAPSE && (firstGradient > 0 || first.step() > 1);
        boolean learned = memorised || last.loss() < lossAsGradientVanished * (1 - MIN_FALL);
        if (!learned && gradients > 0 && noGradient.length >= Math.min(gradients, LONGER_THAN_A_SPIKE)) {
            return fail(
                    "gradient",
                    "the gradient norm was zero at each of the last " + noGradient.length
                            + " logged steps, and the loss did not fall",
                    noGradient.start);
        }
        return gradients == 0 && first.step() <= 1 && unchanged.length >= LONGER_THAN_A_SHORT_RUN
                ? fail(LOSS_CURVE, "the loss did not change, and no gradient was logged: " + course, last.line())
                : Optional.empty();
    }

    private static boolean rose(double from, double to, int times) {
        return to > from * times && to > from + MIN_RISE;
    }

    private static Optional<Finding> fail(String code, String message, @Nullable LogLine line) {
        return Optional.of(Finding.fail(code, message).shownBy(line));
    }
}
