package dev.cvs.cli.internal;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.options.ClusterOption;
import dev.cvs.cli.internal.view.FoldedView;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.HostList;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code cvs copy}. */
@CommandLine.Command(name = "copy", description = "Upload a file or folder to every node.", sortOptions = false)
final class CopyCommand implements Callable<Integer> {
    @Mixin
    ClusterOption cluster = new ClusterOption();

    @Parameters(index = "0", paramLabel = "SOURCE", description = "A file or folder on this machine.")
    Path source = Path.of("");

    @Parameters(
            index = "1",
            paramLabel = "DEST",
            description = "Its path on the nodes, from their home folder. End it with / to copy into a folder.")
    String destination = "";

    private final Terminal terminal;
    private final Plugins plugins;

    CopyCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        if (destination.matches("[^/]+:([/~].*)?")) {
            throw new ConfigException(
                    "DEST is a path on every node, so write it without a host; for a name with a colon, start it with ./");
        }
        try (Orchestrator orchestrator = cluster.open(plugins)) {
            List<ExecResult> results = orchestrator.host().upload(source, destination);
            List<String> served = results.stream()
                    .filter(ExecResult::succeeded)
                    .map(ExecResult::node)
                    .toList();
            if (!served.isEmpty()) {
                terminal.out()
                        .println("Copied to " + HostList.fold(served) + " (" + served.size() + " of " + results.size()
                                + ")");
            }
            return FoldedView.printFailures(terminal.err(), results);
        }
    }
}
