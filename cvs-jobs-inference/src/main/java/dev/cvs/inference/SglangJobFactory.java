package dev.cvs.inference;

import dev.cvs.inference.internal.plan.SglangRecipe;
import dev.cvs.inference.internal.read.SavedOutput;
import dev.cvs.inference.internal.rocm.RocmTranslator;
import dev.cvs.job.LogFormat;
import dev.cvs.translate.Translator;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code sglang} job type. */
public final class SglangJobFactory extends ServingJobFactory<SglangConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public SglangJobFactory() {
        super(
                "sglang",
                "Serves a model with SGLang, also disaggregated, and measures it with SGLang's own benchmark.",
                SglangConfig.class,
                SglangRecipe::new);
    }

    @Override
    public Optional<LogFormat<?>> logFormat() {
        return Optional.of(SavedOutput.ofSglang());
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }
}
