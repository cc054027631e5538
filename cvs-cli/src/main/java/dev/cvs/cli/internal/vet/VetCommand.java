package dev.cvs.cli.internal.vet;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.options.ClusterOption;
import dev.cvs.cli.internal.options.EarlierRun;
import dev.cvs.cli.internal.options.OwnOutput;
import dev.cvs.cli.internal.options.RetestOptions;
import dev.cvs.cli.internal.options.ScancelStandby;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.ProgressView;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.ops.DrainPolicy;
import dev.cvs.ops.Vetting;
import dev.cvs.report.internal.shared.PrometheusText;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.translate.Translation;
import java.io.IOException;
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

    @Mixin
    RetestOptions retest = new RetestOptions();

    @Mixin
    DrainOptions drains = new DrainOptions();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "The run folder. Default: one under ~/.local/state/cvs, where old ones are removed.")
    Optional<Path> out = Optional.empty();

    @Option(
            names = "--metrics",
            paramLabel = "FILE",
            description = "Also put metrics.prom here, for node_exporter to read.")
    Optional<Path> metrics = Optional.empty();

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
        DrainPolicy policy = drains.policy();
        Optional<Translation> read = config.map(file -> Translation.read(file, plugins, Optional.of(scope.cluster())));
        Optional<Suite> suite = read.map(Translation::suite);
        suite.ifPresent(scope::check);
        IntSupplier vet = () -> {
            terminal.warn(plugins.problems());
            read.ifPresent(translation -> terminal.warn(translation.notes()));
            return vet(scope, suite, listings, policy);
        };
        return scope.step().map(step -> step.once(vet)).orElseGet(vet::getAsInt);
    }

    /** Removes the lists of an earlier call when this one is mistyped. */
    public void forgetLists() {
        try {
            List<HostFiles.Listing> unused = hostFiles.claim(VetScope.of(env, new ClusterOption(), plugins));
        } catch (ConfigException alsoWrong) {
            terminal.warn(alsoWrong.problems());
        }
    }

    private int vet(VetScope scope, Optional<Suite> suite, List<HostFiles.Listing> listings, DrainPolicy policy) {
        try (Orchestrator nodes = Orchestrator.open(scope.cluster(), plugins)) {
            VetFolder folder = new VetFolder(out, scope, env, terminal);
            Vetting usual = Vetting.on(nodes)
                    .withRunner(runner -> retest.applyTo(
                                    folder.path().map(runner::withRunFolder).orElse(runner),
                                    EarlierRun.facts(config, cluster.file, scope.cluster()))
                            .withPlugins(plugins)
                            .withListener(ProgressView.forLongRuns(terminal)));
            Vetting counted = require.map(usual::withRequired).orElse(usual);
            Vetting vetting = suite.map(counted::withSuite).orElse(counted);
            Vetting.Result result = out.flatMap(unused -> folder.path())
                    .map(path -> ScancelStandby.covering(terminal, scope.cluster(), nodes, path, vetting::run))
                    .orElseGet(vetting::run);
            VetView.print(terminal, result.run());
            listings.forEach(listing -> listing.write(result));
            if (!result.run().complete()) {
                return ExitCode.INTERRUPTED;
            }
            drains.apply(
                    vetting, result, folder.path().map(policy::withEvidence).orElse(policy), terminal);
            boolean named = !result.faults().isEmpty();
            folder.finish(result.cordoned().isEmpty() ? Verdict.PASS : named ? Verdict.FAIL : Verdict.ERROR);
            metrics.ifPresent(file -> publish(result.run(), file));
            // A prolog may drain on 1, so there it takes a finding that names the node.
            boolean unproven = scope.ownNodeOnly() && result.verdict() == Verdict.FAIL && !named;
            return unproven ? ExitCode.ERROR : ExitCode.of(result.verdict());
        }
    }

    /** If this fails, the file grows old, and that raises an alert. */
    private void publish(RunResult result, Path file) {
        try {
            OwnOutput.METRICS.requireReplaceable(file);
            TextFiles.writeAtomically(file, "rw-r--r--", text -> PrometheusText.write(result, text));
        } catch (ConfigException e) {
            terminal.warn(e.problems());
        } catch (IOException e) {
            terminal.warn(List.of(file + " could not be written: " + TextFiles.reason(e)));
        }
    }
}
