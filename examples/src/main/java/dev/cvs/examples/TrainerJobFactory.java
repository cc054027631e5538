package dev.cvs.examples;

import dev.cvs.Shell;
import dev.cvs.training.FrameworkConfig;
import dev.cvs.training.FrameworkJobFactory;
import dev.cvs.training.Step;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.TrainingNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The job type {@code hf-trainer}, for a script that uses Hugging Face's Trainer, such as {@code examples/trainer/train.py}. */
public final class TrainerJobFactory extends FrameworkJobFactory<FrameworkConfig> {
    public TrainerJobFactory() {
        super(
                "hf-trainer",
                "Trains a model across the nodes with Hugging Face's Trainer.",
                FrameworkConfig.class,
                TrainerJobFactory::command,
                Step.matching("^step (?<step>\\d+): loss (?<loss>\\S+) grad_norm (?<grad_norm>\\S+)"));
    }

    private static String command(FrameworkConfig config, TrainingNode node) {
        List<String> arguments = new ArrayList<>(List.of(
                "--output_dir=output",
                "--max_steps=" + config.steps(),
                "--per_device_train_batch_size=" + config.microBatchSize().orElse(8),
                "--logging_steps=1",
                // By default the Trainer logs an average in the place of a NaN.
                "--logging_nan_inf_filter=false"));
        if (config.device() == TrainingConfig.Device.CPU) {
            arguments.addAll(List.of("--use_cpu=true", "--ddp_backend=gloo"));
        }
        config.precision()
                .ifPresent(format -> arguments.add("--" + format.name().toLowerCase(Locale.ROOT)));
        arguments.addAll(config.args());
        return node.torchrun() + " " + Shell.path(config.script()) + " " + Shell.join(arguments);
    }
}
