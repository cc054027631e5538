package dev.cvs.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.ConfigException;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The files of one run, or nothing if it has no folder. Trouble with a file becomes a warning. */
final class RunFolder implements AutoCloseable {
    final StateFolder state;

    private final Optional<Path> root;
    private final Set<String> warnings;
    private final Set<String> jobFolders = new HashSet<>();

    private RunFolder(Optional<Path> root, StateFolder state, Set<String> warnings) {
        this.root = root;
        this.state = state;
        this.warnings = warnings;
    }

    /** For a new run. Of two runners that want one folder, only one can create the suite file. */
    static RunFolder claim(Optional<Path> root, Suite suite, List<Reporter> reporters) {
        if (root.isEmpty()) {
            return new RunFolder(root, StateFolder.none(), newWarnings());
        }
        Path folder = root.get();
        String yaml = suite.toYaml();
        try {
            TextFiles.createPrivateFolders(folder);
            boolean used = Files.exists(folder.resolve(RunResult.FILE_NAME));
            for (Reporter reporter : reporters) {
                if (!used && Files.isRegularFile(folder.resolve(reporter.fileName()))) {
                    throw new ConfigException(folder + ": has a " + reporter.fileName()
                            + ", which the run would replace; choose another folder");
                }
            }
            if (used || !folder.resolve(Suite.FILE_NAME).toFile().createNewFile()) {
                throw new ConfigException(folder + ": already holds a run; choose another folder");
            }
            TextFiles.writeAtomically(folder.resolve(Suite.FILE_NAME), out -> out.write(yaml.getBytes(UTF_8)));
        } catch (IOException e) {
            throw unusable(folder, e);
        }
        return hold(folder);
    }

    /** For a run that has begun. */
    static RunFolder hold(Path folder) {
        Set<String> warnings = newWarnings();
        try {
            return new RunFolder(Optional.of(folder), StateFolder.hold(folder, warnings::add), warnings);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** A name for the job's logs that nothing has. */
    String newLogFolder(JobSpec job) {
        String slug = LabelText.slug(job.title());
        String name = slug;
        for (int copy = 2; !jobFolders.add(name) || exists(name); copy++) {
            name = slug + "-" + copy;
        }
        return name;
    }

    JobLogs logs(String name) {
        return new JobLogs(root, name, warnings::add);
    }

    /** Says whether it was saved. */
    boolean save(Supplier<RunResult> result) {
        return write(RunResult.FILE_NAME, out -> result.get().writeJson(new OutputStreamWriter(out, UTF_8)));
    }

    void writeReports(List<Reporter> reporters, RunResult result) {
        reporters.forEach(reporter -> write(reporter.fileName(), out -> reporter.write(result, out)));
    }

    void warn(String warning) {
        warnings.add(warning);
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    @Override
    public void close() {
        state.close();
    }

    private static Set<String> newWarnings() {
        return Collections.synchronizedSet(new LinkedHashSet<>());
    }

    private static ConfigException unusable(Path folder, IOException cause) {
        return new ConfigException(folder + ": cannot be used as the run folder: " + TextFiles.reason(cause));
    }

    private boolean exists(String name) {
        return root.filter(folder -> Files.exists(folder.resolve(name))).isPresent();
    }

    private boolean write(String name, TextFiles.Content content) {
        try {
            if (root.isPresent()) {
                TextFiles.writeAtomically(root.get().resolve(name), content);
            }
            return true;
        } catch (IOException | RuntimeException | LinkageError e) {
            warnings.add(name + " could not be written: " + (e instanceof IOException io ? TextFiles.reason(io) : e));
            return false;
        }
    }
}
