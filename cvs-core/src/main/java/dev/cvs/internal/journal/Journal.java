package dev.cvs.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Utf8;
import dev.cvs.CancelledException;
import dev.cvs.RunClock;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.TextFiles;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One instance's questions and their answers, as a file with a line of JSON for each. It replays them first, then records. */
public final class Journal implements AutoCloseable {
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .build();
    private static final String GIVEN_UP = "given-up";

    private final Path file;
    private final Consumer<String> warnings;
    private final Thread owner = Thread.currentThread();
    private final boolean resumed;
    private @Nullable BufferedReader past;
    private @Nullable JsonNode next;
    private long nextEnd;
    private long replayedBytes;
    private @Nullable OutputStream out;
    private boolean recording = true;
    private boolean interruptAtEnd;
    private @Nullable String divergence;

    /** It belongs to the calling thread. Trouble with the file becomes a warning, and then the job cannot be picked up. */
    public Journal(Path file, Consumer<String> warnings) {
        this.file = file;
        this.warnings = warnings;
        resumed = Files.exists(file);
        try {
            past = resumed
                    ? new BufferedReader(new InputStreamReader(new FileInputStream(file.toFile()), UTF_8))
                    : null;
            advance();
        } catch (IOException e) {
            throw new ReplayException(file + " cannot be read: " + TextFiles.reason(e));
        }
    }

    /** Makes the end of the past an interrupt, so that the job gives what it had seen and starts nothing more. */
    public synchronized void interruptAtEnd() {
        interruptAtEnd = true;
    }

    /** The clock, with its past readings. The time in which there was no runner is left out. */
    public RunClock around(RunClock clock) {
        return new JournaledClock(clock, this);
    }

    /** A job's view, with its past answers. */
    public Orchestrator around(Orchestrator view, SavedLogs logs) {
        return new JournaledOrchestrator(view, this, logs);
    }

    /** Whether an earlier runner had begun this instance. */
    boolean resumed() {
        return resumed;
    }

    synchronized boolean replaying() {
        return next != null;
    }

    /** The past answer to the question, or else a new one, which is recorded. */
    <T> T answer(String question, Supplier<T> live, Function<T, Object> toJson, Function<JsonNode, T> fromJson) {
        return replay(question, answer -> Optional.of(fromJson.apply(answer))).orElseGet(() -> {
            T answer = live.get();
            record(question, toJson.apply(answer));
            return answer;
        });
    }

    /** The past answer, if one is left. One that the reader cannot use ends the past there. */
    synchronized <T> Optional<T> replay(String question, Function<JsonNode, Optional<T>> reader) {
        if (!owner.equals(Thread.currentThread())) {
            giveUp();
        }
        if (next != null && !next.path(0).asText().equals(question) && divergence == null) {
            divergence = next.path(0).asText().equals(GIVEN_UP)
                    ? "part of its work runs inside the runner"
                    : "it did not repeat the steps that it had taken";
        }
        // A job may catch this, so every later question gets it too.
        if (divergence != null) {
            throw new ReplayException(divergence);
        }
        Optional<T> answer = Optional.ofNullable(next).flatMap(entry -> reader.apply(entry.path(1)));
        try {
            if (answer.isPresent()) {
                advance();
            } else {
                endPast();
            }
        } catch (IOException e) {
            throw new ReplayException(file + " cannot be read: " + TextFiles.reason(e));
        }
        if (answer.isEmpty() && interruptAtEnd) {
            interruptAtEnd = false;
            throw CancelledException.after(new InterruptedException());
        }
        return answer;
    }

    /** Each line is written at once, so that a killed runner loses none. */
    synchronized void record(String question, Object answer) {
        if (!recording) {
            return;
        }
        try {
            if (out == null) {
                // A channel would be closed by an interrupt.
                try (RandomAccessFile whole = new RandomAccessFile(file.toFile(), "rw")) {
                    whole.setLength(replayedBytes);
                }
                out = new FileOutputStream(file.toFile(), true);
            }
            out.write((JSON.writeValueAsString(List.of(question, answer)) + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            recording = false;
            warnings.accept("the run cannot be resumed reliably: " + file + ": " + TextFiles.reason(e));
        }
    }

    /** For work whose answers do not pass through here, or not in one order. */
    synchronized void giveUp() {
        if (next != null) {
            divergence = "part of its work runs inside the runner";
            throw new ReplayException(divergence);
        }
        record(GIVEN_UP, "");
        recording = false;
    }

    @Override
    public synchronized void close() {
        recording = false;
        try {
            endPast();
            if (out != null) {
                out.close();
            }
        } catch (IOException e) {
            warnings.accept(file + ": " + TextFiles.reason(e));
        }
    }

    /** A line that was cut short ends the past. */
    private void advance() throws IOException {
        replayedBytes = nextEnd;
        String line = past == null ? null : past.readLine();
        nextEnd += line == null ? 0 : Utf8.encodedLength(line) + 1;
        try {
            next = line == null || nextEnd > file.toFile().length() ? null : JSON.readTree(line);
        } catch (JsonProcessingException cut) {
            next = null;
        }
    }

    private void endPast() throws IOException {
        next = null;
        if (past != null) {
            past.close();
            past = null;
        }
    }
}
