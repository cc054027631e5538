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
import dev.cvs.internal.shared.TextFiles;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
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
    private static final int MAX_ROUND_ENTRIES = 10_000;

    private final Path file;
    private final Consumer<String> warnings;
    private final Thread owner = Thread.currentThread();
    private final boolean resumed;
    private @Nullable BufferedReader past;
    private @Nullable JsonNode next;
    private long nextEnd;
    private long replayedBytes;
    private @Nullable RandomAccessFile out;
    private long written;
    private Iterator<JsonNode> unfolding = Collections.emptyIterator();

    /** The entries since the last pause, for as long as they are all quiet. */
    private @Nullable List<JsonNode> round;

    private @Nullable QuietRounds quiet;
    private long quietStart;
    private long roundStart;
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
        JsonNode entry = JSON.valueToTree(List.of(question, answer));
        if (round != null && round.size() < MAX_ROUND_ENTRIES && QuietRounds.isQuiet(entry)) {
            round.add(entry);
        } else {
            round = null;
        }
        append(entry, OptionalLong.empty());
    }

    /** Ends a round of polling. If it was as quiet as those before, one line takes the place of them all. */
    synchronized void pause() {
        List<JsonNode> over = round;
        Optional<QuietRounds> longer = over == null || quiet == null ? Optional.empty() : quiet.followedBy(over);
        if (longer.isPresent() && recording) {
            quiet = longer.get();
            append(JSON.valueToTree(List.of(QuietRounds.QUESTION, quiet.write())), OptionalLong.of(quietStart));
        } else {
            quiet = over == null || over.isEmpty() ? null : new QuietRounds(over, over, 1);
            quietStart = roundStart;
        }
        round = out == null ? null : new ArrayList<>();
        roundStart = written;
    }

    /** A channel would be closed by an interrupt. */
    private void append(JsonNode entry, OptionalLong inPlaceOf) {
        try {
            OptionalLong end = out == null ? OptionalLong.of(replayedBytes) : inPlaceOf;
            out = out == null ? new RandomAccessFile(file.toFile(), "rw") : out;
            if (end.isPresent()) {
                written = end.getAsLong();
                out.setLength(written);
                out.seek(written);
            }
            byte[] line = (JSON.writeValueAsString(entry) + "\n").getBytes(UTF_8);
            out.write(line);
            written += line.length;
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
        if (unfolding.hasNext()) {
            next = unfolding.next();
            return;
        }
        replayedBytes = nextEnd;
        String line = past == null ? null : past.readLine();
        nextEnd += line == null ? 0 : Utf8.encodedLength(line) + 1;
        try {
            next = line == null || nextEnd > file.toFile().length() ? null : JSON.readTree(line);
        } catch (JsonProcessingException cut) {
            next = null;
        }
        if (next != null && next.path(0).asText().equals(QuietRounds.QUESTION)) {
            unfolding = QuietRounds.read(next.path(1)).entries();
            next = unfolding.next();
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
