package dev.cvs.training.internal.plan;

import dev.cvs.training.TrainingConfig;
import dev.cvs.training.TrainingNode;
import java.util.Optional;
import java.util.function.BiFunction;

/** Runs the command that a plug-in's job type gives for each node. */
public record CommandRecipe<C extends TrainingConfig>(C config, BiFunction<C, TrainingNode, String> command)
        implements FrameworkRecipe {
    @Override
    public Optional<String> misfit(Placement placement) {
        return Optional.empty();
    }

    @Override
    public boolean everyNodeLogs() {
        return false;
    }

    @Override
    public void launch(StagedScript script, Launch launch) {
        Placement placement = launch.placement();
        script.line(command.apply(
                config, new TrainingNode(launch.nodeRank(), placement.nodes().size(), placement.gpusPerNode())));
    }
}
