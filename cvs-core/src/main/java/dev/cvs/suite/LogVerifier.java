package dev.cvs.suite;

import dev.cvs.ConfigException;
import dev.cvs.RunClock;
import dev.cvs.internal.config.KeyValueBinder;
import dev.cvs.internal.config.ThresholdFile;
import dev.cvs.internal.judge.ThresholdRules;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.internal.shared.LogFileReader;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.JobResult;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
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
                .map(file -> file + ": "
                        + (Files.isDirectory(file)
                                ? "is a folder; name the files in it"
                                : Files.exists(file) ? "not a readable file" : "no such file"))
                .toList();
        if (!unreadable.isEmpty()) {
            throw new ConfigException(unreadable);
        }
        RunClock clock = RunClock.system();
        Instant started = clock.now();
        List<JobResult> jobs = files.stream().map(file -> judge(file, clock)).toList();
        return Verdicts.run(type, List.of(), jobs, true)
                .started(started)
                .seconds(Verdicts.secondsSince(started, clock))
                .build();
    }

    private JobResult judge(Path file, RunClock clock) {
        Instant started = clock.now();
        Outcome outcome = LogFileReader.read(file, judges);
        Set<String> nodes = new LinkedHashSet<>(outcome.checked());
        outcome.measurements().forEach(measurement -> measurement.node().ifPresent(nodes::add));
        outcome.findings().forEach(finding -> finding.node().ifPresent(nodes::add));
        return Verdicts.job(List.copyOf(nodes), outcome, metrics, thresholds)
                .name(file.toString())
                .type(type)
                .addLogs(file.toString())
                .started(started)
                .seconds(Verdicts.secondsSince(started, clock))
                .build();
    }
}
