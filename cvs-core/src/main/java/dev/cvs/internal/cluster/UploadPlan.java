package dev.cvs.internal.cluster;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.cvs.ConfigException;
import dev.cvs.Shell;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What an upload consists of. Files are sent into a staging folder under their index, then moved into place.
 *
 * @param name the source's own name
 * @param folders relative to the source, each with a leading slash; the source itself, if it is a folder, is {@code /}
 */
record UploadPlan(String name, List<String> folders, List<Item> items) {
    /** A file. Its path is relative to the source with a leading slash, or empty if it is the source. */
    record Item(Path local, String path, int mode) {}

    static UploadPlan of(Path source) {
        List<String> folders = new ArrayList<>();
        List<Item> items = new ArrayList<>();
        try (Stream<Path> walk = Files.walk(source, FileVisitOption.FOLLOW_LINKS)) {
            for (Path path : walk.toList()) {
                String relative = source.relativize(path).toString();
                if (Files.isDirectory(path)) {
                    folders.add("/" + relative);
                } else if (Files.isRegularFile(path) && Files.isReadable(path)) {
                    items.add(new Item(path, relative.isEmpty() ? "" : "/" + relative, mode(path)));
                } else {
                    throw new ConfigException(path + ": not a readable file");
                }
            }
        } catch (IOException e) {
            throw new ConfigException(source + ": " + TextFiles.reason(e));
        } catch (UncheckedIOException e) {
            throw new ConfigException(source + ": " + e.getMessage());
        }
        return new UploadPlan(String.valueOf(source.toAbsolutePath().normalize().getFileName()), folders, items);
    }

    boolean isFolder() {
        return !folders.isEmpty();
    }

    /** The local file for each path in the staging folder. */
    Map<String, Path> files(String staging) {
        Map<String, Path> files = new LinkedHashMap<>();
        items.forEach(item -> files.put(staging + "/" + files.size(), item.local()));
        return files;
    }

    /** A script that moves the staged files to the target and removes the staging folder, come what may. */
    String commit(String staging, String target) {
        StringBuilder script = new StringBuilder(
                "trap " + Shell.quote(discard(staging)) + " EXIT; set -e; cd " + Shell.quote(staging) + "\n");
        for (List<String> some : Lists.partition(folders, 100)) {
            script.append("mkdir -p ")
                    .append(Shell.join(Lists.transform(some, folder -> target + folder)))
                    .append('\n');
        }
        Map<Integer, List<Integer>> byMode = IntStream.range(0, items.size())
                .boxed()
                .collect(groupingBy(index -> items.get(index).mode()));
        byMode.forEach((mode, indexes) -> Lists.partition(indexes, 10_000)
                .forEach(some -> script.append("chmod ")
                        .append(Integer.toOctalString(mode))
                        .append(some.stream().map(index -> " " + index).collect(joining()))
                        .append('\n')));
        for (int index = 0; index < items.size(); index++) {
            script.append("mv -fT ")
                    .append(index)
                    .append(' ')
                    .append(Shell.quote(target + items.get(index).path()))
                    .append('\n');
        }
        return script.toString();
    }

    static String discard(String staging) {
        return "rm -rf " + Shell.quote(staging);
    }

    private static int mode(Path file) throws IOException {
        if (!file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return 0644;
        }
        String letters = PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
        return Integer.parseInt(letters.replaceAll("[rwx]", "1").replace('-', '0'), 2);
    }
}
