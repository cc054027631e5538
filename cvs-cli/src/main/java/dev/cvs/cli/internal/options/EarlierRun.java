package dev.cvs.cli.internal.options;

import com.google.common.base.Suppliers;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.Secret;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.RunPaths;
import dev.cvs.result.RunResult;
import dev.cvs.suite.Suite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a run which has begun, and the files that it was started with. */
public final class EarlierRun {
    private static final String SUITE_FILE = "suite file";
    private static final String CLUSTER_FILE = "cluster file";
    private static final String OWN_MACHINE = "own machine";

    @Parameters(paramLabel = "DIR", description = "The run folder.", converter = FolderOfRun.class)
    public Path folder = Path.of("");

    @Option(names = "--cluster", paramLabel = "FILE", description = "The cluster file, if it has moved.")
    public Optional<Path> cluster = Optional.empty();

    // Picocli sets the folder after construction.
    private final Supplier<RunResult> result = Suppliers.memoize(() -> RunResult.read(folder));

    /** What a run keeps, so that its files can be found again. They may hold secrets, so they are not copied. */
    public static Map<String, String> facts(Optional<Path> suite, Optional<Path> cluster, Cluster nodes) {
        Map<String, String> facts = new LinkedHashMap<>();
        suite.ifPresent(
                file -> facts.put(SUITE_FILE, file.toAbsolutePath().normalize().toString()));
        cluster.ifPresent(file ->
                facts.put(CLUSTER_FILE, file.toAbsolutePath().normalize().toString()));
        if (cluster.isEmpty() && nodes.orchestrator().equals(Cluster.local().orchestrator())) {
            facts.put(OWN_MACHINE, ThisMachine.name());
        }
        return facts;
    }

    /** The result as the earlier runner left it. */
    public RunResult result() {
        return result.get();
    }

    public Cluster cluster(Plugins plugins) {
        Optional<Path> file = cluster.or(() -> recorded(CLUSTER_FILE));
        if (cluster.isEmpty() && file.filter(Files::notExists).isPresent()) {
            throw new ConfigException(file.get() + ": the run's cluster file is gone; give one with --cluster");
        }
        return file.map(path -> Cluster.read(path, plugins))
                .or(() -> fact(OWN_MACHINE).map(this::ownMachine))
                .orElseGet(() -> allocation(plugins));
    }

    private Cluster allocation(Plugins plugins) {
        Cluster current = Cluster.current(plugins);
        String nodes = HostList.fold(result().nodes().keySet());
        if (current.orchestrator().equals(Cluster.local().orchestrator())
                && !nodes.equals(HostList.fold(Node.names(current.nodes())))) {
            throw new ConfigException(folder + ": the run was on " + nodes
                    + ", and names no cluster file; give --cluster, or run this in an allocation of those nodes");
        }
        return current;
    }

    /** The folder may be on a shared file system, and any other machine would find nothing of the run. */
    private Cluster ownMachine(String machine) {
        if (!machine.equals(ThisMachine.name())) {
            throw new ConfigException(
                    folder + ": the run was on the machine " + machine + "; run this there, or give --cluster");
        }
        return ThisMachine.as(result().nodes().keySet().stream().findFirst().orElse(machine));
    }

    /** The run folder's own copy, in which secrets are masked. */
    public Suite savedSuite(Plugins plugins) {
        return Suite.read(folder.resolve(Suite.FILE_NAME), plugins);
    }

    /** The copy, unless it lacks a secret; then the file that it came from, which must not have changed. */
    public Suite wholeSuite(Plugins plugins, Cluster nodes, Optional<Path> moved, SuiteChanges changes) {
        String saved = result().suite().orElse("");
        boolean masked = saved.contains("'" + Secret.MASK + "'") || saved.contains(":" + Secret.MASK + "@");
        if (!masked && moved.isEmpty()) {
            return changes.read(folder.resolve(Suite.FILE_NAME), plugins, Optional.of(nodes))
                    .suite();
        }
        Path file = moved.or(() -> recorded(SUITE_FILE).filter(Files::isRegularFile))
                .orElseThrow(() -> new ConfigException(folder
                        + ": the suite has secrets, which the run folder does not keep; give its file with --suite"));
        return changes.read(file, plugins, Optional.of(nodes)).suite();
    }

    private Optional<Path> recorded(String name) {
        return fact(name).map(Path::of);
    }

    private Optional<String> fact(String name) {
        return Optional.ofNullable(result().facts().get(name));
    }

    /** Other commands take the result document in place of its folder, so people give it here too. */
    static final class FolderOfRun implements CommandLine.ITypeConverter<Path> {
        @Override
        public Path convert(String text) {
            return RunPaths.folderOf(Path.of(text));
        }
    }
}
