package dev.cvs.training.internal.config;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.training.MegatronConfig;
import dev.cvs.training.Precision;
import java.util.List;
import java.util.Map;

/**
 * An example script of ROCm's Megatron-LM, with the names that it has for its variables.
 *
 * @param precisions the variables that select each precision
 * @param recompute the variables besides {@code RECOMPUTE} that have all activations recomputed
 */
public record MegatronFamily(
        String script, Names names, Map<Precision, Map<String, String>> precisions, Map<String, String> recompute) {
    /**
     * The variables for sizes.
     *
     * @param sequence all that must be the length of a sequence
     */
    public record Names(
            String microBatch,
            String globalBatch,
            String steps,
            String tensor,
            String pipeline,
            List<String> sequence) {
        static Names of(String microBatch, String globalBatch, String steps, String... sequence) {
            return new Names(microBatch, globalBatch, steps, "TP", "PP", List.of(sequence));
        }
    }

    private static final Names LLAMA_NAMES = Names.of("MBS", "BS", "TOTAL_ITERS", "SEQ_LENGTH");
    private static final ImmutableMap<Precision, Map<String, String>> LLAMA_PRECISIONS = ImmutableMap.of(
            Precision.BF16, ImmutableMap.of("TE_FP8", "0", "TE_FP4", "0"),
            Precision.FP8, ImmutableMap.of("TE_FP8", "1"),
            Precision.MXFP8, ImmutableMap.of("TE_FP8", "1", "TE_FP8_RECIPE", "mxfp8"),
            Precision.MXFP4, ImmutableMap.of("TE_FP4", "1", "TE_FP4_RECIPE", "mxfp4"));

    /** By default these scripts would recompute one layer only. */
    private static final ImmutableMap<String, String> EVERY_LAYER =
            ImmutableMap.of("AC", "full", "RECOMPUTE_METHOD", "uniform", "RECOMPUTE_NUM_LAYERS", "1");

    public static MegatronFamily of(MegatronConfig.Model model) {
        return switch (model) {
            case LLAMA2 ->
                new MegatronFamily(
                        "examples/llama/train_llama2.sh",
                        LLAMA_NAMES,
                        Maps.filterKeys(LLAMA_PRECISIONS, precision -> precision != Precision.MXFP4),
                        Map.of());
            case LLAMA3 ->
                new MegatronFamily("examples/llama/train_llama3.sh", LLAMA_NAMES, LLAMA_PRECISIONS, Map.of());
            case DEEPSEEK_V2 ->
                new MegatronFamily(
                        "examples/deepseek_v2/train_deepseekv2.sh",
                        Names.of("MBS", "GBS", "TRAIN_ITERS", "SEQ_LENGTH", "SEQ_LEN", "PAD_LEN"),
                        byName(Precision.BF16, Precision.FP16, Precision.FP8),
                        Map.of("AC", "full"));
            case MIXTRAL ->
                new MegatronFamily(
                        "examples/mixtral/train_mixtral_moe.sh",
                        new Names("MBS", "GBS", "TRAIN_ITERS", "TP_SIZE", "PP_SIZE", List.of("SEQLEN")),
                        byName(Precision.BF16, Precision.FP16, Precision.FP8),
                        EVERY_LAYER);
            case QWEN2 ->
                new MegatronFamily(
                        "examples/qwen2/train_qwen2.sh",
                        LLAMA_NAMES,
                        Map.of(Precision.BF16, Map.of("TE_FP8", "0"), Precision.FP8, Map.of("TE_FP8", "1")),
                        ImmutableMap.of("RECOMPUTE_ACTIVATIONS", "full", "RECOMPUTE_NUM_LAYERS", "1"));
            case QWEN3 ->
                new MegatronFamily(
                        "examples/qwen3/train_qwen3.sh",
                        Names.of("MICRO_BATCH_SIZE", "GLOBAL_BATCH_SIZE", "TRAIN_ITERS", "SEQ_LENGTH", "SEQ_LEN"),
                        ImmutableMap.<Precision, Map<String, String>>builder()
                                .putAll(byName(Precision.BF16, Precision.FP8))
                                .put(Precision.MXFP8, ImmutableMap.of("PR", "fp8", "FP8_RECIPE", "mxfp8"))
                                .buildOrThrow(),
                        EVERY_LAYER);
        };
    }

    private static Map<Precision, Map<String, String>> byName(Precision... precisions) {
        return Maps.toMap(List.of(precisions), precision -> Map.of("PR", Scalars.format(precision)));
    }
}
