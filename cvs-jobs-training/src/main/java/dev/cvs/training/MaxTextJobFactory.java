package dev.cvs.training;

import dev.cvs.training.internal.plan.MaxTextRecipe;
import dev.cvs.training.internal.read.MaxTextLines;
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
}
