package dev.cvs.internal.engine;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.internal.journal.Journal;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.JobResult;
import dev.cvs.suite.RunStatus;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The private part of a run folder: the runner's lock, the {@link RunState}, and each open instance's record and journal. */
final class StateFolder implements AutoCloseable {
    static final String NAME = ".state";

    private static final String STATE = "run.json";
    private static final String HOLDER = ".holder";
    private static final String LOCK = "lock";
    private static final String PROGRESS = "progress.json";
    private static final String KEPT = ".result";
    private static final String OPEN = ".open";
    private static final String JOURNAL = ".journal";
    private static final ObjectMapper JSON = JsonMapper.builder()
            .addModules(new Jdk8Module(), new JavaTimeModule())
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private final Optional<Path> folder;
    private final Optional<FileChannel> lock;
    private final Consumer<String> warnings;
    private RunState state = RunState.START;
    private volatile boolean stopping;

    private StateFolder(Optional<Path> folder, Optional<FileChannel> lock, Consumer<String> warnings) {
        this.folder = folder;
        this.lock = lock;
        this.warnings = warnings;
    }

    /** For a run with no folder, which cannot be resumed. */
    static StateFolder none() {
        return new StateFolder(Optional.empty(), Optional.empty(), warning -> {});
    }

    /** Takes the run folder for this runner. The system frees it when the process ends, however it ends. */
    static StateFolder hold(Path runFolder, Consumer<String> warnings) throws IOException {
        Path folder = runFolder.resolve(NAME);
        TextFiles.createPrivateFolders(folder);
        ConfigException taken = new ConfigException(runFolder
                + ": another runner is using this folder; to end its run, press Ctrl-C there or send it SIGTERM");
        // Closing any descriptor of a file drops the whole process's lock on it, so a holder in this JVM is found
        // otherwise.
        if (Files.exists(folder.resolve(thisProcess()))) {
            throw taken;
        }
        FileChannel channel = new RandomAccessFile(folder.resolve(LOCK).toFile(), "rw").getChannel();
        StateFolder held = new StateFolder(Optional.of(folder), Optional.of(channel), warnings);
        if (!held.tryLock(channel)) {
            channel.close();
            throw taken;
        }
        held.list(HOLDER).forEach(held::delete);
        held.write(thisProcess(), "");
        try {
            if (Files.exists(folder.resolve(STATE))) {
                held.state = JSON.readValue(folder.resolve(STATE).toFile(), RunState.class);
            }
        } catch (IOException e) {
            held.close();
            throw e;
        }
        return held;
    }

    RunState state() {
        return state;
    }

    void save(RunState changed) {
        state = changed;
        write(STATE, changed);
    }

    /** Keeps the result of a job, counted from 0, that the run's document does not have yet. Says whether it could. */
    boolean keep(int job, JobResult result) {
        return write(job + KEPT, result);
    }

    /** The results that are final: those of the run's document, and then those that were kept. */
    List<JobResult> finished(List<JobResult> saved) {
        List<JobResult> results = new ArrayList<>(saved.subList(0, Math.min(saved.size(), state.finished())));
        while (results.size() < state.finished()) {
            results.add(read(folder.orElseThrow().resolve(results.size() + KEPT), JobResult.class));
        }
        return results;
    }

    /** Removes what the run's last document makes needless. */
    void dropKept() {
        list(KEPT).forEach(this::delete);
        list(PROGRESS).forEach(this::delete);
    }

    void show(RunStatus.Job progress) {
        write(PROGRESS, progress);
    }

    /** What the runner of this run folder has last shown. It is gone once the run ends. */
    static Optional<RunStatus.Job> progress(Path runFolder) {
        try {
            return Optional.of(read(runFolder.resolve(NAME).resolve(PROGRESS), RunStatus.Job.class));
        } catch (ConfigException none) {
            return Optional.empty();
        }
    }

    /** Whether a runner has the run folder now, on this machine or on another that shares it. */
    static boolean isHeld(Path runFolder) {
        Path folder = runFolder.resolve(NAME);
        if (Files.exists(folder.resolve(thisProcess()))) {
            return true;
        }
        try (FileChannel channel = FileChannel.open(folder.resolve(LOCK))) {
            return channel.tryLock(0, Long.MAX_VALUE, true) == null;
        } catch (OverlappingFileLockException heldInThisJvm) {
            return true;
        } catch (NoSuchFileException neverHeld) {
            return false;
        } catch (IOException e) {
            throw new CvsException(runFolder + ": cannot tell whether its runner is alive: " + TextFiles.reason(e), e);
        }
    }

    private static <T> T read(Path file, Class<T> type) {
        try {
            return JSON.readValue(file.toFile(), type);
        } catch (IOException e) {
            throw new ConfigException(file + ": cannot be read: " + TextFiles.reason(e));
        }
    }

    void open(RunState.Open execution) {
        write(execution.id() + OPEN, execution);
    }

    void cleanedUp(String id) {
        folder.ifPresent(path -> delete(path.resolve(id + OPEN)));
    }

    List<RunState.Open> openInstances() {
        return list(OPEN).stream().map(file -> read(file, RunState.Open.class)).toList();
    }

    Optional<Journal> journal(String id) {
        Optional<Journal> journal = folder.map(path -> new Journal(path.resolve(id + JOURNAL), warnings));
        journal.filter(unused -> stopping).ifPresent(Journal::interruptAtEnd);
        return journal;
    }

    /** From now on, the job that had begun is only taken as far as its journals go. */
    void beginStopping() {
        stopping = true;
    }

    boolean stopping() {
        return stopping;
    }

    /** Journals hold what commands printed, so they are kept no longer than their job runs. */
    void dropJournals() {
        list(JOURNAL).forEach(this::delete);
    }

    @Override
    public void close() {
        list(HOLDER).forEach(this::delete);
        try {
            if (lock.isPresent()) {
                lock.get().close();
            }
        } catch (IOException e) {
            warnings.accept("the run folder's lock could not be released: " + TextFiles.reason(e));
        }
    }

    private static String thisProcess() {
        ProcessHandle self = ProcessHandle.current();
        return self.pid() + "-"
                + self.info().startInstant().orElse(Instant.EPOCH).toEpochMilli() + HOLDER;
    }

    private boolean tryLock(FileChannel channel) {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisJvm) {
            return false;
        } catch (IOException e) {
            warnings.accept(
                    "the run folder cannot be locked, so do not resume it while it runs: " + TextFiles.reason(e));
            return true;
        }
    }

    @CanIgnoreReturnValue
    private boolean write(String name, Object value) {
        try {
            if (folder.isPresent()) {
                TextFiles.writeAtomically(folder.get().resolve(name), out -> out.write(JSON.writeValueAsBytes(value)));
            }
            return true;
        } catch (IOException e) {
            warnings.accept("the run cannot be resumed reliably: " + NAME + ": " + TextFiles.reason(e));
            return false;
        }
    }

    private List<Path> list(String ending) {
        return folder.stream()
                .flatMap(path -> Stream.ofNullable(path.toFile().list())
                        .flatMap(Stream::of)
                        .filter(name -> name.endsWith(ending))
                        .sorted()
                        .map(path::resolve))
                .toList();
    }

    private void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            warnings.accept(file + " could not be removed: " + TextFiles.reason(e));
        }
    }
}
