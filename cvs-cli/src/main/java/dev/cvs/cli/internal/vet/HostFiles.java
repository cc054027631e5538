package dev.cvs.cli.internal.vet;

import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.cli.internal.options.OwnOutput;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.ops.Vetting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The files of vetted and cordoned hosts, one name a line, as {@code srun --nodelist} and {@code --exclude} take them. */
final class HostFiles {
    @Option(
            names = "--vetted",
            paramLabel = "FILE",
            description =
                    "Where to list the vetted hosts. Default: vetted-SLURM_JOB_ID.txt, or vetted-nodes.txt outside Slurm.")
    Optional<Path> vetted = Optional.empty();

    @Option(
            names = "--cordoned",
            paramLabel = "FILE",
            description =
                    "Where to list the others. Default: cordoned-SLURM_JOB_ID.txt, or cordoned-nodes.txt outside Slurm.")
    Optional<Path> cordoned = Optional.empty();

    /** One of the two files. */
    record Listing(Path file, boolean ofVetted) {
        void write(Vetting.Result result) {
            try {
                Files.write(
                        file,
                        ofVetted ? result.vetted() : result.cordoned(),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
            } catch (IOException e) {
                throw new CvsException(file + " could not be written: " + TextFiles.reason(e), e);
            }
        }
    }

    /** Removes the lists of an earlier call, so that a call which goes wrong leaves none to be mistaken for its own. */
    List<Listing> claim(VetScope scope) {
        if (scope.ownNodeOnly()) {
            if (vetted.isPresent() || cordoned.isPresent()) {
                throw new ConfigException(
                        "one node cannot list the others; for host files, call cvs vet once instead, without srun");
            }
            return List.of();
        }
        String suffix = "-" + scope.job().map(String::valueOf).orElse("nodes") + ".txt";
        Path good = vetted.orElse(Path.of("vetted" + suffix));
        Path bad = cordoned.orElse(Path.of("cordoned" + suffix));
        if (good.toAbsolutePath().normalize().equals(bad.toAbsolutePath().normalize()) && !isDevice(good)) {
            throw new ConfigException("--vetted and --cordoned name the same file");
        }
        clear(good, "--vetted");
        clear(bad, "--cordoned");
        return List.of(new Listing(bad, false), new Listing(good, true));
    }

    private static void clear(Path file, String option) {
        try {
            if (!isDevice(file)) {
                OwnOutput.HOST_LIST.requireReplaceable(file);
                Files.write(file, new byte[0]);
                Files.delete(file.toRealPath());
            }
        } catch (IOException e) {
            throw new ConfigException(file + " cannot be written; name another file with " + option);
        }
    }

    /** Such as /dev/null, a pipe, or /dev/stderr, which may lead to the job's own log. */
    private static boolean isDevice(Path file) {
        boolean special = file.startsWith("/dev") && !file.startsWith("/dev/shm");
        return Files.exists(file) && (special || !(Files.isRegularFile(file) || Files.isDirectory(file)));
    }
}
