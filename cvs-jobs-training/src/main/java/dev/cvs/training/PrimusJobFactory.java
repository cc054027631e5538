package dev.cvs.training;

import dev.cvs.training.internal.plan.PrimusRecipe;
import dev.cvs.training.internal.read.LineFormat;
import dev.cvs.training.internal.read.MaxTextLines;
import dev.cvs.training.internal.read.MegatronLines;
import dev.cvs.training.internal.read.TorchTitanLines;
import dev.cvs.training.internal.rocm.RocmTranslator;
import dev.cvs.translate.Translator;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code primus} job type. */
public final class PrimusJobFactory extends FrameworkJobFactory<PrimusConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public PrimusJobFactory() {
        super(
                "primus",
                "Trains a model across the nodes with Primus, on Megatron, TorchTitan or MaxText.",
                PrimusConfig.class,
                PrimusRecipe::new,
                LineFormat.anyOf(new MegatronLines(), new TorchTitanLines(), new MaxTextLines()));
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmTranslator());
    }
}
