package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** The checks on sizes and choices that the frameworks share. */
final class Sizes {
    /** Far above any real size, and low enough that a product of two cannot overflow. */
    private static final int LARGEST = 1_000_000_000;

    private Sizes() {}

    static void checkPositive(String key, OptionalInt value) {
        checkArgument(value.orElse(1) >= 1 && value.orElse(1) <= LARGEST, "%s must be from 1 to %s", key, LARGEST);
    }

    static void checkPrecision(Optional<Precision> precision, Set<Precision> known, String owner) {
        precision.ifPresent(asked -> checkArgument(
                known.contains(asked),
                "precision %s is not available for %s, which has %s",
                spelled(asked),
                owner,
                known.stream().sorted().map(Sizes::spelled).collect(joining(", "))));
    }

    static void checkCheckpoint(Optional<CheckpointConfig> checkpoint, int lastStep) {
        checkpoint.ifPresent(test -> checkArgument(
                test.interval() <= lastStep,
                "checkpoint: an interval of %s needs more steps, or nothing is saved",
                test.interval()));
    }

    static void checkNotOwned(Set<String> options, Set<String> owned) {
        Set<String> both = Sets.intersection(options, owned);
        checkArgument(both.isEmpty(), "options cannot set %s: the job's own keys do", String.join(", ", both));
    }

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

    /** A constant as a suite file spells it. */
    static String spelled(Enum<?> constant) {
        return Ascii.toLowerCase(constant.name()).replace('_', '-');
    }
}
