package dev.cvs.cli.internal;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.options.ClusterOption;
import dev.cvs.cli.internal.options.EarlierRun;
import dev.cvs.cli.internal.options.RetestOptions;
import dev.cvs.cli.internal.options.ScancelStandby;
import dev.cvs.cli.internal.options.SuiteChanges;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.PlanView;
import dev.cvs.cli.internal.view.ProgressView;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import dev.cvs.translate.Translation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs run}. */
@CommandLine.Command(name = "run", description = "Run a suite.", sortOptions = false)
final class RunCommand implements Callable<Integer> {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

    @Parameters(paramLabel = "SUITE", description = "The suite file, or a file of ROCm CVS or vetnode.")
    Path suiteFile = Path.of("");

    @Mixin
    ClusterOption cluster = new ClusterOption();

    @Mixin
    RetestOptions retest = new RetestOptions();

    @Mixin
    SuiteChanges changes = new SuiteChanges();

    @Option(names = "--out", paramLabel = "DIR", description = "The run folder. Default: a new one under ./runs.")
    Optional<Path> out = Optional.empty();

    @Option(names = "--dry-run", description = "Check the files and show what each node would run, without connecting.")
    boolean dryRun;

    @Mixin
    ResultOption output = new ResultOption();

    private final Terminal terminal;
    private final Plugins plugins;

    RunCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        List<String> problems = new ArrayList<>();
        Optional<Cluster> nodes = collecting(problems, () -> cluster.read(plugins));
        Optional<Translation> read = collecting(problems, () -> changes.read(suiteFile, plugins, nodes));
        if (read.isEmpty() || nodes.isEmpty()) {
            throw new ConfigException(problems);
        }
        Suite suite = read.get().suite();
        terminal.warn(plugins.problems());
        terminal.warn(read.get().notes());
        try (Orchestrator orchestrator = Orchestrator.open(nodes.get(), plugins)) {
            SuiteRunner runner = retest.applyTo(
                    SuiteRunner.on(orchestrator).withPlugins(plugins),
                    EarlierRun.facts(Optional.of(suiteFile), cluster.file, nodes.get()));
            Map<JobSpec, Map<String, String>> plan = runner.plan(suite);
            if (dryRun) {
                PlanView.print(terminal.out(), plan, Node.names(orchestrator.nodes()), output.json);
                return ExitCode.PASS;
            }
            Path folder = out.orElseGet(() -> newFolder(suite));
            SuiteRunner ready = runner.withRunFolder(folder).withListener(new ProgressView(terminal));
            RunResult result =
                    ScancelStandby.covering(terminal, nodes.get(), orchestrator, folder, () -> ready.run(suite));
            return output.print(terminal, result, Optional.of(folder));
        }
    }

    private static <T> Optional<T> collecting(List<String> problems, Supplier<T> reader) {
        try {
            return Optional.of(reader.get());
        } catch (ConfigException e) {
            problems.addAll(e.problems());
            return Optional.empty();
        }
    }

    static Path newFolder(Suite suite) {
        String name = STAMP.format(Instant.now()) + "-" + LabelText.slug(suite.name());
        Path folder = Path.of("runs", name);
        // Making it here claims it, in case another run starts in the same second.
        for (int copy = 2; isTaken(folder); copy++) {
            folder = Path.of("runs", name + "-" + copy);
        }
        return folder;
    }

    private static boolean isTaken(Path folder) {
        try {
            Files.createDirectories(folder.resolveSibling(""));
            Files.createDirectory(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            return false;
        } catch (IOException e) {
            // The runner reports a folder that cannot be made.
            return Files.exists(folder);
        }
    }
}
