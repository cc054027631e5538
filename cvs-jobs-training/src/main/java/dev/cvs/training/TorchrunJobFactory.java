package dev.cvs.training;

import dev.cvs.result.Metric;
import dev.cvs.training.internal.plan.TorchrunRecipe;
import dev.cvs.training.internal.read.LineFormat;
import dev.cvs.training.internal.read.TrainingMetrics;
import dev.cvs.training.internal.read.UserLines;
import java.util.List;
import java.util.ServiceLoader;

/** The {@code torchrun} job type, which needs nothing but PyTorch. */
public final class TorchrunJobFactory extends FrameworkJobFactory<TorchrunConfig> {
    /** The lines of the bundled program. */
    private static final String STEP_LINE = "cvs-step (?<step>\\d+) loss=(?<loss>\\S+) grad_norm=(?<grad_norm>\\S+)"
            + " seconds=(?<step_time>\\S+) tokens=(?<tokens_per_gpu>\\S+) tflops=(?<tflops_per_gpu>\\S+)"
            + " gib=(?<memory_used>\\S+);";

    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public TorchrunJobFactory() {
        super(
                "torchrun",
                "Trains a small model with PyTorch alone, and names a device that is slow or computes wrongly.",
                TorchrunConfig.class,
                TorchrunRecipe::new,
                new UserLines(Step.matching(STEP_LINE)));
    }

    @Override
    public List<Metric> metrics(TorchrunConfig config) {
        return config.script().isPresent() ? super.metrics(config) : TrainingMetrics.withRanks(super.metrics(config));
    }

    @Override
    LineFormat format(TorchrunConfig config) {
        return config.stepPattern()
                .<LineFormat>map(pattern -> new UserLines(Step.matching(pattern)))
                .orElse(super.format(config));
    }
}
