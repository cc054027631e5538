package dev.cvs.training.internal.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.cvs.Shell;
import dev.cvs.training.MegatronConfig;
import dev.cvs.training.Precision;
import dev.cvs.training.internal.read.Expected;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Runs an example script of ROCm's Megatron-LM, which takes all its settings from variables. */
public record MegatronRecipe(MegatronConfig config) implements Recipe {
    private static final int SEQUENCE_LENGTH = 8192;

    @Override
    public String root() {
        return config.root();
    }

    @Override
    public List<Need> files() {
        return List.of(Need.of("root or script", config.script().orElse(family().script())));
    }

    @Override
    public Optional<String> misfit(int gpus) {
        return Sizes.misfit(gpus, modelParallel(), config.microBatchSize(), config.globalBatchSize());
    }

    @Override
    public Expected expected(int gpus, int steps) {
        Map<String, String> arguments = new LinkedHashMap<>();
        arguments.put(
                "micro_batch_size", Integer.toString(config.microBatchSize().orElse(1)));
        arguments.put("tensor_model_parallel_size", Integer.toString(config.tensorParallel()));
        arguments.put("pipeline_model_parallel_size", Integer.toString(config.pipelineParallel()));
        arguments.putAll(
                switch (precision()) {
                    case BF16 -> Map.of("fp8", "None");
                    case FP16 -> Map.of("fp16", "True");
                    case FP8 -> Map.of("fp8", "hybrid|e4m3");
                    case MXFP8 -> Map.of("fp8_recipe", "mxfp8");
                    case MXFP4 -> Map.of("fp4", "e2m1");
                });
        return new Expected(
                OptionalInt.of(steps),
                OptionalInt.of(gpus),
                OptionalInt.of(globalBatch(gpus)),
                OptionalInt.of(config.sequenceLength().orElse(SEQUENCE_LENGTH)),
                arguments);
    }

    @Override
    public boolean everyNodeLogs() {
        return false;
    }

    @Override
    public void launch(StagedScript script, Launch launch) {
        MegatronFamily.Names names = family().names();
        script.set("MODEL_SIZE", config.modelSize())
                .set(names.steps(), launch.steps())
                .set(names.microBatch(), config.microBatchSize().orElse(1))
                .set(names.globalBatch(), globalBatch(launch.gpus()))
                .set(names.sequence(), config.sequenceLength().orElse(SEQUENCE_LENGTH))
                .set(names.tensor(), config.tensorParallel())
                .set(names.pipeline(), config.pipelineParallel())
                .set("FSDP", config.fsdp() ? 1 : 0)
                .set("RECOMPUTE", config.recompute() ? 1 : 0)
                .setWord("LOG_DIR", "\"$logs\"")
                .setWord("DATA_CACHE_PATH", "\"$cache\"")
                // Otherwise the script writes to its own file only.
                .set("TEE_OUTPUT", 1)
                .setUnlessGiven("EXP_NAME", "\"$CVS_JOB_ID\"")
                .setUnlessGiven("MOCK_DATA", "1")
                .setUnlessGiven("TORCH_NCCL_ASYNC_ERROR_HANDLING", "0");
        requireNonNull(family().precisions().get(precision())).forEach(script::set);
        config.tokenizer().ifPresent(tokenizer -> tokenizer(script, tokenizer));
        script.line("exec bash \"$entry\"");
    }

    private void tokenizer(StagedScript script, String tokenizer) {
        if (StagedScript.isPath(tokenizer) || !family().needsTokenizerFile()) {
            script.setWord("TOKENIZER_MODEL", StagedScript.path(tokenizer));
            return;
        }
        String folder = "\"$cache\"/tokenizers/" + Shell.quote(tokenizer);
        script.fetchTokenizer(tokenizer, folder)
                .setWord("TOKENIZER_MODEL", folder)
                .line("[ ! -f \"$TOKENIZER_MODEL/tokenizer.model\" ] || TOKENIZER_MODEL+=/tokenizer.model");
    }

    private int globalBatch(int gpus) {
        return config.globalBatchSize()
                .orElse(Ints.saturatedCast(
                        gpus / modelParallel() * config.microBatchSize().orElse(1)));
    }

    private long modelParallel() {
        return (long) config.tensorParallel() * config.pipelineParallel();
    }

    private Precision precision() {
        return config.precision().orElse(Precision.BF16);
    }

    private MegatronFamily family() {
        return MegatronFamily.of(config.model());
    }
}
