package dev.cvs.cli.internal;

import com.google.common.collect.Lists;
import dev.cvs.Plugins;
import dev.cvs.Shell;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.internal.shared.Bundled;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code cvs init}. */
@CommandLine.Command(
        name = "init",
        description = "Write a commented starter suite for a job type, or a cluster file.",
        sortOptions = false)
final class InitCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TYPE", description = "A job type (see 'cvs list'), or the word cluster.")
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
        if (type.equals("cluster")) {
            out.write(terminal, Bundled.text(InitCommand.class, "cluster.starter.yaml"));
            out.file.ifPresent(file -> terminal.err()
                    .println("Edit it, then check it with: cvs exec --cluster " + Shell.quote(file.toString())
                            + " -- uname"));
            return ExitCode.PASS;
        }
        JobTypeStarter starter = new JobTypeStarter(plugins.jobType(type), plugins);
        out.write(terminal, starter.text());
        out.file.ifPresent(file -> terminal.err()
                .println("Edit it, then check it with: cvs run --dry-run " + Shell.quote(file.toString())));
        terminal.warn(Lists.transform(starter.problems(), problem -> "it needs values of yours: " + problem));
        return ExitCode.PASS;
    }
}
