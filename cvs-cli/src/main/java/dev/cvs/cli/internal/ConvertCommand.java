package dev.cvs.cli.internal;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.translate.Translation;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs convert}. */
@CommandLine.Command(
        name = "convert",
        description = "Print the suite that a ROCm CVS configuration stands for.",
        sortOptions = false)
final class ConvertCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "The configuration file.")
    Path file = Path.of("");

    @Option(
            names = "--cluster",
            paramLabel = "FILE",
            description = "The cluster file, for placeholders such as {user-id}.")
    Optional<Path> cluster = Optional.empty();

    private final Terminal terminal;
    private final Plugins plugins;

    ConvertCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        Translation translation = Translation.read(file, plugins, cluster.map(Cluster::read));
        String yaml = translation.yaml().orElseThrow(() -> new ConfigException(file + ": it is a suite file already"));
        terminal.warn(translation.notes());
        terminal.out().print(yaml);
        return ExitCode.PASS;
    }
}
