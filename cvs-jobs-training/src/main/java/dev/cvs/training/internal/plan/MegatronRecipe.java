package dev.cvs.training.internal.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.cvs.training.MegatronConfig;
import dev.cvs.training.Precision;
import dev.cvs.training.internal.config.MegatronFamily;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Runs an example script of ROCm's Megatron-LM, which takes all its settings from variables. */
public record MegatronRecipe(MegatronConfig config) implements FrameworkRecipe {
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
    public Optional<String> misfit(Placement placement) {
        if (runsScriptOf(MegatronConfig.Model.DEEPSEEK_V2) && (placement.isDistributed() || placement.gpus() != 8)) {
            return Optional.of("model deepseek-v2 runs on one node with 8 GPUs only, as its script is written;"
                    + " choose one with nodes, or give a script of your own");
        }
        return SizeRules.misfit(placement.gpus(), modelParallel(), config.microBatchSize(), config.globalBatchSize());
    }

    /** The first rank builds the data's indexes there. Qwen2's script keeps none. */
    @Override
    public boolean sharesCache() {
        return config.script().isEmpty() && config.model() != MegatronConfig.Model.QWEN2;
    }

    @Override
    public ExpectedRun expected(int gpus, int steps) {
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
        if (config.recompute()) {
            arguments.put("recompute_granularity", "full");
        }
        if (config.fsdp() && config.script().isEmpty()) {
            arguments.put("use_torch_fsdp2", "True");
        }
        return new ExpectedRun(
                OptionalInt.of(steps),
                OptionalInt.of(gpus),
                OptionalInt.of(globalBatch(gpus)),
                OptionalInt.of(sequenceLength()),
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
        names.sequence().forEach(name -> script.set(name, sequenceLength()));
        if (config.model() == MegatronConfig.Model.QWEN3) {
            script.setUnlessGiven("MAX_POSITION_EMBEDDINGS", Integer.toString(sequenceLength()));
        }
        if (config.recompute()) {
            family().recompute().forEach(script::setUnlessGiven);
        }
        requireNonNull(family().precisions().get(precision())).forEach(script::set);
        config.tokenizer().ifPresent(tokenizer -> tokenizer(script, tokenizer));
        script.line("exec bash \"$entry\"");
    }

    private void tokenizer(StagedScript script, String tokenizer) {
        // These take a downloaded file rather than the name of a repository. DeepSeek's own script has its own.
        boolean needsFile = config.model() == MegatronConfig.Model.MIXTRAL
                || (config.model() == MegatronConfig.Model.DEEPSEEK_V2
                        && config.script().isPresent());
        script.setWord("TOKENIZER_MODEL", needsFile ? script.tokenizerFolder(tokenizer) : StagedScript.path(tokenizer));
        if (needsFile) {
            script.line("[ ! -f \"$TOKENIZER_MODEL/tokenizer.model\" ] || TOKENIZER_MODEL+=/tokenizer.model");
        }
        if (config.model() == MegatronConfig.Model.QWEN3) {
            script.setWord("HF_MODEL_CKPT", "\"$TOKENIZER_MODEL\"");
        }
    }

    private boolean runsScriptOf(MegatronConfig.Model model) {
        return config.model() == model && config.script().isEmpty();
    }

    private int sequenceLength() {
        return config.sequenceLength().orElse(SEQUENCE_LENGTH);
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
