package dev.cvs.training.internal.plan;

import java.util.Map;
import java.util.OptionalInt;

/**
 * What a run was asked to be, as far as that is known without its log.
 *
 * @param arguments patterns for values in the list of arguments that Megatron prints, by name
 */
public record ExpectedRun(
        OptionalInt steps,
        OptionalInt gpus,
        OptionalInt globalBatch,
        OptionalInt sequenceLength,
        Map<String, String> arguments) {}
