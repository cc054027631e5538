package dev.cvs.cli.internal.vet;

import dev.cvs.Plugins;
import dev.cvs.cli.internal.options.ClusterOption;
import dev.cvs.cli.internal.options.EarlierRun;
import dev.cvs.cli.internal.options.ScancelStandby;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.HostList;
import dev.cvs.ops.Vetting;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.NodeChange;
import dev.cvs.slurm.SlurmException;
import dev.cvs.suite.Suite;
import dev.cvs.translate.Translation;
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
        Optional<Suite> suite = read.map(Translation::suite);
        suite.ifPresent(scope::check);
        IntSupplier vet = () -> {
            terminal.warn(plugins.problems());
            read.ifPresent(translation -> terminal.warn(translation.notes()));
            return vet(scope, suite, listings);
        };
        return scope.step().map(step -> step.once(vet)).orElseGet(vet::getAsInt);
    }

    private int vet(VetScope scope, Optional<Suite> suite, List<HostFiles.Listing> listings) {
        try (Orchestrator nodes = Orchestrator.open(scope.cluster(), plugins)) {
            Optional<Path> folder = out.map(path ->
                    scope.ownNodeOnly() ? path.resolve(nodes.nodes().get(0).name()) : path);
            Vetting usual = Vetting.on(nodes)
                    .withRequired(require.orElse(nodes.nodes().size()))
                    .withRunner(runner -> folder.map(runner::withRunFolder)
                            .orElse(runner)
                            .withPlugins(plugins)
                            .withFacts(EarlierRun.facts(config, cluster.file, scope.cluster())));
            Vetting vetting = suite.map(usual::withSuite).orElse(usual);
            Vetting.Result result = folder.map(
                            path -> ScancelStandby.covering(scope.cluster(), nodes, path, vetting::run))
                    .orElseGet(vetting::run);
            VetView.print(terminal, result.run());
            listings.forEach(listing -> listing.write(result));
            if (!result.run().complete()) {
                return ExitCode.INTERRUPTED;
            }
            if (drain) {
                drain(vetting, result);
            }
            // A prolog drains on 1, so there it takes a finding that names the node.
            boolean unproven = scope.ownNodeOnly()
                    && result.verdict() == Verdict.FAIL
                    && result.faults().isEmpty();
            return unproven ? ExitCode.ERROR : ExitCode.of(result.verdict());
        }
    }

    /** A refusal is reported, but changes nothing about which nodes are fit. */
    private void drain(Vetting vetting, Vetting.Result result) {
        try {
            for (NodeChange change : vetting.drain(result)) {
                String what =
                        change.kind() == NodeChange.Kind.FOREIGN ? " was out of service already: " : " is drained: ";
                terminal.err().println(Terminal.oneLine(change.node() + what + change.reason()));
            }
        } catch (SlurmException e) {
            terminal.warn(
                    List.of("could not drain " + HostList.fold(result.faults().keySet()) + ": " + e.getMessage()));
        }
    }
}
