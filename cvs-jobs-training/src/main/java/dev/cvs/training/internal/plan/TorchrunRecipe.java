package dev.cvs.training.internal.plan;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Shell;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.result.Percent;
import dev.cvs.training.TorchrunConfig;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs {@code transformer.py}, or the user's script, under PyTorch's own launcher. */
public record TorchrunRecipe(TorchrunConfig config) implements FrameworkRecipe {
    private static final String PROGRAM = "transformer.py";
    private static final String STAGED = "\"$CVS_WORK_DIR\"/" + PROGRAM;

    /** It does not import PyTorch, which would take long and open the GPUs. */
    private static final String FIND_TORCH = "import importlib.util as u, sys; sys.exit(not u.find_spec('torch'))";

    @Override
    public void prepare(StagedScript script) {
        String who = config.python().orElse("the python on the path");
        script.line(python() + " -c " + Shell.quote(FIND_TORCH) + " 2>/dev/null || refuse "
                + Shell.quote(who + " is missing or has no PyTorch; set python, or give the job a container"));
        config.script()
                .ifPresentOrElse(
                        own -> script.line("[ -f " + StagedScript.path(own) + " ] || refuse "
                                + Shell.quote(own + " is missing; check script")),
                        () -> script.write(STAGED, Bundled.text(TorchrunRecipe.class, PROGRAM)));
    }

    @Override
    public Optional<String> misfit(Placement placement) {
        return config.script().isPresent()
                ? Optional.empty()
                : SizeRules.misfit(placement.gpus(), 1, config.microBatchSize(), config.globalBatchSize());
    }

    @Override
    public Optional<Percent> stragglerTolerance() {
        return config.script().isPresent()
                ? Optional.empty()
                : config.stragglerTolerance()
                        .or(() -> Optional.of(
                                TrainingRules.stragglerTolerance(config.device() == TrainingConfig.Device.CPU)));
    }

    @Override
    public boolean everyNodeLogs() {
        return config.script().isEmpty();
    }

    @Override
    public void launch(StagedScript script, Launch launch) {
        String program = config.script()
                .map(own -> StagedScript.path(own) + " " + Shell.join(config.args()))
                .orElseGet(() -> STAGED + " " + Shell.join(arguments()));
        script.set("CVS_STEPS", launch.steps())
                .line("exec " + python() + " -m torch.distributed.run " + TrainingRules.TORCHRUN_OPTIONS + " "
                        + program);
    }

    private List<String> arguments() {
        List<String> arguments = new ArrayList<>(List.of(
                "--device=" + Scalars.format(config.device()),
                "--steps=" + config.steps(),
                "--warmup-steps=" + config.warmupSteps(),
                "--patience="
                        + config.startupTimeout()
                                .plus(config.stepTimeout())
                                .plusSeconds(1)
                                .toSeconds()));
        config.precision().ifPresent(bf16 -> arguments.add("--bf16"));
        ImmutableMap.of(
                        "--layers=", config.layers(),
                        "--hidden-size=", config.hiddenSize(),
                        "--sequence-length=", config.sequenceLength(),
                        "--micro-batch-size=", config.microBatchSize(),
                        "--global-batch-size=", config.globalBatchSize())
                .forEach((flag, size) -> size.ifPresent(given -> arguments.add(flag + given)));
        return arguments;
    }

    private String python() {
        return config.python().map(StagedScript::path).orElse(StagedScript.PYTHON);
    }
}
