package dev.cvs.cli.internal;

import static java.util.Objects.requireNonNull;

import dev.cvs.ConfigException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

/** {@code cvs help}. */
@CommandLine.Command(name = "help", description = "Show the help of a command.")
final class HelpCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "COMMAND", description = "Default: list them all.")
    Optional<String> name = Optional.empty();

    @CommandLine.Spec
    @Nullable
    CommandSpec spec;

    private final Terminal terminal;

    HelpCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        CommandLine root = requireNonNull(spec).root().commandLine();
        CommandLine command = name.isEmpty() ? root : root.getSubcommands().get(name.get());
        if (command == null) {
            throw new ConfigException("there is no command '" + name.orElseThrow() + "'; see 'cvs help'");
        }
        command.usage(terminal.out());
        return ExitCode.PASS;
    }
}
