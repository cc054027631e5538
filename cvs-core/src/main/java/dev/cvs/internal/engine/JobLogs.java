package dev.cvs.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import dev.cvs.ByteSize;
import dev.cvs.internal.journal.SavedLogs;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** One job's part of the run folder. */
final class JobLogs implements SavedLogs {
    /** A process that prints without end must not fill the runner's disk. Its job still reads every line. */
    private static final ByteSize MAX_LOG = new ByteSize(16L << 30);

    private static final String CUT = " was cut or removed";

    private final Optional<Path> runFolder;
    private final String name;
    private final Consumer<String> warnings;
    private final Map<String, Long> lengths = new LinkedHashMap<>();
    private final Set<String> logs = lengths.keySet();
    private Optional<String> trouble = Optional.empty();

    JobLogs(Optional<Path> runFolder, String name, Consumer<String> warnings) {
        this.runFolder = runFolder;
        this.name = name;
        this.warnings = warnings;
    }

    /** A part of it, for one group of a search. */
    JobLogs within(String folder) {
        return new JobLogs(runFolder, name + "/" + folder, warnings);
    }

    /**
     * Saves a piece of a log. The same piece may come again, when a process is attached to. The file is opened anew each
     * time, since a thousand nodes' logs would use up the file descriptors.
     */
    synchronized void write(String log, long offset, byte[] bytes) {
        if ((lengths.putIfAbsent(log, 0L) != null && bytes.length == 0) || runFolder.isEmpty()) {
            return;
        }
        if (offset >= MAX_LOG.bytes()) {
            warnings.accept("only the first " + MAX_LOG + " of " + name + "/" + log + " are kept");
            return;
        }
        try (RandomAccessFile file = new RandomAccessFile(
                TextFiles.createPrivateFolders(runFolder.get().resolve(name))
                        .resolve(log)
                        .toFile(),
                "rw")) {
            if (file.length() < lengths.getOrDefault(log, 0L)) {
                trouble = Optional.of(log + CUT);
            }
            file.seek(offset);
            file.write(bytes);
            lengths.merge(log, offset + bytes.length, Math::max);
        } catch (IOException e) {
            trouble = Optional.of(TextFiles.reason(e));
        }
    }

    @Override
    public Optional<byte[]> read(String log, long offset, int length) {
        byte[] bytes = new byte[length];
        if (length > 0) {
            try (RandomAccessFile file = new RandomAccessFile(
                    runFolder.orElseThrow().resolve(name).resolve(log).toFile(), "r")) {
                file.seek(offset);
                file.readFully(bytes);
            } catch (IOException notSaved) {
                return Optional.empty();
            }
        }
        return Optional.of(bytes);
    }

    /** The logs, relative to the run folder. */
    synchronized List<String> files() {
        return runFolder.isEmpty()
                ? List.of()
                : logs.stream().map(log -> name + "/" + log).toList();
    }

    /** Saves the outcome's files, and gives it back without them and with its evidence pointing into the run folder. */
    synchronized Outcome keep(Outcome outcome) {
        outcome.files().forEach((file, text) -> write(file, 0, text.getBytes(UTF_8)));
        Outcome.Builder kept = Outcome.builder()
                .from(outcome)
                .files(Map.of())
                .measurements(Lists.transform(
                        outcome.measurements(),
                        measurement -> measurement
                                .evidence()
                                .map(this::located)
                                .map(measurement::shownBy)
                                .orElse(measurement)))
                .findings(Lists.transform(
                        outcome.findings(),
                        finding -> finding.evidence()
                                .map(this::located)
                                .map(finding::shownBy)
                                .orElse(finding)));
        trouble.or(this::shortLog)
                .ifPresent(why -> kept.addFindings(Finding.error(
                        "log-lost", "the runner's copy of the logs in " + name + " is not whole: " + why)));
        return kept.build();
    }

    private Optional<String> shortLog() {
        return runFolder.flatMap(folder -> lengths.entrySet().stream()
                .filter(log ->
                        folder.resolve(name).resolve(log.getKey()).toFile().length() < log.getValue())
                .map(log -> log.getKey() + CUT)
                .findFirst());
    }

    private LogLine located(LogLine line) {
        return logs.contains(line.file()) ? new LogLine(name + "/" + line.file(), line.line(), line.text()) : line;
    }
}
