package dev.cvs.cli.internal;

import com.google.common.collect.Lists;
import dev.cvs.Plugins;
import dev.cvs.Shell;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code cvs init}. */
@CommandLine.Command(
        name = "init",
        description = "Write a commented starter suite for a job type.",
        sortOptions = false)
final class InitCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TYPE", description = "A job type; see 'cvs list'.")
    String type = "";

    @Mixin
    OutputOption out = new OutputOption();

    private final Terminal terminal;
    private final Plugins plugins;

    InitCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        JobTypeStarter starter = new JobTypeStarter(plugins.jobType(type), plugins);
        out.write(terminal, starter.text());
        out.file.ifPresent(file -> terminal.err()
                .println("Edit it, then check it with: cvs run --dry-run " + Shell.quote(file.toString())));
        terminal.warn(Lists.transform(starter.problems(), problem -> "it needs values of yours: " + problem));
        return ExitCode.PASS;
    }
}
