package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.internal.shared.Scalars;

/** Refuses what the example scripts of ROCm's Megatron-LM would ignore, or replace with a value of their own. */
final class MegatronScriptRules {
    private static final String DEEPSEEK_TOKENIZER = "deepseek-ai/DeepSeek-V2-Lite";
    private static final int MAX_DEEPSEEK_STEPS = 50;
    private static final int MIN_QWEN2_STEPS = 4;

    private MegatronScriptRules() {}

    static void check(MegatronConfig config) {
        boolean takesFsdp = switch (config.model()) {
            case LLAMA2, LLAMA3 -> true;
            // The script uses it for this size, and for no other.
            case QWEN3 -> config.modelSize().equals("32B");
            case DEEPSEEK_V2, MIXTRAL, QWEN2 -> false;
        };
        checkArgument(takesFsdp || !config.fsdp(), "fsdp is ignored by the %s script", Scalars.format(config.model()));
        switch (config.model()) {
            case DEEPSEEK_V2 -> checkDeepSeek(config);
            case QWEN2 ->
                checkArgument(
                        config.steps() >= MIN_QWEN2_STEPS,
                        "steps must be at least %s for the qwen2 script",
                        MIN_QWEN2_STEPS);
            case MIXTRAL ->
                checkArgument(config.tokenizer().isPresent(), "model mixtral needs tokenizer: its script has none");
            case LLAMA2, LLAMA3, QWEN3 -> {}
        }
    }

    private static void checkDeepSeek(MegatronConfig config) {
        String fixed = "%s must be %s: the deepseek-v2 script takes no other";
        checkArgument(config.modelSize().matches("16[Bb]?"), fixed, "model_size", "16B");
        checkArgument(config.tensorParallel() == 1, fixed, "tensor_parallel", 1);
        checkArgument(config.pipelineParallel() == 1, fixed, "pipeline_parallel", 1);
        checkArgument(
                config.tokenizer().orElse(DEEPSEEK_TOKENIZER).equals(DEEPSEEK_TOKENIZER),
                fixed,
                "tokenizer",
                DEEPSEEK_TOKENIZER);
        checkArgument(
                config.steps() <= MAX_DEEPSEEK_STEPS,
                "steps must be at most %s: the deepseek-v2 script exits there",
                MAX_DEEPSEEK_STEPS);
    }
}
