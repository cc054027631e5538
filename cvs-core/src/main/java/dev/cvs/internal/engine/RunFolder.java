package dev.cvs.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.ConfigException;
import dev.cvs.internal.TextFiles;
import dev.cvs.internal.Titles;
import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The files of one run, or nothing if it has no folder. Trouble with a file becomes a warning, never a verdict. */
final class RunFolder {
    private static final String SUITE_FILE = "suite.resolved.yaml";

    private final Optional<Path> root;
    private final Set<String> warnings = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Set<String> jobFolders = new HashSet<>();

    private RunFolder(Optional<Path> root) {
        this.root = root;
    }

    /** Of two runners that want one folder, only one can create the suite file. */
    static RunFolder claim(Optional<Path> root, Suite suite) {
        root.ifPresent(folder -> {
            String yaml = suite.toYaml();
            ConfigException taken = new ConfigException(folder + ": already holds a run; choose another folder");
            try {
                Files.createDirectories(folder);
                if (Files.exists(folder.resolve(RunResult.FILE_NAME))
                        || !folder.resolve(SUITE_FILE).toFile().createNewFile()) {
                    throw taken;
                }
                TextFiles.writeAtomically(folder.resolve(SUITE_FILE), out -> out.write(yaml.getBytes(UTF_8)));
            } catch (IOException e) {
                throw new ConfigException(folder + ": cannot be used as the run folder: " + TextFiles.reason(e));
            }
        });
        return new RunFolder(root);
    }

    JobLogs logsOf(JobSpec job) {
        String slug = Titles.slug(job.title());
        String name = slug;
        for (int copy = 2; !jobFolders.add(name) || exists(name); copy++) {
            name = slug + "-" + copy;
        }
        return new JobLogs(root, name, warnings::add);
    }

    void save(Supplier<RunResult> result) {
        write(RunResult.FILE_NAME, out -> out.write(result.get().toJson().getBytes(UTF_8)));
    }

    void writeReports(List<Reporter> reporters, Supplier<RunResult> result) {
        reporters.forEach(reporter -> write(reporter.fileName(), out -> reporter.write(result.get(), out)));
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    private boolean exists(String name) {
        return root.filter(folder -> Files.exists(folder.resolve(name))).isPresent();
    }

    private void write(String name, TextFiles.Content content) {
        try {
            if (root.isPresent()) {
                TextFiles.writeAtomically(root.get().resolve(name), content);
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            warnings.add(name + " could not be written: " + (e instanceof IOException io ? TextFiles.reason(io) : e));
        }
    }
}
