package dev.cvs.training.internal.read;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.re2j.Pattern;
import dev.cvs.jobs.internal.KeywordMatcher;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.training.TrainingCriteria;
import dev.cvs.training.internal.read.StepLine.Field;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one node's output, or one saved file, in constant memory. */
final class LogReader {

    private static final int LOSS_DECIMALS = 3;

    final StepHistory history;
    final FailureSigns signs;

    private final LineFormat format;
    private final RunFacts facts;
    private final Map<String, Pattern> fatalPatterns;
    private final List<Pattern> harmlessPatterns;
    private final NotFiniteSteps notFinite = new NotFiniteSteps();
    private @Nullable Finding matched;
    private @Nullable StepLine latest;
    private @Nullable LogLine latestLine;
    private @Nullable LogLine restart;
    private boolean awaitingSteps;
    private boolean endsMidLine;
    private boolean torn;

    LogReader(LineFormat format, RunFacts facts, TrainingCriteria rules, FailureSigns signs) {
        this.signs = signs;
        this.format = format;
        this.facts = facts;
        history = new StepHistory(rules);
        fatalPatterns = ImmutableMap.copyOf(Maps.transformValues(rules.failOn(), Pattern::compile));
        harmlessPatterns = rules.ignore().stream().map(Pattern::compile).toList();
    }

    /** The source is the label that the line had in a saved file. */
    void accept(String source, LogLine line, Instant seen) {
        StepLine step = format.read(line.text());
        endsMidLine &= line.text().isBlank();
        if (step != null) {
            step(step, line);
        }
        if (step == null || !step.has(Field.LOSS) || !step.has(Field.GRAD_NORM)) {
            notFinite.addPiece(line, step == null && torn);
        }
        // Ranks write over each other, so a step line may carry another's last words.
        List<KeywordMatcher.Hit<Enum<?>>> hits = RunFact.MATCHER.find(line.text());
        for (KeywordMatcher.Hit<Enum<?>> hit : hits) {
            if (hit.meaning() instanceof RunFact fact) {
                fact(fact, hit.match(), line, seen);
            }
        }
        signs.accept(source, line, hits.isEmpty() || harmless(line) ? List.of() : hits, seen);
        facts.transport.accept(line);
        if (matched == null && !fatalPatterns.isEmpty()) {
            matchOwnPatterns(line);
        }
    }

    /** The first NaN or infinity, and the first line that {@code fail_on} matches. Neither tells which node is at fault. */
    List<Finding> alarms() {
        return Stream.concat(notFinite.finding().stream(), Stream.ofNullable(matched))
                .toList();
    }

    /**
     * The step of the last step line. That is less than the furthest if a second run, or a rank that lagged, stopped
     * early, and absent if a second run has logged no step.
     */
    Optional<StepLine> latest() {
        return awaitingSteps ? Optional.empty() : Optional.ofNullable(latest);
    }

    Optional<LogLine> latestLine() {
        return Optional.ofNullable(latestLine);
    }

    /** Whether the log's very last line is a step line that lacks fields of the one before. */
    boolean endsMidLine() {
        return endsMidLine;
    }

    /** Where training began again after steps had been logged. */
    Optional<LogLine> restart() {
        return Optional.ofNullable(restart);
    }

    private void step(StepLine step, LogLine line) {
        boolean training = step.kind != StepLine.Kind.EVALUATION && step.kind != StepLine.Kind.TORN;
        long gap = latest == null ? 0 : step.number - latest.number;
        if (training
                && step.get(Field.SKIPPED) > 0
                && !step.has(Field.LOSS)
                && step.get(Field.SKIPPED) < gap
                && gap == history.interval()) {
            step.noteFlaw("the loss of the steps that were not skipped is left out, as Megatron does with a NaN,");
        }
        torn = step.kind == StepLine.Kind.TORN || (latest != null && training && step.saysLessThan(latest));
        notFinite.add(step, line);
        if (training) {
            facts.complete(step);
            signs.wentOn();
            endsMidLine = latest != null
                    && (step.saysLessThan(latest) || endsMidNumber(line))
                    && step.get(Field.SKIPPED) == 0;
            latest = step;
            latestLine = line;
            awaitingSteps = false;
        }
        if (step.kind != StepLine.Kind.TORN) {
            history.add(step, line);
        }
    }

    /** MaxText may end a line with its loss, to three decimals. Cut short, 12.345 would read as 1. */
    private boolean endsMidNumber(LogLine line) {
        int before = latestLine == null ? -1 : decimalsAtEnd(latestLine.text());
        int now = before == LOSS_DECIMALS ? decimalsAtEnd(line.text()) : -1;
        return now >= 0 && now < before;
    }

    /** -1 unless the text ends in a number. */
    private static int decimalsAtEnd(String text) {
        String bare = text.stripTrailing();
        int start = bare.length();
        while (start > 0 && Character.isDigit(bare.charAt(start - 1))) {
            start--;
        }
        int digits = bare.length() - start;
        if (start > 0 && bare.charAt(start - 1) == '.') {
            return digits;
        }
        return digits > 0 ? 0 : -1;
    }

    private void fact(RunFact fact, MatchResult match, LogLine line, Instant seen) {
        facts.accept(fact, match, line, seen);
        if (fact == RunFact.STARTED && latest != null) {
            awaitingSteps = true;
            // Just after the first step it is only a rank whose output lags.
            restart = history.count() > 1 ? line : restart;
        } else if (fact == RunFact.DONE) {
            awaitingSteps = false;
            signs.wentOn();
        }
    }

    private void matchOwnPatterns(LogLine line) {
        fatalPatterns.forEach((name, pattern) -> {
            if (matched == null && pattern.matcher(line.text()).find() && !harmless(line)) {
                matched = Finding.fail("fail-pattern", "a line matches the fatal pattern '" + name + "'")
                        .shownBy(line);
            }
        });
    }

    private boolean harmless(LogLine line) {
        return harmlessPatterns.stream()
                .anyMatch(pattern -> pattern.matcher(line.text()).find());
    }
}
