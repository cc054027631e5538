package dev.cvs.training.internal.plan;

import java.util.Optional;
import java.util.OptionalInt;

/** How batch sizes and parallel degrees must fit the GPUs. */
final class SizeRules {
    private SizeRules() {}

    /** Why the GPUs cannot be divided into copies of the model, or the batch among those. */
    static Optional<String> misfit(int gpus, long modelParallel, OptionalInt microBatch, OptionalInt globalBatch) {
        if (gpus % modelParallel != 0) {
            return Optional.of(
                    "the parallel degrees multiply to " + modelParallel + ", which does not divide " + gpus + " GPUs");
        }
        long dataParallel = gpus / modelParallel;
        long least = dataParallel * microBatch.orElse(1);
        return globalBatch.isPresent() && globalBatch.getAsInt() % least != 0
                ? Optional.of("global_batch_size " + globalBatch.getAsInt() + " is not a multiple of " + least
                        + " (micro_batch_size " + microBatch.orElse(1) + " times " + dataParallel
                        + " data-parallel ranks on " + gpus + " GPUs)")
                : Optional.empty();
    }
}
