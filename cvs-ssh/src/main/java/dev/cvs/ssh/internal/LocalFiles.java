package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.cvs.ConfigException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** OpenSSH's files on the runner, any of which may be absent. */
final class LocalFiles {
    private LocalFiles() {}

    /** A file that is missing has no lines. One that cannot be read is an error, since it may revoke a key. */
    static List<String> linesOf(Path file) {
        if (!Files.isRegularFile(file)) {
            return List.of();
        }
        try {
            return new String(Files.readAllBytes(file), UTF_8)
                    .replace("\uFEFF", "")
                    .lines()
                    .toList();
        } catch (IOException e) {
            throw new ConfigException(file + " cannot be read (" + e.getClass().getSimpleName() + ")");
        }
    }

    /** Whether it is the user's own, and others have any access to it. */
    static boolean isExposed(Path file) {
        try {
            PosixFileAttributes attributes = Files.readAttributes(file, PosixFileAttributes.class);
            return attributes.owner().getName().equals(System.getProperty("user.name"))
                    && !PosixFilePermissions.toString(attributes.permissions()).endsWith("------");
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
    }

    /** The files that an absolute path with wildcards names, in order. */
    static List<Path> glob(Path pattern) {
        Path parent = pattern.getParent();
        if (parent == null || !CharMatcher.anyOf("*?[").matchesAnyOf(pattern.toString())) {
            return List.of(pattern);
        }
        List<Path> found = new ArrayList<>();
        for (Path folder : glob(parent)) {
            try (DirectoryStream<Path> entries =
                    Files.newDirectoryStream(folder, String.valueOf(pattern.getFileName()))) {
                entries.forEach(found::add);
            } catch (IOException ignored) {
                // As in the shell, a folder that cannot be listed matches nothing.
            }
        }
        return found.stream()
                .filter(path -> !String.valueOf(path.getFileName()).startsWith("."))
                .sorted()
                .toList();
    }
}
