package dev.cvs.inference;

import dev.cvs.inference.internal.plan.OpenAiRecipe;
import java.util.ServiceLoader;

/** The {@code openai} job type. */
public final class OpenAiJobFactory extends ServingJobFactory<OpenAiConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public OpenAiJobFactory() {
        super(
                "openai",
                "Measures any OpenAI-compatible server with a streaming load generator.",
                OpenAiConfig.class,
                OpenAiRecipe::new);
    }
}
