package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.DiagnosisView;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.ops.Diagnosis;
import dev.cvs.result.RunResult;
import dev.cvs.slurm.JobId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs diagnose}. */
@CommandLine.Command(
        name = "diagnose",
        description = "Say why any job died, and which node to take out.",
        sortOptions = false)
final class DiagnoseCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "PATH",
            description = "What one job left: logs, kernel logs and flight-recorder dumps, or folders of them.")
    List<Path> paths = new ArrayList<>();

    @Option(
            names = "--slurm-job",
            paramLabel = "ID",
            description = "Ask Slurm for this job's nodes, state and output files.")
    Optional<String> slurmJob = Optional.empty();

    @Option(names = "--cluster", paramLabel = "FILE", description = "Also read the kernel logs of these nodes.")
    Optional<Path> cluster = Optional.empty();

    @Option(names = "--out", paramLabel = "DIR", description = "Keep the result and its reports in this new folder.")
    Optional<Path> out = Optional.empty();

    @Mixin
    ResultOption output = new ResultOption();

    private final Terminal terminal;
    private final Plugins plugins;

    DiagnoseCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        if (paths.isEmpty() && slurmJob.isEmpty()) {
            throw new ConfigException("give the job's output, or --slurm-job");
        }
        if (out.filter(Files::exists).isPresent()) {
            throw new ConfigException(out.get() + " exists already; remove it or name another folder");
        }
        terminal.warn(paths.stream()
                .filter(path -> Files.exists(path.resolve(RunResult.FILE_NAME)))
                .map(run -> run + " is a run of CVS, and only its logs are read here; its own findings are in "
                        + run.resolve("summary.md"))
                .toList());
        Diagnosis.Result result = diagnose();
        out.ifPresent(folder -> save(result.run(), folder));
        if (output.json) {
            return output.print(terminal, result.run(), out);
        }
        DiagnosisView.print(terminal.out(), result);
        return ExitCode.of(result.run().verdict());
    }

    private Diagnosis.Result diagnose() {
        try (Orchestrator here = Orchestrator.open(Cluster.local(), plugins)) {
            Diagnosis saved = Diagnosis.of(paths);
            Diagnosis diagnosis =
                    slurmJob.map(id -> saved.withSlurmJob(here, jobId(id))).orElse(saved);
            if (cluster.isEmpty()) {
                return diagnosis.run();
            }
            try (Orchestrator nodes = Orchestrator.open(Cluster.read(cluster.get(), plugins), plugins)) {
                return diagnosis.withKernelLogsOf(nodes).run();
            }
        }
    }

    private static JobId jobId(String text) {
        try {
            return JobId.parse(text);
        } catch (IllegalArgumentException e) {
            throw new ConfigException("--slurm-job: " + e.getMessage());
        }
    }

    private void save(RunResult result, Path folder) {
        try {
            TextFiles.writeAtomically(
                    TextFiles.createPrivateFolders(folder).resolve(RunResult.FILE_NAME),
                    file -> file.write(result.toJson().getBytes(UTF_8)));
        } catch (IOException e) {
            throw new ConfigException(folder + " cannot be written: " + TextFiles.reason(e));
        }
        ReportFiles.write(plugins.reporters(), result, folder, terminal, file -> {});
    }
}
