package dev.cvs.training;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.immutables.value.Value;

/** What a line of a training log says about one step. A value that is NaN or infinite stops the run, and fails it. */
@Value.Immutable
public interface Step {
    /** Counted from 0 or from 1, as the log's first step shows. */
    long number();

    /** The training loss. */
    double loss();

    /** The norm of the gradient. */
    OptionalDouble gradNorm();

    /** How long one step took. */
    OptionalDouble seconds();

    /** The tokens that each GPU takes in a second. */
    OptionalDouble tokensPerGpu();

    /** The speed of each GPU, in TFLOP/s. */
    OptionalDouble tflopsPerGpu();

    /** The GPU memory in use, in GiB. */
    OptionalDouble memoryUsed();

    /** Starts a step. */
    static Builder builder(long number, double loss) {
        return new Builder().number(number).loss(loss);
    }

    /**
     * Reads the lines in which an RE2 pattern is found. It needs the named groups {@code step} and {@code loss}, and may have
     * {@code grad_norm}, {@code step_time}, {@code tokens_per_gpu}, {@code tflops_per_gpu} and {@code memory_used}.
     *
     * @throws IllegalArgumentException if it is not such a pattern
     */
    static Function<String, Optional<Step>> matching(String pattern) {
        return new StepPattern(pattern);
    }

    /** Builds a {@link Step}. */
    final class Builder extends ImmutableStep.Builder {}
}
