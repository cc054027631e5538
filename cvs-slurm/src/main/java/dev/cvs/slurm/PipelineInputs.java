package dev.cvs.slurm;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
import com.google.common.io.CharStreams;
import com.google.common.io.MoreFiles;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * The runner's files that a pipeline's jobs need. Copying them fixes what is run at the time of submission, and makes
 * it readable on the nodes.
 *
 * @param files by their path under {@link #FOLDER}
 * @param suites the path of each suite from the pipeline's folder, by the name of its job
 */
record PipelineInputs(
        Map<String, Path> files, Map<String, String> suites, Optional<String> clusterFile, List<String> classPath) {
    static final String FOLDER = "inputs";

    private static final ImmutableSet<String> TAKEN_NAMES = ImmutableSet.of(FOLDER, "slurm-logs", PipelineJobs.REPORT);

    static PipelineInputs of(Pipeline pipeline) {
        Map<String, Path> files = new LinkedHashMap<>();
        Map<String, String> suites = new LinkedHashMap<>();
        for (Path suite : pipeline.suites()) {
            String stem = MoreFiles.getNameWithoutExtension(suite).replaceAll("[^\\w-]+|^-", "_");
            String name = stem;
            for (int copy = 2; name.isEmpty() || TAKEN_NAMES.contains(name) || suites.containsKey(name); copy++) {
                name = stem + "_" + copy;
            }
            suites.put(name, add(files, "suites/" + name, suite));
        }
        pipeline.clusterFile().ifPresent(PipelineInputs::checkIsForSlurm);
        Optional<String> cluster = pipeline.clusterFile().map(file -> add(files, "cluster", file));
        List<String> classPath = new ArrayList<>();
        for (Path entry : pipeline.program().map(Pipeline.Program::classPath).orElse(List.of())) {
            String place = "lib/" + classPath.size() + (Files.isDirectory(entry) ? "" : ".jar");
            files.put(place, entry.toAbsolutePath());
            classPath.add(FOLDER + "/" + place);
        }
        return new PipelineInputs(files, suites, cluster, classPath);
    }

    /** Uploads them all at once, by way of a folder of links. */
    void upload(LoginHost login, String pipelineFolder) {
        try (TempFolder scratch = new TempFolder()) {
            for (Map.Entry<String, Path> file : files.entrySet()) {
                Path link = scratch.folder.resolve(file.getKey());
                Files.createDirectories(requireNonNull(link.getParent()));
                Files.createSymbolicLink(link, file.getValue());
            }
            login.upload(scratch.folder, pipelineFolder + "/" + FOLDER);
        } catch (IOException e) {
            throw new CvsException("cannot use the runner's temporary folder: " + e, e);
        }
    }

    /** Adds the file and those that it names, keeping their places relative to each other. Returns its own. */
    private static String add(Map<String, Path> files, String under, Path given) {
        Path file = given.toAbsolutePath().normalize();
        Set<Path> all = new LinkedHashSet<>(List.of(file));
        scalars(given).forEach(text -> neighbour(file, text).ifPresent(all::add));
        Path root = requireNonNull(file.getParent());
        for (Path one : all) {
            while (!one.startsWith(root)) {
                root = requireNonNull(root.getParent());
            }
        }
        for (Path one : all) {
            files.put(under + "/" + root.relativize(one), one);
        }
        return FOLDER + "/" + under + "/" + root.relativize(file);
    }

    /** Any job type may have a key that names a file, so every value is tried as one. */
    private static Optional<Path> neighbour(Path file, String text) {
        try {
            return Optional.of(Path.of(text))
                    .filter(path -> !path.isAbsolute())
                    .map(path -> file.resolveSibling(path).normalize())
                    .filter(Files::isRegularFile);
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    private static void checkIsForSlurm(Path clusterFile) {
        if (Collections.indexOfSubList(scalars(clusterFile), List.of("orchestrator", "slurm")) < 0) {
            throw new ConfigException(clusterFile + ": the jobs' cluster file needs 'orchestrator: slurm'");
        }
    }

    private static List<String> scalars(Path file) {
        try (Reader reader = new UnicodeReader(Files.newInputStream(file))) {
            // JSON may be indented with tabs, which YAML forbids.
            String text = CharStreams.toString(reader).replace('\t', ' ');
            return Streams.stream(new Yaml().parse(new StringReader(text)))
                    .flatMap(event ->
                            event instanceof ScalarEvent scalar ? Stream.of(scalar.getValue()) : Stream.empty())
                    .toList();
        } catch (NoSuchFileException e) {
            throw new ConfigException(file + ": no such file");
        } catch (IOException | YAMLException e) {
            throw new ConfigException(file + ": cannot be read: " + e.getMessage());
        }
    }
}
