package dev.cvs.cli.internal.options;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The {@code --cluster} option. */
public final class ClusterOption {
    @Option(
            names = "--cluster",
            paramLabel = "FILE",
            description = "The cluster file. Default: the current Slurm allocation, else this machine.")
    public Optional<Path> file = Optional.empty();

    public Cluster read(Plugins plugins) {
        file.filter(path -> path.toString().matches(".*[\\[,].*") && Files.notExists(path))
                .ifPresent(list -> {
                    throw new ConfigException(
                            "--cluster takes a file; make one with: echo 'nodes: \"" + list + "\"' >cluster.yaml");
                });
        return file.map(path -> Cluster.read(path, plugins)).orElseGet(() -> Cluster.current(plugins));
    }

    public Orchestrator open(Plugins plugins) {
        return Orchestrator.open(read(plugins), plugins);
    }
}
