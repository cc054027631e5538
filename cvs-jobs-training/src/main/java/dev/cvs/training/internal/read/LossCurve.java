package dev.cvs.training.internal.read;

import com.google.common.math.PairedStatsAccumulator;
import dev.cvs.log.LogLine;
import dev.cvs.result.Series;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The training or the evaluation loss of a run, step by step, in bounded memory. */
public final class LossCurve {

    /**
     * One logged loss.
     *
     * @param seconds the time of all steps up to this one; 0 if the log does not tell
     */
    record Point(long step, double loss, double seconds, LogLine line) {}

    private final TrainingCriteria rules;
    private final Series.Recorder chart;
    private final PairedStatsAccumulator samples = new PairedStatsAccumulator();
    private final Set<Long> milestones;
    private final long[] recentSteps = new long[TrainingRules.REMEMBERED_STEPS + 1];
    private final double[] recentLosses = new double[TrainingRules.REMEMBERED_STEPS + 1];
    private @Nullable Point first;
    private @Nullable Point last;
    private @Nullable Point atTarget;
    private boolean lastIsSampled;

    LossCurve(String name, TrainingCriteria rules) {
        this.rules = rules;
        chart = new Series.Recorder(name, "", "step");
        milestones = Set.copyOf(rules.lossMilestones());
        Arrays.fill(recentSteps, -1);
    }

    /** Says whether the step is new. One that another rank has already reported is left out. */
    boolean add(Point point) {
        if (last != null && point.step <= last.step) {
            return false;
        }
        lastIsSampled = first == null || point.step % rules.lossSampleEvery() == 0 || milestones.contains(point.step);
        if (lastIsSampled) {
            samples.add((double) point.step, point.loss);
        }
        first = first == null ? point : first;
        last = point;
        if (atTarget == null && point.loss <= rules.targetLoss().orElse(Double.NaN)) {
            atTarget = point;
        }
        chart.add((double) point.step, point.loss);
        int slot = Math.floorMod(point.step, recentSteps.length);
        recentSteps[slot] = point.step;
        recentLosses[slot] = point.loss;
        return true;
    }

    Optional<Point> first() {
        return Optional.ofNullable(first);
    }

    Optional<Point> last() {
        return Optional.ofNullable(last);
    }

    /** The first point at or below the target. */
    Optional<Point> atTarget() {
        return Optional.ofNullable(atTarget);
    }

    OptionalDouble lossAt(long step) {
        int slot = Math.floorMod(step, recentSteps.length);
        return recentSteps[slot] == step ? OptionalDouble.of(recentLosses[slot]) : OptionalDouble.empty();
    }

    /** The least-squares slope through the sampled points and the last one, if there are two and all are finite. */
    OptionalDouble slope() {
        PairedStatsAccumulator all = new PairedStatsAccumulator();
        all.addAll(samples.snapshot());
        if (last != null && !lastIsSampled) {
            all.add((double) last.step, last.loss);
        }
        double slope = all.count() < 2
                ? Double.NaN
                : all.populationCovariance() / all.xStats().populationVariance();
        return Double.isFinite(slope) ? OptionalDouble.of(slope) : OptionalDouble.empty();
    }

    Optional<Series> series() {
        return chart.series();
    }
}
