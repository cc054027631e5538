package dev.cvs.training.internal.read;

import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.config.TrainingRules;
import dev.cvs.training.internal.crash.Cause;
import dev.cvs.training.internal.crash.FailureEvidence;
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
        return TrainingMetrics.ALL;
    }

    @Override
    public Judge newJudge(Settings settings) {
        ExpectedRun expected = new ExpectedRun(
                settings.steps(), settings.gpus(), settings.globalBatchSize(), settings.sequenceLength(), Map.of());
        RunLogs run = new RunLogs(List.of(""), format, settings, expected);
        LogReader log = run.lead();
        return new Judge() {
            @Override
            public void accept(LogLine line) {
                log.accept(line, LogReader.SAVED);
            }

            @Override
            public Outcome finish() {
                List<Finding> faults = faults(run, log);
                run.transport().judgeSaved().ifPresent(faults::add);
                return run.outcome(faults);
            }
        };
    }

    private static List<Finding> faults(RunLogs run, LogReader log) {
        List<Finding> faults = new ArrayList<>(run.alarms());
        Optional<FailureEvidence> crash = log.signs.cause().or(log.signs::suspect);
        if (crash.isPresent()) {
            faults.add(blamed(crash.get()));
            return faults;
        }
        run.shortfall(log, true).ifPresent(faults::add);
        if (faults.isEmpty() && log.endsMidLine()) {
            faults.add(Finding.error(RunLogs.INCOMPLETE, "the log stops in the middle of its last step line")
                    .shownBy(log.latestLine().orElse(null)));
        }
        if (faults.isEmpty() && !run.facts.done() && log.latest().orElseThrow().kind == StepLine.Kind.FROM_ONE) {
            faults.add(Finding.warning("no-end", "the log has the final step, but does not show how the run ended"));
        }
        return faults;
    }

    private static Finding blamed(FailureEvidence sign) {
        // A merged log does not show who was signalled first, and only torchrun says whose exit came first.
        boolean pointed = sign.cause().canBlame()
                && sign.cause() != Cause.TERMINATED
                && (sign.cause() != Cause.EXIT || sign.origin().rank().isPresent());
        return sign.origin()
                .host()
                .filter(host -> pointed)
                .map(sign.finding()::on)
                .orElse(sign.finding());
    }
}
