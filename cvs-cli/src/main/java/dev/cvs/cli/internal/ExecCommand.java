package dev.cvs.cli.internal;

import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.Shell;
import dev.cvs.cli.internal.options.ClusterOption;
import dev.cvs.cli.internal.view.FoldedView;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs exec}. */
@CommandLine.Command(
        name = "exec",
        description = "Run a command on every node, and fold identical output.",
        footer = "%nThe output is shown as it is, as by ssh: secrets in it are not masked.",
        showEndOfOptionsDelimiterInUsageHelp = true,
        sortOptions = false)
final class ExecCommand implements Callable<Integer> {
    @Mixin
    ClusterOption cluster = new ClusterOption();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "End the command on a node after this long. Default: 10m.")
    Duration timeout = Command.DEFAULT_TIMEOUT;

    @Option(
            names = "--output-limit",
            paramLabel = "SIZE",
            description = "Keep this much of each node's output. Default: a share of 128MiB.")
    Optional<ByteSize> outputLimit = Optional.empty();

    @Parameters(
            arity = "1..*",
            paramLabel = "COMMAND",
            description = "One argument is a bash script; several are a program and its arguments, passed as they are.")
    List<String> words = new ArrayList<>();

    @CommandLine.Spec
    CommandLine.Model.CommandSpec spec = CommandLine.Model.CommandSpec.create();

    private final Terminal terminal;
    private final Plugins plugins;

    ExecCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        String script = words.size() == 1 ? words.get(0) : Shell.join(words);
        if (script.isBlank()) {
            throw new ConfigException("the command is empty");
        }
        // Taken as an argument, it would have the command run on this machine.
        if (words.stream().anyMatch(word -> word.matches("--cluster(=.*)?"))
                && !spec.commandLine().getParseResult().originalArgs().contains("--")) {
            throw new ConfigException(
                    "--cluster must come before the command, as in: cvs exec --cluster FILE -- COMMAND");
        }
        try (Orchestrator orchestrator = cluster.open(plugins)) {
            List<ExecResult> results = orchestrator.exec(Command.builder()
                    .script(script)
                    .timeout(timeout)
                    .outputLimit(outputLimit)
                    .build());
            FoldedView.printOutput(terminal.out(), results, ExecResult::stdout);
            FoldedView.printOutput(terminal.err(), results, ExecResult::stderr);
            return FoldedView.printFailures(terminal.err(), results);
        }
    }
}
