package dev.cvs.training;

import dev.cvs.training.internal.plan.MaxTextRecipe;
import dev.cvs.training.internal.read.MaxTextLines;
import dev.cvs.training.internal.rocm.RocmTranslator;
import dev.cvs.translate.Translator;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code maxtext} job type. */
public final class MaxTextJobFactory extends FrameworkJobFactory<MaxTextConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public MaxTextJobFactory() {
        super(
                "maxtext",
                "Trains a model across the nodes with MaxText.",
                MaxTextConfig.class,
                MaxTextRecipe::new,
                new MaxTextLines());
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }
}
