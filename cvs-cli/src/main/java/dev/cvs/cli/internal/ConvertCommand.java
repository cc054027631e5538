package dev.cvs.cli.internal;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.translate.Translation;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs convert}. */
@CommandLine.Command(
        name = "convert",
        description = "Print the suite that a file of ROCm CVS or vetnode stands for.",
        footer = "%nA secret that is written in the file is written in the suite too.",
        sortOptions = false)
final class ConvertCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "The configuration file.")
    Path file = Path.of("");

    @Option(
            names = "--cluster",
            paramLabel = "FILE",
            description = "The cluster file, for placeholders such as {user-id}.")
    Optional<Path> cluster = Optional.empty();

    @Mixin
    OutputOption out = new OutputOption();

    private final Terminal terminal;
    private final Plugins plugins;

    ConvertCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        Translation translation = Translation.read(file, plugins, cluster.map(path -> Cluster.read(path, plugins)));
        String yaml = translation.yaml().orElseThrow(() -> new ConfigException(file + ": it is a suite file already"));
        terminal.warn(translation.notes());
        out.write(terminal, yaml);
        return ExitCode.PASS;
    }
}
