package dev.cvs.cli.internal.vet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import dev.cvs.CvsException;
import dev.cvs.cli.internal.view.ExitCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * The tasks of one {@code srun} on one node. The first to come vets the node, and the others wait and exit as it did.
 * They meet at a locked file, which holds the exit code and then the tasks that have taken it.
 */
record StepTasks(Path file, String task, int count) {
    private static final int MAX_BYTES = 1 << 16;

    /** Empty if this task is alone on its node. */
    static Optional<StepTasks> of(Map<String, String> env, String node) {
        int count = Splitter.on(',')
                .splitToList(env.getOrDefault("SLURM_GTIDS", ""))
                .size();
        String task = env.getOrDefault("SLURM_LOCALID", "0");
        if (env.containsKey("SLURM_GTIDS")
                ? count == 1
                : env.getOrDefault("SLURM_NTASKS", "").equals("1")) {
            return Optional.empty();
        }
        String step = Stream.of("SLURM_JOB_ID", "SLURM_RESTART_COUNT", "SLURM_STEP_ID", "SLURM_SRUN_COMM_PORT")
                .map(name -> env.getOrDefault(name, "0").replaceAll("\\W", ""))
                .collect(joining("-"));
        Path file = Path.of(System.getProperty("java.io.tmpdir"), "cvs-vet-" + node + "-" + step);
        return Optional.of(new StepTasks(file, task, count == 1 ? Integer.MAX_VALUE : count));
    }

    int once(IntSupplier vet) {
        Set<OpenOption> options = Set.of(
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                LinkOption.NOFOLLOW_LINKS);
        FileAttribute<?> secluded = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
        try (FileChannel channel = FileChannel.open(file, options, secluded)) {
            if (!Files.getOwner(file, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(Path.of("/proc/self")))) {
                throw new CvsException(file + " belongs to someone else, so its verdict cannot be trusted");
            }
            // Closing the channel gives the lock up, and so does the death of this task.
            FileLock unused = channel.lock();
            List<String> words = new ArrayList<>(read(channel));
            // A task that comes a second time is in a later call.
            if (words.isEmpty() || words.subList(1, words.size()).contains(task)) {
                channel.truncate(0);
                words = new ArrayList<>(List.of(String.valueOf(vet.getAsInt())));
            }
            words.add(task);
            channel.truncate(0).write(UTF_8.encode(String.join(" ", words)), 0);
            if (words.size() > count) {
                Files.deleteIfExists(file);
            }
            return requireNonNullElse(Ints.tryParse(words.get(0)), ExitCode.ERROR);
        } catch (IOException e) {
            if (Thread.currentThread().isInterrupted()) {
                return ExitCode.INTERRUPTED;
            }
            throw new CvsException("the tasks of this node cannot share " + file + ": " + e, e);
        }
    }

    private static List<String> read(FileChannel channel) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(MAX_BYTES);
        channel.read(bytes, 0);
        return Splitter.on(' ').omitEmptyStrings().splitToList(UTF_8.decode(bytes.flip()));
    }
}
