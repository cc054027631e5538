package dev.cvs.suite;

import dev.cvs.ConfigException;
import dev.cvs.RunClock;
import dev.cvs.internal.SecretMask;
import dev.cvs.internal.config.KeyValueBinder;
import dev.cvs.internal.config.ThresholdFile;
import dev.cvs.internal.judge.ThresholdRules;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.internal.shared.GroupJudge;
import dev.cvs.internal.shared.LogSources;
import dev.cvs.internal.shared.SeparateJudges;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Judges saved output with no cluster, by the same rules as a live run. Each file is one job of the result. */
public final class LogVerifier {
    private final String type;
    private final List<Metric> metrics;
    private final Supplier<LogFormat.Judge> judges;
    private final List<Threshold> thresholds;
    private final SecretMask secrets = new SecretMask();

    private LogVerifier(
            String type, List<Metric> metrics, Supplier<LogFormat.Judge> judges, List<Threshold> thresholds) {
        this.type = type;
        this.metrics = metrics;
        this.judges = judges;
        this.thresholds = thresholds;
    }

    /**
     * A verifier for a job type's output.
     *
     * @param settings keys of the type's {@link LogFormat#settingsClass}, with values as they would be written in a suite
     * @throws ConfigException if the type cannot judge saved output, or a setting is wrong
     */
    public static LogVerifier of(TrainingJobFactory<?> factory, Map<String, String> settings) {
        return of(
                factory.type(),
                factory.logFormat()
                        .orElseThrow(() ->
                                new ConfigException("job type '" + factory.type() + "' cannot judge saved output")),
                settings);
    }

    private static <S> LogVerifier of(String type, LogFormat<S> format, Map<String, String> pairs) {
        S settings = KeyValueBinder.bind(format.settingsClass(), pairs);
        return new LogVerifier(type, format.metrics(settings), () -> format.newJudge(settings), List.of());
    }

    /**
     * The same verifier with these gates.
     *
     * @throws ConfigException if one could never match
     */
    public LogVerifier withThresholds(List<Threshold> gates) {
        List<String> problems = gates.stream()
                .flatMap(gate -> ThresholdRules.problems(gate, metrics, Set.of()).stream())
                .toList();
        if (!problems.isEmpty()) {
            throw new ConfigException(problems);
        }
        return new LogVerifier(type, metrics, judges, List.copyOf(gates));
    }

    /** The same verifier with the gates of a thresholds file. */
    public LogVerifier withThresholds(Path file) {
        return withThresholds(ThresholdFile.read(file, type, metrics));
    }

    /**
     * Judges the files, which may be gzipped or in UTF-16.
     *
     * @throws ConfigException if one cannot be opened
     */
    public RunResult verify(List<Path> files) {
        List<String> unreadable = files.stream()
                .filter(file -> !Files.isReadable(file) || Files.isDirectory(file))
                .map(file -> file + ": " + (Files.exists(file) ? "not a readable file" : "no such file"))
                .toList();
        if (!unreadable.isEmpty()) {
            throw new ConfigException(unreadable);
        }
        RunClock clock = RunClock.system();
        Instant started = clock.now();
        List<JobResult> jobs = new ArrayList<>();
        for (Path file : files) {
            try (InputStream in = Files.newInputStream(file)) {
                jobs.add(judge(file.toString(), in, clock));
            } catch (IOException e) {
                throw new ConfigException(file + ": " + TextFiles.reason(e));
            }
        }
        return Verdicts.run(type, List.of(), jobs, true)
                .started(started)
                .seconds(Verdicts.secondsSince(started, clock))
                .build();
    }

    /** A result quotes lines as evidence. */
    private LogLine withoutSecrets(LogLine line) {
        return new LogLine(line.file(), line.line(), secrets.hide(line.text()));
    }

    private static boolean isUndecoded(LogLine line) {
        return line.text().indexOf('\uFFFD') >= 0;
    }

    private static boolean mayBeDueToEncoding(Outcome outcome) {
        return outcome.findings().stream()
                .filter(finding -> finding.verdict() == Verdict.ERROR)
                .anyMatch(error -> outcome.measurements().isEmpty()
                        || error.evidence().filter(LogVerifier::isUndecoded).isPresent());
    }

    private JobResult judge(String name, InputStream in, RunClock clock) {
        Instant started = clock.now();
        LogSources judge = judges.get() instanceof GroupJudge group
                ? new LogSources(group, true)
                : new LogSources(SeparateJudges.eachAlone(judges), false);
        List<Finding> findings = new ArrayList<>();
        List<LogLine> undecoded = new ArrayList<>(1);
        try {
            TextFiles.forEachLine(name, in, line -> {
                if (undecoded.isEmpty() && isUndecoded(line)) {
                    undecoded.add(line);
                }
                judge.accept(withoutSecrets(line));
            });
        } catch (IOException e) {
            findings.add(Finding.error("unreadable", "the file could not be read to its end: " + TextFiles.reason(e)));
        }
        Outcome read = judge.finish();
        if (!undecoded.isEmpty() && mayBeDueToEncoding(read)) {
            findings.add(Finding.warning(
                            "encoding", "the file has bytes that are not UTF-8, which may be why it cannot be judged")
                    .shownBy(undecoded.get(0)));
        }
        // What kept the file from being read explains the rest, so it comes first.
        Outcome outcome = Outcome.builder().addAllFindings(findings).from(read).build();
        Set<String> nodes = new LinkedHashSet<>(outcome.checked());
        outcome.measurements().forEach(measurement -> measurement.node().ifPresent(nodes::add));
        outcome.findings().forEach(finding -> finding.node().ifPresent(nodes::add));
        return Verdicts.job(List.copyOf(nodes), outcome, metrics, thresholds)
                .name(name)
                .type(type)
                .addLogs(name)
                .started(started)
                .seconds(Verdicts.secondsSince(started, clock))
                .build();
    }
}
