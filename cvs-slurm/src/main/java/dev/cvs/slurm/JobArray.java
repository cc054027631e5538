package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Makes a batch job an array. Each element runs the script with its index in {@code SLURM_ARRAY_TASK_ID}.
 *
 * @param indices in ascending order; each must be below the cluster's {@code MaxArraySize}
 * @param concurrency the most elements that run at once
 */
public record JobArray(List<Integer> indices, OptionalInt concurrency) {
    public JobArray {
        indices = ArrayIndices.checked(indices);
        checkArgument(!indices.isEmpty(), "an array needs at least one element");
        checkArgument(concurrency.orElse(1) >= 1, "concurrency must be at least 1");
    }

    /** So many elements, counted from 0. */
    public static JobArray ofSize(int size) {
        return new JobArray(IntStream.range(0, size).boxed().toList(), OptionalInt.empty());
    }

    /** The same array with at most so many elements running at once. */
    public JobArray atMost(int running) {
        return new JobArray(indices, OptionalInt.of(running));
    }
}
