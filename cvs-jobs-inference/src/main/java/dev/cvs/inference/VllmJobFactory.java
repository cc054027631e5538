package dev.cvs.inference;

import dev.cvs.inference.internal.plan.VllmRecipe;
import dev.cvs.inference.internal.read.SavedOutput;
import dev.cvs.inference.internal.rocm.RocmTranslator;
import dev.cvs.job.LogFormat;
import dev.cvs.translate.Translator;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code vllm} job type. */
public final class VllmJobFactory extends ServingJobFactory<VllmConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public VllmJobFactory() {
        super(
                "vllm",
                "Serves a model with vLLM and measures it with vLLM's own benchmark.",
                VllmConfig.class,
                VllmRecipe::new);
    }

    @Override
    public Optional<LogFormat<?>> logFormat() {
        return Optional.of(SavedOutput.ofVllm());
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }
}
