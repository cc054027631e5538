package dev.cvs.training.internal.plan;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.training.MegatronConfig;
import dev.cvs.training.Precision;
import dev.cvs.training.internal.ConfigRules;
import java.util.List;
import java.util.Map;

/**
 * An example script of ROCm's Megatron-LM, with the names that it has for its variables.
 *
 * @param precisions the variables that select each precision
 * @param needsTokenizerFile whether it takes a downloaded file rather than the name of a repository
 */
public record MegatronFamily(
        String script, Names names, Map<Precision, Map<String, String>> precisions, boolean needsTokenizerFile) {
    /** The variables for sizes. */
    record Names(String microBatch, String globalBatch, String steps, String tensor, String pipeline, String sequence) {
        public static Names of(String microBatch, String globalBatch, String steps) {
            return new Names(microBatch, globalBatch, steps, "TP", "PP", "SEQ_LENGTH");
        }
    }

    private static final Names LLAMA_NAMES = Names.of("MBS", "BS", "TOTAL_ITERS");
    private static final ImmutableMap<Precision, Map<String, String>> LLAMA_PRECISIONS = ImmutableMap.of(
            Precision.BF16, ImmutableMap.of("TE_FP8", "0", "TE_FP4", "0"),
            Precision.FP8, ImmutableMap.of("TE_FP8", "1"),
            Precision.MXFP8, ImmutableMap.of("TE_FP8", "1", "TE_FP8_RECIPE", "mxfp8"),
            Precision.MXFP4, ImmutableMap.of("TE_FP4", "1", "TE_FP4_RECIPE", "mxfp4"));

    public static MegatronFamily of(MegatronConfig.Model model) {
        return switch (model) {
            case LLAMA2 -> new MegatronFamily("examples/llama/train_llama2.sh", LLAMA_NAMES, LLAMA_PRECISIONS, false);
            case LLAMA3 -> new MegatronFamily("examples/llama/train_llama3.sh", LLAMA_NAMES, LLAMA_PRECISIONS, false);
            case DEEPSEEK_V2 ->
                new MegatronFamily(
                        "examples/deepseek_v2/train_deepseekv2.sh",
                        Names.of("MBS", "GBS", "TRAIN_ITERS"),
                        byName(Precision.BF16, Precision.FP16, Precision.FP8),
                        true);
            case MIXTRAL ->
                new MegatronFamily(
                        "examples/mixtral/train_mixtral_moe.sh",
                        new Names("MBS", "GBS", "TRAIN_ITERS", "TP_SIZE", "PP_SIZE", "SEQLEN"),
                        byName(Precision.BF16, Precision.FP16, Precision.FP8),
                        true);
            case QWEN2 ->
                new MegatronFamily(
                        "examples/qwen2/train_qwen2.sh",
                        LLAMA_NAMES,
                        Map.of(Precision.BF16, Map.of("TE_FP8", "0"), Precision.FP8, Map.of("TE_FP8", "1")),
                        false);
            case QWEN3 ->
                new MegatronFamily(
                        "examples/qwen3/train_qwen3.sh",
                        Names.of("MICRO_BATCH_SIZE", "GLOBAL_BATCH_SIZE", "TRAIN_ITERS"),
                        ImmutableMap.<Precision, Map<String, String>>builder()
                                .putAll(byName(Precision.BF16, Precision.FP8))
                                .put(Precision.MXFP8, ImmutableMap.of("PR", "fp8", "FP8_RECIPE", "mxfp8"))
                                .buildOrThrow(),
                        false);
        };
    }

    private static Map<Precision, Map<String, String>> byName(Precision... precisions) {
        return Maps.toMap(List.of(precisions), precision -> Map.of("PR", ConfigRules.spelled(precision)));
    }
}
