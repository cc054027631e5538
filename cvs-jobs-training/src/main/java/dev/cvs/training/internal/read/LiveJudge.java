package dev.cvs.training.internal.read;

import com.google.common.collect.Maps;
import dev.cvs.internal.shared.HostList;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.failure.BlameRule;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Judges a live run from its logs and from how its processes ended.
 *
 * @param everyNodeLogs whether a node without step lines has not trained
 */
public record LiveJudge(
        RunLogs logs, ProcessEndings endings, StepProgress progress, boolean everyNodeLogs, SetUpMistakes mistakes) {
    /** How much later than one node's exit another's last step may be seen. */
    private static final Duration LOG_LAG = Duration.ofSeconds(5);

    /**
     * The measurements, with what stands against the run.
     *
     * @param signs the cause that each failed node's own log gives
     * @param missedDeadline the limit that ended the run, in words
     * @param laggards the ranks that the others were waiting for
     */
    public Outcome judge(Map<String, FailureEvidence> signs, Optional<String> missedDeadline, List<Finding> laggards) {
        List<Finding> faults = new ArrayList<>(logs.alarms());
        faults.addAll(endings.errors());
        boolean explained = !faults.isEmpty();
        missedDeadline.map(this::timeout).ifPresent(faults::add);
        boolean alone = logs.names().size() == 1;
        BlameRule.of(
                        Maps.filterValues(
                                        signs,
                                        sign -> !explained || sign.cause().isOwn())
                                .values(),
                        alone)
                .map(blame -> mistakes.explaining(
                                blame.first(), !alone && blame.rivals().size() == 1)
                        .map(List::of)
                        .orElseGet(blame::findings))
                .ifPresent(faults::addAll);
        faults.addAll(0, laggards);
        return logs.outcome(faults.isEmpty() ? unfinished() : faults);
    }

    private Finding timeout(String missed) {
        return Finding.fail(Finding.TIMEOUT, missed + "; " + whereItStopped() + lastWords())
                .shownBy(suspect()
                        .flatMap(FailureEvidence::line)
                        .or(logs.lead()::latestLine)
                        .orElse(null));
    }

    /** Launch scripts hide their ranks' exit codes, so a clean exit proves nothing without the final step. */
    private List<Finding> unfinished() {
        if (!endings.unsuccessful().isEmpty()) {
            return List.of(Finding.error("unfinished", "the run was ended before it finished; " + whereItStopped()));
        }
        return logs.shortfall(logs.lead(), false)
                .map(this::earlyExit)
                .or(this::lateCrash)
                .map(List::of)
                .orElseGet(() -> Stream.concat(laggards(), bystanders()).toList());
    }

    private Finding earlyExit(Finding shortfall) {
        Optional<FailureEvidence> crash = suspect();
        String message = "every process exited with 0, but " + shortfall.message() + lastWords();
        Finding finding = !progress.hasStepped()
                ? Finding.error(shortfall.code(), message + mistakes.advice(message))
                : Finding.fail(RunLogs.INCOMPLETE, message);
        return finding.shownBy(
                crash.flatMap(FailureEvidence::line).or(shortfall::evidence).orElse(null));
    }

    /** A node without step lines has only the runner's clock to tell whether its exception came after the last. */
    private Optional<Finding> lateCrash() {
        for (LogReader log : logs.all()) {
            Optional<FailureEvidence> late = log.signs
                    .suspect()
                    .filter(sign -> log.history.count() > 0 || sign.seen().isAfter(progress.lastStepAt()));
            if (late.isPresent()) {
                return late.map(FailureEvidence::finding);
            }
        }
        return Optional.empty();
    }

    private Stream<Finding> laggards() {
        return logs.names().stream()
                .filter(node -> everyNodeLogs || hasSteps(node))
                .flatMap(node -> logs.shortfall(logs.of(node), false).map(finding -> finding.on(node)).stream());
    }

    /** A node that logs no step is vouched for by the stated number of GPUs, or else only by having stayed to the end. */
    private Stream<Finding> bystanders() {
        if (everyNodeLogs || logs.facts.stated(RunFact.GPUS).isPresent()) {
            return Stream.empty();
        }
        Finding left = Finding.error("not-measured", "it exited before the training did, so it took no part");
        Finding stayed = Finding.warning(
                "not-measured", "no log states the number of GPUs, so only its exit status shows that it took part");
        Instant nearTheEnd = progress.lastStepAt().minus(LOG_LAG);
        return logs.names().stream()
                .filter(node -> !hasSteps(node))
                .map(node -> (endings.endedBefore(node, nearTheEnd) ? left : stayed).on(node));
    }

    private boolean hasSteps(String node) {
        return logs.of(node).history.count() > 0;
    }

    /** The latest exception that no step followed. It may have been caught, so it blames nobody. */
    private Optional<FailureEvidence> suspect() {
        return logs.all().stream()
                .flatMap(log -> log.signs.suspect().stream())
                .max(Comparator.comparing(FailureEvidence::seen));
    }

    private String lastWords() {
        return suspect()
                .map(sign -> "; the last exception was " + sign.detail())
                .orElse("");
    }

    private String whereItStopped() {
        String running = HostList.fold(endings.unsuccessful());
        return progress.whereItStopped() + (running.isEmpty() ? "" : "; still running: " + running);
    }
}
