package dev.cvs.cli.internal.submit;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Booleans;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.Shell;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.slurm.Pipeline;
import dev.cvs.slurm.PipelineRun;
import dev.cvs.slurm.Slurm;
import dev.cvs.translate.Translation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** {@code cvs submit}. */
@CommandLine.Command(
        name = "submit",
        description = "Queue suites as Slurm jobs, and a last job that reports on them.",
        customSynopsis = {
            "cvs submit [OPTION...] SUITE...",
            "       cvs submit [--cluster=FILE] (--report=DIR [--wait] | --cancel=DIR)"
        },
        sortOptions = false)
public final class SubmitCommand implements Callable<Integer> {
    private static final Duration USUAL_WAIT = Duration.ofDays(7);

    @Option(
            names = "--cluster",
            paramLabel = "FILE",
            description = "A cluster file whose first node is a login node. Default: this machine.")
    Optional<Path> clusterFile = Optional.empty();

    @Option(
            names = "--wait",
            description =
                    "Follow the jobs to their end, and exit with the verdict. Ctrl-C cancels the jobs that this call has queued.")
    boolean follow;

    @Option(
            names = "--wait-timeout",
            paramLabel = "TIME",
            description = "With --wait: give up after this long, as on Ctrl-C. Default: 7d.")
    Optional<Duration> longestWait = Optional.empty();

    @Option(names = "--dry-run", description = "Check the files and print the scripts, without connecting.")
    boolean dryRun;

    @Option(names = "--json", description = "Print the summary, or else the jobs' ids, as JSON.")
    boolean json;

    @Mixin
    PipelineOptions options = new PipelineOptions();

    @Option(names = "--report", paramLabel = "DIR", description = "Sum up the pipeline in this folder as it stands.")
    Optional<String> report = Optional.empty();

    @Option(names = "--cancel", paramLabel = "DIR", description = "Cancel the jobs of the pipeline in this folder.")
    Optional<String> cancel = Optional.empty();

    @CommandLine.Spec
    @Nullable
    CommandSpec spec;

    private final Terminal terminal;
    private final Plugins plugins;

    public SubmitCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        boolean fresh = !options.suites.isEmpty();
        checkUsage(fresh);
        PipelineView view = new PipelineView(terminal, json);
        Cluster login = clusterFile.map(file -> Cluster.read(file, plugins)).orElseGet(Cluster::local);
        boolean remote = !login.orchestrator().equals("local");
        // Commands start at home, but on this machine a relative path means what it does to the user.
        UnaryOperator<String> placing = path -> remote || path.startsWith("~")
                ? path
                : Path.of(path).toAbsolutePath().normalize().toString();
        Optional<Pipeline> pipeline = fresh ? Optional.of(checked(options.pipeline(placing))) : Optional.empty();
        if (dryRun) {
            view.printScripts(pipeline.orElseThrow().preview());
            return ExitCode.PASS;
        }
        try (Orchestrator orchestrator = Orchestrator.open(login, plugins)) {
            Slurm slurm = Slurm.on(orchestrator);
            PipelineRun run = pipeline.map(slurm::submit)
                    .orElseGet(() ->
                            slurm.pipeline(placing.apply(report.or(() -> cancel).orElseThrow())));
            if (cancel.isPresent()) {
                view.printSummary(run.cancel());
                return ExitCode.PASS;
            }
            if (follow) {
                return new PipelineWait(view, run, fresh).follow(longestWait.orElse(USUAL_WAIT), remote);
            }
            return fresh ? announce(view, run) : ExitCode.of(view.printSummary(run.summarize()));
        }
    }

    /** An option that would have no effect is refused, so that nobody relies on it. */
    private void checkUsage(boolean fresh) {
        if (Booleans.countTrue(fresh, report.isPresent(), cancel.isPresent()) != 1 || (dryRun && !fresh)) {
            throw new ConfigException("give either suites, --report or --cancel; see 'cvs submit --help'");
        }
        if (longestWait.isPresent() && !follow) {
            throw new ConfigException("--wait-timeout needs --wait");
        }
        CommandSpec command = requireNonNull(spec);
        for (OptionSpec option : requireNonNull(command.mixins().get("options")).options()) {
            if (!fresh && command.commandLine().getParseResult().hasMatchedOption(option.longestName())) {
                throw new ConfigException(option.longestName() + " describes a new pipeline, so it needs suites");
            }
        }
    }

    /** A mistake in a suite should not take a night in the queue to show. */
    private Pipeline checked(Pipeline pipeline) {
        List<String> problems = new ArrayList<>();
        for (Path suite : pipeline.suites()) {
            try {
                terminal.warn(Translation.read(suite, plugins, Optional.empty()).notes());
            } catch (ConfigException e) {
                problems.addAll(e.problems());
            }
        }
        if (!problems.isEmpty()) {
            throw new ConfigException(problems);
        }
        return pipeline;
    }

    private int announce(PipelineView view, PipelineRun run) {
        view.printJobs(run);
        terminal.err()
                .println("Follow them with: cvs submit"
                        + clusterFile
                                .map(file -> " --cluster " + Shell.quote(file.toString()))
                                .orElse("")
                        + " --wait --report " + Shell.quote(run.folder()));
        return ExitCode.PASS;
    }
}
