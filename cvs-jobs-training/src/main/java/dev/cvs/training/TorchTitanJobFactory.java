package dev.cvs.training;

import dev.cvs.training.internal.plan.TorchTitanRecipe;
import dev.cvs.training.internal.read.TorchTitanLines;
import dev.cvs.training.internal.rocm.RocmTranslator;
import dev.cvs.translate.Translator;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code torchtitan} job type. */
public final class TorchTitanJobFactory extends FrameworkJobFactory<TorchTitanConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public TorchTitanJobFactory() {
        super(
                "torchtitan",
                "Trains a model across the nodes with TorchTitan.",
                TorchTitanConfig.class,
                TorchTitanRecipe::new,
                new TorchTitanLines());
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }
}
