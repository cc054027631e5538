package dev.cvs.cli.internal;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.cvs.Numbers;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.JsonView;
import dev.cvs.cli.internal.view.Table;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.report.History;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs history}. */
@CommandLine.Command(
        name = "history",
        description = "List the nodes that keep failing, and the values that drift.",
        sortOptions = false,
        footer = "%nExits 0 whatever it finds, and 3 if a result could not be read.")
final class HistoryCommand implements Callable<Integer> {

    private static final int MAX_ROWS = 20;

    @Parameters(arity = "1..*", paramLabel = "DIR", description = "Run folders, or folders of them.")
    List<Path> runs = new ArrayList<>();

    @Option(names = "--node", paramLabel = "NAME", description = "Show this node's record.")
    Optional<String> node = Optional.empty();

    @Option(names = "--html", paramLabel = "FILE", description = "Also write it as a page.")
    Optional<Path> html = Optional.empty();

    @Option(names = "--json", description = "Print all of it as JSON.")
    boolean json;

    private final Terminal terminal;

    HistoryCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        History all = History.of(runs);
        History history = node.map(all::only).orElse(all);
        terminal.warn(history.unreadable());
        if (json) {
            JsonView.print(terminal, history);
        } else {
            terminal.out().println(history.headline());
            table(
                    List.of("NODE", "FAILED", "UNCHECKED", "RUNS", "LATEST", "LAST FAULT"),
                    history.nodes().stream()
                            .filter(record -> node.isPresent() || record.failures() + record.errors() > 0)
                            .map(HistoryCommand::row));
            node.ifPresent(unused -> table(
                    List.of("WHEN", "WHAT", "RUN"),
                    Lists.reverse(history.nodes().get(0).events()).stream()
                            .map(event -> List.of(
                                    event.time().truncatedTo(ChronoUnit.MINUTES).toString(),
                                    event.message(),
                                    event.run()))));
            table(
                    List.of("NODE", "JOB", "METRIC", "WAS", "IS"),
                    history.drifts().stream()
                            .map(drift -> List.of(
                                    drift.node(),
                                    drift.job(),
                                    drift.metric(),
                                    Numbers.format(drift.from()),
                                    Numbers.format(drift.to(), drift.unit()))));
        }
        html.ifPresent(file -> OutputOption.writePage(file, history.toHtml()));
        return history.unreadable().isEmpty() ? ExitCode.PASS : ExitCode.ERROR;
    }

    private static List<String> row(History.NodeRecord record) {
        String fault = Streams.findLast(record.events().stream().filter(History.Event::counts))
                .map(History.Event::message)
                .orElse("");
        return Stream.of(record.node(), record.failures(), record.errors(), record.runs(), record.latest(), fault)
                .map(String::valueOf)
                .toList();
    }

    private void table(List<String> head, Stream<List<String>> body) {
        List<List<String>> rows = body.toList();
        if (!rows.isEmpty()) {
            terminal.out().println();
            Table.lines(Stream.concat(Stream.of(head), rows.stream().limit(MAX_ROWS))
                            .toList())
                    .forEach(terminal.out()::println);
        }
        if (rows.size() > MAX_ROWS) {
            terminal.out().println("and " + (rows.size() - MAX_ROWS) + " more; --json and --html have them all");
        }
    }
}
