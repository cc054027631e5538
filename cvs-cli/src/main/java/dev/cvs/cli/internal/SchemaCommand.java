package dev.cvs.cli.internal;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.schema.FileSchemas;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code cvs schema}. */
@CommandLine.Command(
        name = "schema",
        description = "Print the JSON Schema of suite or cluster files, for an editor.",
        sortOptions = false)
final class SchemaCommand implements Callable<Integer> {
    static final class Kinds implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return List.of("suite", "cluster").iterator();
        }
    }

    @Parameters(paramLabel = "KIND", completionCandidates = Kinds.class, description = "suite or cluster.")
    String kind = "";

    @Mixin
    OutputOption out = new OutputOption();

    private final Terminal terminal;
    private final Plugins plugins;

    SchemaCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        String schema = switch (kind) {
            case "suite" -> FileSchemas.suite(plugins);
            case "cluster" -> FileSchemas.cluster(plugins);
            default -> throw new ConfigException("there is no schema '" + kind + "'; choose suite or cluster");
        };
        terminal.warn(plugins.problems());
        out.write(terminal, schema);
        return ExitCode.PASS;
    }
}
