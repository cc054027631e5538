package dev.cvs.training;

import dev.cvs.training.internal.plan.MegatronRecipe;
import dev.cvs.training.internal.read.MegatronLines;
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
}
