package dev.cvs.training.internal.read;

import static dev.cvs.jobs.internal.KeywordMatcher.Rule.rule;

import com.google.common.collect.Iterables;
import dev.cvs.jobs.internal.KeywordMatcher;
import dev.cvs.jobs.internal.KeywordMatcher.Rule;
import dev.cvs.jobs.internal.failure.FailureSignatures;
import java.util.List;

/** Something harmless that a framework says about its run. */
enum RunFact {
    /** Group 1 is the value, here and down to {@link #RESERVED_MIB}. */
    PLANNED,
    /** With a second group, the first counts tokens and the second is the length of a sequence. */
    GLOBAL_BATCH,
    SEQUENCE_LENGTH,
    /** The product of the numbers in group 1. */
    GPUS,
    SAVE_SECONDS,
    LOAD_SECONDS,
    RESERVED_MIB,
    /** Groups 1 and 2 are GiB and percent. */
    MEMORY,
    /** Groups 1 and 2 are the name and value of one of Megatron's arguments. */
    ARGUMENT,
    /** See {@link RankReports}, for this and the next. */
    RANK_CHECKSUM,
    RANK_TIMES,
    STARTED,
    DONE,
    SAVE_BEGAN,
    SAVE_ENDED,
    LOAD_BEGAN,
    LOAD_ENDED;

    private static final String COUNT = "(\\d{1,15})\\b";
    private static final String NUMBER = "(\\d{1,15}(?:\\.\\d+)?(?:e-\\d\\d)?)";

    /** Finds these facts, and the signs of a failure. */
    static final KeywordMatcher<Enum<?>> MATCHER = new KeywordMatcher<>(Iterables.concat(
            FailureSignatures.RULES,
            List.<Rule<Enum<?>>>of(
                    rule(PLANNED, "total steps ", "total steps " + COUNT),
                    rule(PLANNED, "training.steps..", "training\\.steps\\.+ " + COUNT),
                    rule(PLANNED, "Config param steps:", "Config param steps: " + COUNT),
                    rule(GLOBAL_BATCH, "local batch size", "local batch size \\d+, global batch size " + COUNT),
                    rule(SEQUENCE_LENGTH, "local batch size", ", sequence length " + COUNT),
                    rule(SEQUENCE_LENGTH, "tokens per train step", ", maximum context length " + COUNT),
                    rule(
                            GLOBAL_BATCH,
                            "tokens per train step",
                            COUNT + " tokens per train step, .*, maximum context length " + COUNT),
                    rule(GPUS, "using world size", "using world size: " + COUNT),
                    rule(
                            GPUS,
                            "device mesh with",
                            "parallelism: (pp=\\d+, dp_replicate=\\d+, dp_shard=\\d+, cp=\\d+, tp=\\d+)"),
                    rule(GPUS, "device mesh with", "-D device mesh with \\[[^\\]]*\\], \\[([\\d, ]+)\\]"),
                    rule(GPUS, "Num_devices: ", "Num_devices: " + COUNT + ", shape"),
                    rule(MEMORY, "Using (GB) ", "Using \\(GB\\) " + NUMBER + " / [\\d.]+ \\(" + NUMBER + "%"),
                    rule(RESERVED_MIB, "max reserved: ", "max reserved: " + NUMBER),
                    rule(ARGUMENT, " .....", "(?:^|[\\s:])(\\w++) \\.{5,}+ (\\S+)"),
                    rule(GPUS, "cvs-train ", "cvs-train ranks=" + COUNT),
                    rule(PLANNED, "cvs-train ", " steps=" + COUNT),
                    rule(
                            RANK_CHECKSUM,
                            "cvs-checksum ",
                            "cvs-checksum " + RankReports.WHO + " (?:before|after)=(\\w+) model=([^;]+);"),
                    rule(
                            RANK_TIMES,
                            "cvs-times ",
                            "cvs-times " + RankReports.WHO + " compute=" + NUMBER + " wait=" + NUMBER + ";"),
                    rule(STARTED, "Training starts at step"),
                    rule(STARTED, "[before the start of training step]"),
                    rule(DONE, "[after training is done]"),
                    rule(DONE, "Training completed"),
                    rule(DONE, "torchrun finished successfully"),
                    rule(SAVE_BEGAN, "saving checkpoint at iteration"),
                    rule(SAVE_ENDED, "successfully saved checkpoint"),
                    rule(LOAD_BEGAN, "checkpoint from", "loading (?:distributed )?checkpoint from"),
                    rule(LOAD_ENDED, "successfully loaded checkpoint"),
                    rule(
                            SAVE_SECONDS,
                            "Finished ",
                            "Finished (?:(?:blocking )?save |saving the checkpoint.*?)in " + NUMBER + " s"),
                    rule(
                            LOAD_SECONDS,
                            "Finished ",
                            "Finished (?:load|restoring checkpoint|loading the checkpoint) in " + NUMBER + " s"),
                    rule(
                            LOAD_SECONDS,
                            "/read/",
                            "/jax/(?:orbax|checkpoint)/read/.*\\(time elapsed: " + NUMBER + " s"))));
}
