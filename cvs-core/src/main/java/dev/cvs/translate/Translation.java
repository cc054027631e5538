package dev.cvs.translate;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.internal.config.ForeignFile;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The suite that a file stands for. Running the file and running its {@link #yaml} are the same.
 *
 * @param yaml the equivalent suite file; empty if the file was one already
 * @param notes what could not be carried over, each starting with {@code file:line:}; show them to the user
 */
public record Translation(Suite suite, Optional<String> yaml, List<String> notes) {
    public Translation {
        notes = List.copyOf(notes);
    }

    /**
     * Reads a suite file, or a file that one of the job types can translate.
     *
     * @param cluster the cluster that it is for, if known: it supplies the user's name and other placeholders
     * @throws ConfigException with every problem of the file
     */
    public static Translation read(Path file, Plugins plugins, Optional<Cluster> cluster) {
        return read(file, plugins, cluster, Map.of());
    }

    /** The same with some keys changed. Each is named like {@code JOB.timeout}, or like {@code JOB.gpu.count} within its {@code config}. */
    public static Translation read(
            Path file, Plugins plugins, Optional<Cluster> cluster, Map<String, String> settings) {
        return plugins.inContext(() -> ForeignFile.read(file, plugins, cluster, settings));
    }
}
