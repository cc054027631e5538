package dev.cvs.cli.internal;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.JsonView;
import dev.cvs.cli.internal.view.Table;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.HostList;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.RunStatus;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs status}. */
@CommandLine.Command(
        name = "status",
        description = "Show what a run is doing, and whether its runner is alive.",
        footer =
                "%nExits 0 while it runs with no fault, 1 once there is one, 3 if it was cut short, and otherwise as the run did.")
final class StatusCommand implements Callable<Integer> {

    @Parameters(paramLabel = "DIR", description = "The run folder.")
    Path folder = Path.of("");

    @Option(names = "--json", description = "Print it as JSON.")
    boolean json;

    private final Terminal terminal;

    StatusCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        RunStatus status = RunStatus.of(folder);
        RunResult run = status.result();
        if (json) {
            Map<String, Object> keys = new LinkedHashMap<>();
            keys.put("state", Ascii.toLowerCase(status.state().name()));
            keys.put("name", run.name());
            keys.put("started", run.started());
            status.job().ifPresent(job -> keys.put("job", job));
            keys.put(
                    "jobs",
                    Lists.transform(run.jobs(), job -> ImmutableMap.of("name", job.title(), "verdict", job.verdict())));
            keys.put("failed_nodes", run.failedNodes());
            if (run.complete()) {
                keys.put("verdict", run.verdict());
            }
            JsonView.print(terminal, keys);
        } else {
            lines(status).forEach(line -> terminal.out().println(ReportText.oneLine(line)));
        }
        boolean fine = status.state() == RunStatus.State.RUNNING && run.verdict() != Verdict.FAIL;
        return fine ? ExitCode.PASS : ExitCode.of(run.verdict());
    }

    private List<String> lines(RunStatus status) {
        RunResult run = status.result();
        List<String> lines = new ArrayList<>();
        lines.add(run.name()
                + switch (status.state()) {
                    case RUNNING -> " is running, and has been for " + since(run.started()) + ".";
                    case FINISHED -> " has finished: " + run.verdict() + ".";
                    case INTERRUPTED -> " was interrupted. 'cvs resume " + folder + "' goes on with it.";
                    case DEAD ->
                        " is dead: its runner is gone. 'cvs resume " + folder
                                + "' picks it up, and 'cvs stop' clears the nodes.";
                });
        List<List<String>> rows = new ArrayList<>();
        run.jobs()
                .forEach(job ->
                        rows.add(List.of("  " + job.title(), job.verdict().name())));
        status.job()
                .filter(job -> job.number() > run.jobs().size())
                .ifPresent(job -> rows.add(List.of(
                        "  " + job.title(),
                        "job " + job.number() + " of " + job.of() + ", begun " + since(job.began()) + " ago: "
                                + job.status())));
        lines.addAll(Table.lines(rows));
        if (!run.failedNodes().isEmpty()) {
            lines.add("Failed: " + HostList.fold(run.failedNodes()));
        }
        return lines;
    }

    private static String since(Instant then) {
        return Durations.format(Duration.ofSeconds(
                Math.max(0, Duration.between(then, Instant.now()).toSeconds())));
    }
}
