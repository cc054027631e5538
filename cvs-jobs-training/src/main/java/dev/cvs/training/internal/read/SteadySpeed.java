package dev.cvs.training.internal.read;

import com.google.common.primitives.ImmutableDoubleArray;
import dev.cvs.training.internal.read.StepLine.Field;
import java.util.OptionalDouble;

/** The speed of the steps after the warm-up: their work over their time. A mean of rates would favour the quick steps. */
final class SteadySpeed {
    /** The rates of one kind. Where the log has no times, they follow from every step doing the same work. */
    private static final class Rate {
        double work;
        double seconds;
        double steps;
        double secondsPerWork;
        boolean untimed;

        void add(StepLine step, Field field, long gap) {
            double rate = step.get(field);
            if (step.has(field) && Double.isFinite(rate)) {
                untimed |= !isTimed(step);
                work += rate * step.get(Field.SECONDS) * gap;
                seconds += step.get(Field.SECONDS) * gap;
                steps += (double) gap;
                secondsPerWork += gap / rate;
            }
        }

        OptionalDouble overall() {
            return steps == 0
                    ? OptionalDouble.empty()
                    : OptionalDouble.of(untimed || seconds == 0 ? steps / secondsPerWork : work / seconds);
        }
    }

    /** No real step is this many times quicker than the next. */
    private static final int MAX_SPEED_UP = 10;

    final ImmutableDoubleArray.Builder stepTimes = ImmutableDoubleArray.builder();

    private final Rate tflops = new Rate();
    private final Rate tokens = new Rate();
    private double seconds;
    private long timedSteps;

    /** Takes a line that stands for this many steps. */
    void add(StepLine step, long gap) {
        tflops.add(step, Field.TFLOPS, gap);
        tokens.add(step, Field.TOKENS, gap);
        if (isTimed(step)) {
            seconds += step.get(Field.SECONDS) * gap;
            timedSteps += gap;
            stepTimes.add(step.get(Field.SECONDS));
        }
    }

    /**
     * Whether the only step so far was merely dispatched, as the next one shows. MaxText does not wait for a step, so the
     * time of one may be booked on the step before, which is then in the warm-up.
     */
    boolean beganWithADispatch(StepLine next) {
        return next.kind == StepLine.Kind.FROM_ZERO
                && timedSteps == 1
                && seconds * MAX_SPEED_UP < next.get(Field.SECONDS);
    }

    OptionalDouble tflops() {
        return tflops.overall();
    }

    OptionalDouble tokens() {
        return tokens.overall();
    }

    OptionalDouble stepTime() {
        return timedSteps == 0 ? OptionalDouble.empty() : OptionalDouble.of(seconds / timedSteps);
    }

    private static boolean isTimed(StepLine step) {
        return step.has(Field.SECONDS) && Double.isFinite(step.get(Field.SECONDS));
    }
}
