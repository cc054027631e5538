package dev.cvs.cli.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.job.TrainingJobFactory;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** {@code cvs completion}. */
@CommandLine.Command(
        name = "completion",
        description = "Print a completion script for bash and zsh.",
        footer = "%nUse it with: source <(cvs completion)")
final class CompletionCommand implements Callable<Integer> {
    @CommandLine.Spec
    @Nullable
    CommandSpec spec;

    private final Terminal terminal;
    private final Plugins plugins;

    CompletionCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        CommandSpec root = requireNonNull(spec).root();
        root.subcommands().values().forEach(command -> offerJobTypes(command.getCommandSpec()));
        terminal.out().print(AutoComplete.bash(root.name(), root.commandLine()));
        return ExitCode.PASS;
    }

    /** This is done only here, so that the other commands need not load every job type to start. */
    private void offerJobTypes(CommandSpec command) {
        List<String> types = Lists.transform(plugins.jobTypes(), TrainingJobFactory::type);
        for (PositionalParamSpec parameter : List.copyOf(command.positionalParameters())) {
            if (parameter.paramLabel().equals("TYPE")) {
                command.remove(parameter);
                command.addPositional(
                        parameter.toBuilder().completionCandidates(types).build());
            }
        }
    }
}
