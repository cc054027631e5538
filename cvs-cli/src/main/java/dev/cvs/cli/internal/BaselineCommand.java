package dev.cvs.cli.internal;

import static java.util.stream.Collectors.joining;

import dev.cvs.ConfigException;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.report.internal.shared.Baseline;
import dev.cvs.result.JobResult;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs baseline}. */
@CommandLine.Command(
        name = "baseline",
        description = "Turn a good run into a thresholds file.",
        footer = "%nTo use the file, write 'thresholds: FILE' in a job, or give it to 'cvs verify --thresholds'.",
        sortOptions = false)
final class BaselineCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "The run folder, or a result document.")
    Path run = Path.of("");

    @Option(
            names = "--margin",
            paramLabel = "PERCENT",
            description = "How much worse than the median still passes. Default: 10%%.")
    Percent margin = new Percent(10);

    @Option(names = "--metric", paramLabel = "NAME", split = ",", description = "Limit only these metrics.")
    Set<String> metrics = new LinkedHashSet<>();

    @Option(names = "--job", paramLabel = "NAME", description = "Use only this job.")
    Optional<String> job = Optional.empty();

    @Mixin
    OutputOption out = new OutputOption();

    private final Terminal terminal;

    BaselineCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        RunResult result = RunResult.read(run);
        Baseline baseline = Baseline.of(job.map(name -> only(result, name)).orElse(result), margin, metrics);
        terminal.warn(baseline.notes());
        out.write(terminal, baseline.toYaml());
        return ExitCode.PASS;
    }

    private static RunResult only(RunResult result, String name) {
        List<JobResult> cells =
                result.jobs().stream().filter(cell -> cell.name().equals(name)).toList();
        if (cells.isEmpty()) {
            throw new ConfigException("the run has no job '" + name + "', only "
                    + result.jobs().stream().map(JobResult::name).distinct().collect(joining(", ")));
        }
        return RunResult.builder().from(result).jobs(cells).build();
    }
}
