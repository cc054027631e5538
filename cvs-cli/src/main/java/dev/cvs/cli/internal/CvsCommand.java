package dev.cvs.cli.internal;

import dev.cvs.ByteSize;
import dev.cvs.CancelledException;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.submit.SubmitCommand;
import dev.cvs.cli.internal.vet.VetCommand;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.Release;
import dev.cvs.result.Percent;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The top-level command, and the one place where errors become messages and exit codes. */
@CommandLine.Command(
        name = "cvs",
        description = "Finds out whether a set of nodes can be trusted with a real job and, if not, which is at fault.",
        synopsisSubcommandLabel = "COMMAND",
        footer = {
            "%nTo begin, name your nodes in a cluster file, and test them:",
            "  cvs init cluster --out cluster.yaml",
            "  cvs accept --cluster cluster.yaml --level quick",
            "%nEnvironment:",
            "  CVS_PLUGINS     Plug-in jars, or folders of them, separated by colons.",
            "  CVS_JAVA_OPTS   Options for the JVM, such as -Xmx4g.",
            "%nExit codes: 0 passed, 1 failed, 2 bad usage or configuration, 3 could not tell, 130 interrupted."
        })
final class CvsCommand {
    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private CvsCommand() {}

    static int execute(Terminal terminal, Plugins plugins, String... args) {
        CommandLine commands = commands(terminal, plugins);
        try {
            int code = commands.execute(args);
            // Half a result, or half a suite, may still look whole.
            return terminal.out().checkError() && code == ExitCode.PASS
                    ? report(terminal, new CvsException("standard output could not be written"))
                    : code;
        } catch (Error e) {
            // Left alone, the JVM would exit with 1, which means that a node is faulty.
            return report(terminal, e);
        } finally {
            terminal.out().flush();
            terminal.err().flush();
        }
    }

    static CommandLine commands(Terminal terminal, Plugins plugins) {
        CommandLine commands = new CommandLine(new CvsCommand())
                .addSubcommand(new RunCommand(terminal, plugins))
                .addSubcommand(new StatusCommand(terminal))
                .addSubcommand(new ResumeCommand(terminal, plugins))
                .addSubcommand(new StopCommand(terminal, plugins))
                .addSubcommand(new VetCommand(terminal, plugins))
                .addSubcommand(new AcceptCommand(terminal, plugins))
                .addSubcommand(new InventoryCommand(terminal, plugins))
                .addSubcommand(new SubmitCommand(terminal, plugins))
                .addSubcommand(new DiagnoseCommand(terminal, plugins))
                .addSubcommand(new VerifyCommand(terminal, plugins))
                .addSubcommand(new CommandLine(new ExecCommand(terminal, plugins)).setStopAtPositional(true))
                .addSubcommand(new CopyCommand(terminal, plugins))
                .addSubcommand(new ReportCommand(terminal, plugins))
                .addSubcommand(new CompareCommand(terminal))
                .addSubcommand(new HistoryCommand(terminal))
                .addSubcommand(new BaselineCommand(terminal))
                .addSubcommand(new ListCommand(terminal, plugins))
                .addSubcommand(new InitCommand(terminal, plugins))
                .addSubcommand(new ConvertCommand(terminal, plugins))
                .addSubcommand(new SchemaCommand(terminal, plugins))
                .addSubcommand(new CompletionCommand(terminal, plugins))
                .addSubcommand(new CommandLine.HelpCommand())
                .registerConverter(Duration.class, converter(Durations::parse))
                .registerConverter(ByteSize.class, converter(ByteSize::parse))
                .registerConverter(Percent.class, converter(Percent::parse))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(terminal.out())
                .setErr(terminal.err())
                .setParameterExceptionHandler((mistake, unused) -> UsageMistakes.report(terminal, mistake))
                .setExecutionExceptionHandler((failure, command, unused) -> report(terminal, failure));
        Stream.concat(Stream.of(commands), commands.getSubcommands().values().stream())
                .map(CommandLine::getCommandSpec)
                .filter(command -> command.findOption('h') == null)
                .forEach(command -> command.addOption(CommandLine.Model.OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("Show this help.")
                        .build()));
        commands.getCommandSpec().version("cvs " + Release.version());
        return commands;
    }

    private static int report(Terminal terminal, Throwable failure) {
        if (failure instanceof CancelledException) {
            return ExitCode.INTERRUPTED;
        }
        if (failure instanceof CvsException) {
            terminal.err().println(Terminal.harmless(String.valueOf(failure.getMessage())));
            return failure instanceof ConfigException ? ExitCode.USAGE : ExitCode.ERROR;
        }
        if (failure instanceof OutOfMemoryError) {
            terminal.err().println("cvs ran out of memory; raise its heap, with CVS_JAVA_OPTS=-Xmx4g for instance");
            return ExitCode.ERROR;
        }
        terminal.err().println("cvs has a bug, or a plug-in has:");
        failure.printStackTrace(terminal.err());
        return ExitCode.ERROR;
    }

    private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        };
    }
}
