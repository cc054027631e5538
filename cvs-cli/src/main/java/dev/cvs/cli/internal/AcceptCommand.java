package dev.cvs.cli.internal;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.Shell;
import dev.cvs.cli.internal.options.ClusterOption;
import dev.cvs.cli.internal.options.EarlierRun;
import dev.cvs.cli.internal.options.RetestOptions;
import dev.cvs.cli.internal.options.ScancelStandby;
import dev.cvs.cli.internal.view.AcceptanceView;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.ProgressView;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.ops.Acceptance;
import dev.cvs.result.RunResult;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cvs accept}. */
@CommandLine.Command(
        name = "accept",
        description = "Test a cluster against what its hardware should reach.",
        sortOptions = false)
final class AcceptCommand implements Callable<Integer> {
    @Mixin
    ClusterOption cluster = new ClusterOption();

    @Option(
            names = "--level",
            paramLabel = "LEVEL",
            description = "quick (a minute), standard (an hour, the default) or full (overnight).")
    Acceptance.Level level = Acceptance.Level.STANDARD;

    @Option(
            names = "--hardware",
            paramLabel = "FILE",
            description = "GPUs and NICs to add to the catalogue, or to override.")
    Optional<Path> hardware = Optional.empty();

    @Mixin
    RetestOptions retest = new RetestOptions();

    @Mixin
    SurveyOptions survey = new SurveyOptions();

    @Option(names = "--write", paramLabel = "FILE", description = "Save the suite in this new file, and do not run it.")
    Optional<Path> write = Optional.empty();

    @Option(names = "--out", paramLabel = "DIR", description = "The run folder. Default: a new one under ./runs.")
    Optional<Path> out = Optional.empty();

    @Mixin
    ResultOption output = new ResultOption();

    private final Terminal terminal;
    private final Plugins plugins;

    AcceptCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        if (write.isPresent() && (out.isPresent() || output.json || retest.narrows())) {
            throw new ConfigException(
                    "--write runs nothing, so it takes none of --out, --json, --nodes and --failed-in");
        }
        write.ifPresent(OutputOption::requireNew);
        Cluster nodes = cluster.read(plugins);
        terminal.warn(plugins.problems());
        try (Orchestrator orchestrator = Orchestrator.open(nodes, plugins)) {
            Acceptance usual = survey.on(orchestrator).withLevel(level);
            Acceptance acceptance = hardware.map(usual::withHardware).orElse(usual);
            Acceptance.Plan plan = acceptance.plan();
            AcceptanceView.printPlan(terminal.err(), plan);
            if (write.isPresent()) {
                OutputOption.create(write.get(), plan.yaml());
                terminal.err()
                        .println("Edit it as you like, then run it with: cvs run "
                                + Shell.quote(write.get().toString())
                                + cluster.file
                                        .map(file -> " --cluster " + Shell.quote(file.toString()))
                                        .orElse(""));
                return ExitCode.PASS;
            }
            Suite suite = plan.suite();
            Path folder = out.orElseGet(() -> RunCommand.newFolder(suite));
            Map<String, String> facts = new LinkedHashMap<>(EarlierRun.facts(Optional.empty(), cluster.file, nodes));
            facts.putAll(plan.facts());
            Acceptance ready = acceptance.withRunner(runner -> retest.applyTo(runner, facts)
                    .withPlugins(plugins)
                    .withRunFolder(folder)
                    .withListener(new ProgressView(terminal)));
            RunResult result = ScancelStandby.covering(terminal, nodes, orchestrator, folder, () -> ready.run(plan));
            if (!output.json) {
                AcceptanceView.printCoverage(terminal.out(), plan, result);
            }
            return output.print(terminal, result, Optional.of(folder));
        }
    }
}
