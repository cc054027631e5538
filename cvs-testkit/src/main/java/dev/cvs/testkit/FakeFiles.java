package dev.cvs.testkit;

import com.google.common.base.CharMatcher;
import com.google.common.io.MoreFiles;
import dev.cvs.ConfigException;
import dev.cvs.cluster.ExecResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** The files of the fake nodes, by node and path. */
final class FakeFiles {
    private final Map<String, NavigableMap<String, byte[]>> byNode = new ConcurrentHashMap<>();

    void write(String node, String path, byte[] content) {
        of(node).put(path, content);
    }

    Optional<byte[]> read(String node, String path) {
        return Optional.ofNullable(of(node).get(path));
    }

    void removeFolder(String node, String path) {
        under(node, path).clear();
    }

    ExecResult upload(String node, Path source, String destination) {
        String folder = CharMatcher.is('/').trimTrailingFrom(destination);
        boolean into = destination.endsWith("/")
                || (!Files.isDirectory(source) && !under(node, folder).isEmpty());
        String target = into ? folder + "/" + source.getFileName() : folder;
        try (Stream<Path> walk = Files.walk(source)) {
            for (Path file : walk.filter(Files::isRegularFile).toList()) {
                write(
                        node,
                        file.equals(source) ? target : target + "/" + source.relativize(file),
                        Files.readAllBytes(file));
            }
        } catch (IOException e) {
            throw new ConfigException(source + " cannot be read: " + e);
        }
        return ExecResult.ok(node, "");
    }

    ExecResult download(String node, String source, Path folder) {
        Map<String, byte[]> files =
                read(node, source).map(content -> Map.of(source, content)).orElse(under(node, source));
        if (files.isEmpty()) {
            return ExecResult.broken(node, "downloading " + source + ": no such file or folder");
        }
        try {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                Path target = folder.resolve(node).resolve(file.getKey().substring(source.lastIndexOf('/') + 1));
                MoreFiles.createParentDirectories(target);
                Files.write(target, file.getValue());
            }
        } catch (IOException e) {
            return ExecResult.broken(node, "downloading " + source + ": " + e);
        }
        return ExecResult.ok(node, "");
    }

    private Map<String, byte[]> under(String node, String folder) {
        // '0' is the character after the slash.
        return of(node).subMap(folder + "/", folder + "0");
    }

    private NavigableMap<String, byte[]> of(String node) {
        return byNode.computeIfAbsent(node, name -> new ConcurrentSkipListMap<>());
    }
}
