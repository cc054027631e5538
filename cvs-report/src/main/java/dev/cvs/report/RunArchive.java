package dev.cvs.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.Functions;
import com.google.common.collect.Maps;
import com.google.common.collect.Ordering;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.RunResult;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The results under some paths, each once and in the order in which they began. */
final class RunArchive {

    private static final int MAX_DEPTH = 4;

    private final Set<Path> files = new LinkedHashSet<>();
    private final List<String> unreadable = new ArrayList<>();
    private final Set<Object> seen = new HashSet<>();

    RunArchive(List<Path> paths) {
        for (Path path : paths) {
            try {
                find(path.toRealPath(), 0);
            } catch (IOException e) {
                throw new ConfigException(path + ": " + TextFiles.reason(e));
            }
        }
    }

    private void find(Path path, int depth) throws IOException {
        Path result = Files.isDirectory(path) ? path.resolve(RunResult.FILE_NAME) : path;
        if (Files.exists(result)) {
            files.add(result);
        } else if (depth < MAX_DEPTH) {
            try (Stream<Path> children = Files.list(path)) {
                for (Path child : children.filter(Files::isDirectory).sorted().toList()) {
                    find(child.toRealPath(), depth + 1);
                }
            } catch (AccessDeniedException e) {
                unreadable.add(path + ": " + TextFiles.reason(e));
            }
        }
    }

    /** Hands over each run with its folder, and says when the last began. */
    Instant forEachRun(BiConsumer<String, RunResult> reader) {
        Map<Path, Instant> starts = Maps.toMap(files, RunArchive::startOf);
        Instant latest = Instant.EPOCH;
        for (Path file : Ordering.natural().onResultOf(Functions.forMap(starts)).sortedCopy(files)) {
            try {
                RunResult run = RunResult.read(file);
                // The first release wrote no id.
                Object identity = run.id().isPresent()
                        ? run.id()
                        : List.of(run.name(), run.started(), run.nodes().hashCode());
                if (seen.add(identity)) {
                    reader.accept(String.valueOf(file.endsWith(RunResult.FILE_NAME) ? file.getParent() : file), run);
                    latest = run.started();
                }
            } catch (ConfigException e) {
                unreadable.addAll(e.problems());
            }
        }
        if (seen.isEmpty()) {
            throw new ConfigException(unreadable.isEmpty() ? List.of("there is no run folder to read") : unreadable);
        }
        return latest;
    }

    int count() {
        return seen.size();
    }

    List<String> unreadable() {
        return unreadable;
    }

    /** It reads only the document's first keys. What is wrong with a file is said when all of it is read. */
    private static Instant startOf(Path file) {
        try (Reader text = TextFiles.open(file);
                JsonParser json = new JsonFactory().createParser(text)) {
            json.nextToken();
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                json.nextToken();
                if (key.equals("started")) {
                    return Instant.parse(json.getText());
                }
                json.skipChildren();
            }
            return Instant.EPOCH;
        } catch (IOException | DateTimeException damaged) {
            return Instant.EPOCH;
        }
    }
}
