package dev.cvs.ops;

import static dev.cvs.jobs.internal.KeywordMatcher.Rule.rule;

import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.GroupJudge;
import dev.cvs.internal.shared.LogFileReader;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.KeywordMatcher;
import dev.cvs.jobs.internal.failure.FailureSignatures;
import dev.cvs.jobs.internal.failure.FlightDump;
import dev.cvs.jobs.internal.failure.FlightRecords;
import dev.cvs.jobs.internal.failure.UnreachablePeers;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.suite.LogVerifier;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a job left, read once and reduced to its signs of failure. */
final class JobOutput {
    private static final int MAX_FILES = 100_000;
    private static final int HEAD_BYTES = 4096;

    /** A line of progress, by the job type that knows when such a job has ended well. */
    private enum Progress {
        MEGATRON,
        TORCHTITAN,
        MAXTEXT,
        RCCL
    }

    private static final KeywordMatcher<Enum<?>> MATCHER = new KeywordMatcher<>(Iterables.concat(
            FailureSignatures.RULES,
            RankLocator.RULES,
            List.of(
                    rule(Progress.MEGATRON, "consumed samples:"),
                    rule(Progress.TORCHTITAN, " loss: ", "step: +\\d+ .{0,20}loss: "),
                    rule(Progress.MAXTEXT, "completed step: "),
                    rule(Progress.RCCL, "Out of bounds values"))));

    final List<Voice> voices = new ArrayList<>();
    final RankLocator locator = new RankLocator();
    final UnreachablePeers peers = new UnreachablePeers();
    final FlightRecords flight = new FlightRecords();

    final KernelFaults kernel = new KernelFaults();

    /** What could not be read. */
    final List<Finding> trouble = new ArrayList<>();

    private final Map<Path, Progress> progress = new LinkedHashMap<>();
    private final Optional<SlurmRecord> slurm;
    private Instant lastWritten = Instant.EPOCH;

    private JobOutput(Optional<SlurmRecord> slurm) {
        this.slurm = slurm;
    }

    static JobOutput read(List<Path> paths, Optional<SlurmRecord> slurm) {
        JobOutput output = new JobOutput(slurm);
        Map<Path, Path> files = new TreeMap<>();
        for (Path path : Iterables.concat(paths, slurm.map(SlurmRecord::files).orElse(List.of()))) {
            if (!Files.exists(path) && !paths.contains(path)) {
                output.trouble.add(Finding.error(
                        "unreadable",
                        "the job's output " + path + " is not on this machine; if it went elsewhere, give its path"));
                continue;
            }
            try (Stream<Path> all = Files.walk(path.toRealPath())) {
                Path real = path.toRealPath();
                // The reports of a run of ours only repeat its logs.
                boolean ours = Files.exists(real.resolve(Suite.FILE_NAME));
                all.filter(file -> Files.isRegularFile(file)
                                && (!ours || file.toString().endsWith(".log")))
                        .limit(MAX_FILES + 1)
                        .forEach(file -> files.putIfAbsent(file, path.resolve(real.relativize(file))));
            } catch (IOException | UncheckedIOException e) {
                throw new ConfigException(path
                        + (Files.exists(path) ? ": cannot be read: " + e.getMessage() : ": no such file or folder")
                        + (path.toString().matches("\\d+") ? "; for a Slurm job, give --slurm-job " + path : ""));
            }
        }
        if (files.size() > MAX_FILES || (files.isEmpty() && slurm.isEmpty())) {
            throw new ConfigException(
                    files.isEmpty() ? "there is no file to read" : "there are more than " + MAX_FILES + " files");
        }
        files.values().forEach(output::read);
        output.locator.finish(
                output.voices, slurm.map(job -> job.status().nodes()).orElse(List.of()));
        return output;
    }

    private void read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] head = in.readNBytes(HEAD_BYTES);
            lastWritten =
                    Comparators.max(lastWritten, Files.getLastModifiedTime(file).toInstant());
            if (FlightDump.begins(head)) {
                flight.add(FlightDump.read(file, MoreFiles.asByteSource(file)));
            } else if (KernelFaults.isKernelLog(file)) {
                kernel.read(file);
            } else {
                readLog(file);
            }
        } catch (IOException e) {
            trouble.add(Finding.error("unreadable", file + " could not be read: " + TextFiles.reason(e)));
        } catch (ConfigException e) {
            trouble.add(Finding.error("unreadable", String.valueOf(e.getMessage())));
        }
    }

    private void readLog(Path file) {
        Map<String, Voice> byLabel = new LinkedHashMap<>();
        // A node that wrote nothing at all is the most silent.
        byLabel.put("", new Voice(file, "", peers));
        Outcome outcome = LogFileReader.read(file, new GroupJudge() {
            @Override
            public void accept(String label, LogLine line) {
                take(byLabel.computeIfAbsent(label, unused -> new Voice(file, label, peers)), line);
            }

            @Override
            public Outcome finish() {
                return Outcome.builder().build();
            }
        });
        trouble.addAll(outcome.findings());
        voices.addAll(byLabel.values());
    }

    private void take(Voice voice, LogLine line) {
        List<KeywordMatcher.Hit<Enum<?>>> hits = MATCHER.find(line.text());
        for (KeywordMatcher.Hit<Enum<?>> hit : hits) {
            if (hit.meaning() instanceof RankLocator.Clue clue) {
                locator.accept(voice, clue, hit.match());
            } else if (hit.meaning() instanceof Progress kind) {
                progress.putIfAbsent(voice.file, kind);
                voice.reader.wentOn();
            }
        }
        voice.accept(line, hits);
    }

    void readKernelLogs(Orchestrator cluster) {
        trouble.addAll(kernel.fetch(cluster, slurm, lastWritten));
    }

    /** What the job types make of the logs that show their progress. */
    List<JobResult> judgeProgress() {
        Plugins plugins = Plugins.load();
        List<JobResult> results = new ArrayList<>();
        progress.forEach((file, kind) ->
                results.addAll(LogVerifier.of(plugins.jobType(Ascii.toLowerCase(kind.name())), Map.of())
                        .verify(List.of(file))
                        .jobs()));
        return results;
    }
}
