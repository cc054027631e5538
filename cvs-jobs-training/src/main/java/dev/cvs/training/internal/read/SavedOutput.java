package dev.cvs.training.internal.read;

import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.internal.shared.GroupJudge;
import dev.cvs.internal.shared.LogSources;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.failure.BlameRule;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.config.TrainingRules;
import dev.cvs.training.internal.plan.ExpectedRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** Judges a saved log. It has no exit code to go by, so an exception that nothing follows counts as a crash. */
public record SavedOutput(LineFormat format) implements LogFormat<SavedOutput.Settings> {
    /** What {@code --set} may say. */
    @Value.Immutable
    interface Settings extends TrainingCriteria {
        @Help("The number of steps that were planned, if the log does not say.")
        OptionalInt steps();

        @Help("The number of GPUs on all nodes together.")
        OptionalInt gpus();

        @Help("Sequences in each step, on all GPUs together.")
        OptionalInt globalBatchSize();

        @Help("Tokens in each sequence.")
        OptionalInt sequenceLength();

        @Value.Check
        default void check() {
            TrainingRules.checkCriteria(this);
            ConfigChecks.positive("steps", steps());
            ConfigChecks.positive("gpus", gpus());
            ConfigChecks.positive("global_batch_size", globalBatchSize());
            ConfigChecks.positive("sequence_length", sequenceLength());
        }

        final class Builder extends ImmutableSettings.Builder {}
    }

    @Override
    public Class<Settings> settingsClass() {
        return Settings.class;
    }

    @Override
    public List<Metric> metrics(Settings settings) {
        return TrainingMetrics.withRanks(TrainingMetrics.ALL);
    }

    @Override
    public Judge newJudge(Settings settings) {
        ExpectedRun expected = new ExpectedRun(
                settings.steps(), settings.gpus(), settings.globalBatchSize(), settings.sequenceLength(), Map.of());
        RunLogs run = new RunLogs(List.of(), format, settings, expected);
        FailureSigns signs = new FailureSigns();
        run.open("", signs);
        return new GroupJudge() {
            @Override
            public void accept(String source, LogLine line) {
                run.open(source, signs).accept(source, line, FailureSigns.UNTIMED);
            }

            @Override
            public Outcome finish() {
                List<Finding> faults = new ArrayList<>(run.alarms());
                signs.cause()
                        .or(signs::suspect)
                        .ifPresentOrElse(
                                crash -> faults.addAll(BlameRule.inSharedLog(signs, crash)),
                                () -> judgeEnd(run, faults));
                run.transport().judgeSaved().ifPresent(faults::add);
                return run.outcome(faults);
            }
        };
    }

    /** Each source that logs steps must get to the last. */
    private static void judgeEnd(RunLogs run, List<Finding> faults) {
        LogReader lead = run.lead();
        for (String source : run.names()) {
            LogReader log = run.of(source);
            if (log == lead || (log.history.count() > 0 && !source.isEmpty())) {
                run.shortfall(log, true)
                        .or(() -> cutShort(log))
                        .map(fault -> log == lead ? fault : LogSources.from(source, fault))
                        .ifPresent(faults::add);
            }
        }
        long lastStep = run.all().stream()
                .flatMap(log -> log.latestLine().stream())
                .mapToLong(LogLine::line)
                .max()
                .orElse(0);
        run.facts
                .underWaySince()
                .filter(start -> faults.isEmpty() && start.line() > lastStep)
                .ifPresent(start -> faults.add(RunLogs.NOTHING_AFTER_RESTART.shownBy(start)));
        if (faults.isEmpty() && !run.facts.done() && lead.latest().orElseThrow().kind == StepLine.Kind.FROM_ONE) {
            faults.add(Finding.warning("no-end", "the log has the final step, but does not show how the run ended"));
        }
    }

    private static Optional<Finding> cutShort(LogReader log) {
        return log.latestLine()
                .filter(line -> log.endsMidLine())
                .map(Finding.error(RunLogs.INCOMPLETE, "the log stops in the middle of its last step line")::shownBy);
    }
}
