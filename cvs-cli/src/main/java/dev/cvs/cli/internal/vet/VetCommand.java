package dev.cvs.cli.internal.vet;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.cvs.ConfigException;
import dev.cvs.HostList;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.ClusterOption;
import dev.cvs.cli.internal.EarlierRun;
import dev.cvs.cli.internal.ExitCode;
import dev.cvs.cli.internal.ScancelStandby;
import dev.cvs.cli.internal.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.HealthJobFactory;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.NodeChange;
import dev.cvs.slurm.Slurm;
import dev.cvs.slurm.SlurmException;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import dev.cvs.translate.Translation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs vet}. */
@CommandLine.Command(
        name = "vet",
        description = "Say of each node whether it is fit for a job: 'Vetted: HOST' or 'Cordon: HOST'.",
        footer = "%nIn a batch script it covers the allocation. Under srun or from a prolog it vets its own node.",
        sortOptions = false)
public final class VetCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "CONFIG",
            description = "A suite file, or a file of ROCm CVS or vetnode. Default: the usual health checks.")
    Optional<Path> config = Optional.empty();

    @Mixin
    ClusterOption cluster = new ClusterOption();

    @Option(
            names = "--require",
            paramLabel = "COUNT",
            description = "Exit with 0 if at least so many nodes are vetted. Default: all.")
    Optional<Integer> require = Optional.empty();

    @Mixin
    HostFiles hostFiles = new HostFiles();

    @Option(
            names = "--drain",
            description = "Drain in Slurm the nodes that failed, but not those that could not be checked.")
    boolean drain;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Keep the result, the reports and the logs in this run folder.")
    Optional<Path> out = Optional.empty();

    private final Terminal terminal;
    private final Plugins plugins;
    private final Map<String, String> env;

    public VetCommand(Terminal terminal, Plugins plugins) {
        this(terminal, plugins, System.getenv());
    }

    public VetCommand(Terminal terminal, Plugins plugins, Map<String, String> env) {
        this.terminal = terminal;
        this.plugins = plugins;
        this.env = env;
    }

    @Override
    public Integer call() {
        VetScope scope = VetScope.of(env, cluster, plugins);
        List<HostFiles.Listing> listings = hostFiles.claim(scope);
        Optional<Translation> read = config.map(file -> Translation.read(file, plugins, Optional.of(scope.cluster())));
        Suite suite = read.map(Translation::suite).orElseGet(VetCommand::usualChecks);
        scope.check(suite);
        int count = scope.cluster().nodes().size();
        int required = require.orElse(count);
        if (required < 1 || required > count) {
            throw new ConfigException("--require must be between 1 and the number of nodes, which is " + count);
        }
        IntSupplier vet = () -> {
            terminal.warn(plugins.problems());
            read.ifPresent(translation -> terminal.warn(translation.notes()));
            return vet(scope, suite, required, listings);
        };
        return scope.step().map(step -> step.once(vet)).orElseGet(vet::getAsInt);
    }

    private int vet(VetScope scope, Suite suite, int required, List<HostFiles.Listing> listings) {
        try (Orchestrator nodes = Orchestrator.open(scope.cluster(), plugins)) {
            SuiteRunner runner = SuiteRunner.on(nodes)
                    .withPlugins(plugins)
                    .withFacts(EarlierRun.facts(config, cluster.file, scope.cluster()));
            Optional<Path> folder = out.map(path ->
                    scope.ownNodeOnly() ? path.resolve(nodes.nodes().get(0).name()) : path);
            RunResult result = folder.map(path -> ScancelStandby.covering(
                            scope.cluster(),
                            nodes,
                            path,
                            () -> runner.withRunFolder(path).run(suite)))
                    .orElseGet(() -> runner.run(suite));
            VetView.print(terminal, result);
            listings.forEach(listing -> listing.write(result));
            if (!result.complete()) {
                return ExitCode.INTERRUPTED;
            }
            if (drain && !result.failedNodes().isEmpty()) {
                drain(nodes, result);
            }
            if (result.nodesThatAre(Verdict.PASS).size() >= required) {
                return ExitCode.PASS;
            }
            // A prolog drains on 1, so there it takes a finding that names the node.
            boolean failed = scope.ownNodeOnly() ? !result.failedNodes().isEmpty() : result.verdict() == Verdict.FAIL;
            return failed ? ExitCode.FAIL : ExitCode.ERROR;
        }
    }

    /** A refusal is reported, but changes nothing about which nodes are fit. */
    private void drain(Orchestrator nodes, RunResult result) {
        boolean slurmIsHere = Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream(env.getOrDefault("PATH", ""))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "scontrol")));
        List<String> answering =
                ImmutableList.copyOf(Iterables.concat(result.nodesThatAre(Verdict.PASS), result.failedNodes()));
        try (Orchestrator login = slurmIsHere
                ? Orchestrator.open(Cluster.local(), plugins)
                : nodes.host().on(answering)) {
            for (NodeChange change : Slurm.on(login).drain(VetView.faults(result))) {
                String what =
                        change.kind() == NodeChange.Kind.FOREIGN ? " was out of service already: " : " is drained: ";
                terminal.err().println(Terminal.oneLine(change.node() + what + change.reason()));
            }
        } catch (SlurmException e) {
            terminal.warn(List.of("could not drain " + HostList.fold(result.failedNodes()) + ": " + e.getMessage()));
        }
    }

    private static Suite usualChecks() {
        JobSpec job = JobSpec.builder(
                        "health", new HealthJobFactory(), HealthConfig.builder().build())
                .build();
        return Suite.of("vet", List.of(job));
    }
}
