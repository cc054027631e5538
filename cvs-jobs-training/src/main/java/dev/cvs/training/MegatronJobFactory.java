package dev.cvs.training;

import dev.cvs.training.internal.plan.MegatronRecipe;
import dev.cvs.training.internal.read.MegatronLines;
import dev.cvs.training.internal.rocm.RocmTranslator;
import dev.cvs.translate.Translator;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code megatron} job type. */
public final class MegatronJobFactory extends FrameworkJobFactory<MegatronConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public MegatronJobFactory() {
        super(
                "megatron",
                "Trains a model across the nodes with Megatron-LM.",
                MegatronConfig.class,
                MegatronRecipe::new,
                new MegatronLines());
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }
}
