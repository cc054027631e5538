package dev.cvs.cli.internal.vet;

import com.google.common.base.Strings;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cvs.cli.internal.options.ThisMachine;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.Verdict;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A folder of the run folders of a gate that runs again and again. It keeps the newest, and those that found a fault longest. */
record EvidenceStore(Path root) {

    private static final long MAX_BYTES = 64L << 20;
    private static final int MAX_PASSES = 10;

    /** A drain's reason may point at these, however large they are. */
    private static final int MIN_FAILURES = 3;

    private static final int ROOM_TO_BEGIN = 256 << 10;
    private static final Duration LONGEST_RUN = Duration.ofDays(1);
    private static final String PASSED = ".passed";
    private static final String FAILED = ".failed";
    private static final String OVER = ".over";
    private static final Pattern OWN = Pattern.compile("\\d{8}-\\d{6}-\\d{3}-\\d+");
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** That of this machine among the user's state. */
    static EvidenceStore usual(Map<String, String> env) {
        Path state = Optional.ofNullable(Strings.emptyToNull(env.get("XDG_STATE_HOME")))
                .map(Path::of)
                .orElse(Path.of(env.getOrDefault("HOME", System.getProperty("user.home")), ".local/state"));
        return new EvidenceStore(state.resolve("cvs").resolve(ThisMachine.name() + ".runs"));
    }

    /** A full disk may still take a folder, and the runner would then refuse to begin. */
    Path newRun() throws IOException {
        Path run = TextFiles.createPrivateFolders(root.resolve(
                STAMP.format(Instant.now()) + "-" + ProcessHandle.current().pid()));
        try {
            Files.delete(Files.write(run.resolve(".room"), new byte[ROOM_TO_BEGIN]));
            return run;
        } catch (IOException e) {
            MoreFiles.deleteRecursively(run, RecursiveDeleteOption.ALLOW_INSECURE);
            throw e;
        }
    }

    /** Points the link at the run, unless something else has its name. */
    static void link(Path link, Path run) throws IOException {
        if (Files.isSymbolicLink(link) || Files.notExists(link)) {
            Path fresh = Files.createSymbolicLink(
                    run.resolve(".link"), link.resolveSibling("").relativize(run));
            Files.move(fresh, link, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Marks the run as over, and removes the older ones that are too many. It removes nothing that it did not make. */
    void finish(Path run, Verdict verdict) throws IOException {
        boolean passed = verdict == Verdict.PASS;
        Files.createFile(run.resolve(passed ? PASSED : verdict == Verdict.FAIL ? FAILED : OVER));
        List<Path> older;
        try (Stream<Path> all = Files.list(root)) {
            older = all.filter(folder -> !folder.equals(run)
                            && OWN.matcher(String.valueOf(folder.getFileName())).matches())
                    .filter(EvidenceStore::isOver)
                    .sorted(Comparator.comparing(EvidenceStore::hasPassed)
                            .thenComparing(folder -> !hasFailed(folder))
                            .thenComparing(Comparator.reverseOrder()))
                    .toList();
        }
        long bytes = size(run);
        int passes = passed ? 1 : 0;
        int failures = 0;
        for (Path folder : older) {
            long size = size(folder);
            boolean fits = bytes + size <= MAX_BYTES;
            if (hasPassed(folder) ? fits && ++passes <= MAX_PASSES : ++failures <= MIN_FAILURES || fits) {
                bytes += size;
            } else {
                MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        }
    }

    private static boolean hasPassed(Path run) {
        return Files.exists(run.resolve(PASSED));
    }

    private static boolean hasFailed(Path run) {
        return Files.exists(run.resolve(FAILED));
    }

    /** Another call may still be at work in a folder that has no mark. */
    private static boolean isOver(Path run) {
        return hasPassed(run)
                || hasFailed(run)
                || Files.exists(run.resolve(OVER))
                || run.toFile().lastModified()
                        < Instant.now().minus(LONGEST_RUN).toEpochMilli();
    }

    private static long size(Path run) {
        return Streams.stream(com.google.common.io.Files.fileTraverser().breadthFirst(run.toFile()))
                .mapToLong(File::length)
                .sum();
    }
}
