package dev.cvs.cli.internal.options;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.translate.Translation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that change a suite without editing its file. */
public final class SuiteChanges {

    @Option(names = "--only", paramLabel = "JOB", split = ",", description = "Run only the jobs of this name.")
    List<String> only = new ArrayList<>();

    @Option(names = "--set", paramLabel = "JOB.KEY=VALUE", description = "Change a key, as in health.gpu.count=4.")
    Map<String, String> settings = new LinkedHashMap<>();

    public Translation read(Path file, Plugins plugins, Optional<Cluster> cluster) {
        if (Files.notExists(file)
                && plugins.jobTypes().stream().anyMatch(type -> type.type().equals(file.toString()))) {
            throw new ConfigException(file + ": no such file; for a suite of that job type, run: cvs init " + file
                    + " --out " + file + ".yaml");
        }
        Translation whole = Translation.read(file, plugins, cluster, settings);
        return only.isEmpty() ? whole : new Translation(whole.suite().only(only), Optional.empty(), whole.notes());
    }
}
