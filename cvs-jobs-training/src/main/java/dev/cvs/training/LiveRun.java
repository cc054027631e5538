package dev.cvs.training;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import dev.cvs.Durations;
import dev.cvs.HostList;
import dev.cvs.Numbers;
import dev.cvs.RunClock;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import dev.cvs.training.Step.Field;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a framework on all nodes: it follows their logs, ends the run once it is lost, and judges it. */
final class LiveRun {
    /** How much later than one node's exit another's last step may be seen. */
    private static final Duration LOG_LAG = Duration.ofSeconds(5);
    /** After a node's own failure: time for its launcher to name the rank, and for other nodes to fail the same way. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    /** After a mere echo: time for the node that caused it to show itself. */
    private static final Duration LONG_GRACE = Duration.ofSeconds(10);

    final RunLogs logs;

    private final Recipe recipe;
    private final List<String> nodes;
    private final ProcessGroup processes;
    private final RunClock clock;
    private final Map<String, ProcessStatus> endings = new LinkedHashMap<>();
    private final Map<String, Instant> endedAt = new HashMap<>();
    private Instant lastStepAt;
    private long lastStep = -1;
    private @Nullable Instant lostAt;
    private @Nullable String missedDeadline;
    private boolean stopped;
    private boolean expired;
    private String status = "starting";

    LiveRun(Recipe recipe, RunLogs logs, List<String> nodes, ProcessGroup processes, RunClock clock) {
        this.recipe = recipe;
        this.logs = logs;
        this.nodes = nodes;
        this.processes = processes;
        this.clock = clock;
        lastStepAt = clock.now();
    }

    /** Takes in new output, and says whether every process has ended. */
    boolean poll() {
        List<ProcessStatus> statuses = processes.poll();
        Instant now = clock.now();
        statuses.stream()
                .filter(each -> each.state() == State.TIMED_OUT)
                .findAny()
                .ifPresent(late -> {
                    // The engine has ended the processes, so what they say now is about that.
                    if (!stopped) {
                        expired = true;
                        missedDeadline = late.problem().orElse("the job passed its deadline");
                    }
                    disregardDeaths();
                });
        statuses.forEach(each -> take(each, now));
        endings.keySet().forEach(node -> endedAt.putIfAbsent(node, now));
        noteProgress(now);
        boolean over = endings.size() == nodes.size();
        if (!over && !stopped && isTimeToStop(now)) {
            stop();
        }
        return over;
    }

    /** It changes only with a step, since the engine takes a change for a sign of life. */
    String status() {
        return status;
    }

    void stop() {
        disregardDeaths();
        processes.stop();
    }

    /** Ends the run unless it is over. */
    void abandon() {
        if (endings.size() < nodes.size()) {
            stop();
        }
    }

    Outcome judge() {
        List<Finding> faults = new ArrayList<>(logs.alarms());
        List<Finding> unusable = endings.values().stream()
                .filter(LiveRun::saysNothingOfTraining)
                .flatMap(ending -> ending.finding().stream())
                .toList();
        faults.addAll(unusable);
        boolean explained = !faults.isEmpty();
        Map<String, Sign> signs = Maps.filterValues(
                signs(), sign -> !explained || sign.cause().weight.compareTo(Cause.Weight.BARE) < 0);
        // A poll that was under way when the engine ended the processes may have brought their answer to that.
        signs = Maps.filterValues(signs, sign -> !expired || sign.cause() != Cause.TERMINATED);
        if (missedDeadline != null) {
            faults.add(Finding.fail(Finding.TIMEOUT, missedDeadline + "; " + whereItStopped() + lastWords())
                    .shownBy(suspect()
                            .flatMap(Sign::line)
                            .or(logs.lead()::latestLine)
                            .orElse(null)));
        }
        faults.addAll(Culprit.of(signs, nodes.size()));
        if (faults.isEmpty()) {
            faults.addAll(unfinished());
        }
        return logs.outcome(faults);
    }

    private void take(ProcessStatus status, Instant now) {
        NodeLog log = logs.of(status.node());
        status.lines().forEach(line -> log.accept(line, now));
        if (status.ended() && endings.putIfAbsent(status.node(), status) == null && !saysNothingOfTraining(status)) {
            OptionalInt code = status.state() == State.EXITED ? status.exitCode() : OptionalInt.empty();
            log.trouble.exited(Origin.UNKNOWN.withExit(code, OptionalInt.empty()), lastOf(status), now);
        }
    }

    private static Optional<LogLine> lastOf(ProcessStatus status) {
        return status.lines().stream().filter(line -> !line.text().isBlank()).reduce((earlier, later) -> later);
    }

    /** The node is out of reach, or the framework could not be run at all. */
    private static boolean saysNothingOfTraining(ProcessStatus ending) {
        return ending.state() != State.STOPPED
                && ending.finding()
                        .filter(finding -> finding.verdict() == Verdict.ERROR)
                        .isPresent();
    }

    private void noteProgress(Instant now) {
        History history = logs.lead().history;
        history.furthest().filter(step -> step.number != lastStep).ifPresent(step -> {
            double secondsPerStep = history.mean(Field.SECONDS)
                    .orElse(
                            lastStep < 0
                                    ? 0
                                    : Duration.between(lastStepAt, now).toMillis() / 1000.0 / (step.number - lastStep));
            lastStep = step.number;
            lastStepAt = now;
            status = describe(step, history, secondsPerStep);
        });
    }

    private String describe(Step step, History history, double secondsPerStep) {
        long done = step.number + (step.kind == Step.Kind.FROM_ZERO ? 1 : 0);
        long planned = logs.planned().orElse(done);
        List<String> parts = new ArrayList<>(List.of("step " + done + "/" + planned));
        history.loss.last().ifPresent(point -> parts.add(String.format(Locale.ROOT, "loss %.4g", point.loss())));
        if (step.has(Field.TFLOPS)) {
            parts.add(Numbers.format(step.get(Field.TFLOPS)) + " TFLOP/s/GPU");
        } else if (step.has(Field.TOKENS)) {
            parts.add(Math.round(step.get(Field.TOKENS)) + " tokens/s/GPU");
        }
        if (secondsPerStep > 0 && done < planned) {
            parts.add(
                    Durations.format(Duration.ofSeconds((int) Math.ceil(secondsPerStep * (planned - done)))) + " left");
        }
        return String.join(", ", parts);
    }

    private boolean isTimeToStop(Instant now) {
        Collection<Sign> signs = signs().values();
        boolean unusable = endings.values().stream().anyMatch(LiveRun::saysNothingOfTraining);
        if (unusable || !signs.isEmpty() || !logs.alarms().isEmpty()) {
            lostAt = requireNonNullElse(lostAt, now);
            boolean onlyEchoes = signs.stream().allMatch(sign -> sign.cause().weight == Cause.Weight.ECHO);
            Duration grace = signs.isEmpty() ? Duration.ZERO : onlyEchoes && !unusable ? LONG_GRACE : GRACE;
            return !now.isBefore(lostAt.plus(grace));
        }
        Duration limit = lastStep < 0
                ? recipe.config().startupTimeout()
                : recipe.config().stepTimeout();
        if (now.isBefore(lastStepAt.plus(limit))) {
            return false;
        }
        missedDeadline = "no " + (lastStep < 0 ? "first step" : "further step and no exit") + " within "
                + Durations.format(limit) + (lastStep < 0 ? " (startup_timeout)" : " (step_timeout)");
        return true;
    }

    private void disregardDeaths() {
        stopped = true;
        logs.all().forEach(log -> log.trouble.stopped());
    }

    /** The cause that each failed node's own log gives. */
    private Map<String, Sign> signs() {
        Map<String, Sign> signs = new LinkedHashMap<>();
        for (int index = 0; index < nodes.size(); index++) {
            String node = nodes.get(index);
            int firstRank = index * recipe.config().gpusPerNode();
            logs.of(node)
                    .trouble
                    .cause()
                    .ifPresent(sign -> signs.put(node, sign.from(sign.origin().on(node, firstRank))));
        }
        return signs;
    }

    /** The latest exception that no step followed. It may have been caught, so it blames nobody. */
    private Optional<Sign> suspect() {
        return logs.all().stream()
                .flatMap(log -> log.trouble.suspect().stream())
                .max(Comparator.comparing(Sign::seen));
    }

    private String lastWords() {
        return suspect()
                .map(sign -> "; the last exception was " + sign.detail())
                .orElse("");
    }

    private String whereItStopped() {
        String running = HostList.fold(nodes.stream()
                .filter(node -> !endings.containsKey(node) || !endings.get(node).succeeded())
                .toList());
        return (lastStep < 0 ? "no step was logged" : "the last step was " + lastStep)
                + (running.isEmpty() ? "" : "; still running: " + running);
    }

    /** Launch scripts hide their ranks' exit codes, so a clean exit proves nothing without the final step. */
    private List<Finding> unfinished() {
        if (endings.size() < nodes.size() || !endings.values().stream().allMatch(ProcessStatus::succeeded)) {
            return List.of(Finding.error("unfinished", "the run was ended before it finished; " + whereItStopped()));
        }
        Optional<Finding> shortfall = logs.shortfall(logs.lead(), false);
        if (shortfall.isPresent()) {
            Optional<Sign> crash = suspect();
            String message =
                    "every process exited with 0, but " + shortfall.get().message() + lastWords();
            Finding finding = lastStep < 0 && crash.isEmpty()
                    ? Finding.error(shortfall.get().code(), message)
                    : Finding.fail(RunLogs.INCOMPLETE, message);
            return List.of(finding.shownBy(
                    crash.flatMap(Sign::line).or(shortfall.get()::evidence).orElse(null)));
        }
        // A node without step lines has only the runner's clock to tell whether its exception came after the last.
        Optional<Sign> lateCrash = logs.all().stream()
                .flatMap(
                        log -> log
                                .trouble
                                .suspect()
                                .filter(sign ->
                                        log.history.count() > 0 || sign.seen().isAfter(lastStepAt))
                                .stream())
                .findFirst();
        if (lateCrash.isPresent()) {
            return List.of(lateCrash.get().finding());
        }
        Stream<Finding> shortfalls = nodes.stream()
                .filter(node -> recipe.everyNodeLogs() || logs.of(node).history.count() > 0)
                .flatMap(node -> logs.shortfall(logs.of(node), false).map(finding -> finding.on(node)).stream());
        return Stream.concat(shortfalls, bystanders()).toList();
    }

    /** A node that logs no step is vouched for by the stated number of GPUs, or else only by having stayed to the end. */
    private Stream<Finding> bystanders() {
        if (recipe.everyNodeLogs() || logs.facts.stated(Fact.GPUS).isPresent()) {
            return Stream.empty();
        }
        return nodes.stream()
                .filter(node -> logs.of(node).history.count() == 0)
                .map(node ->
                        endedAt.getOrDefault(node, lastStepAt).plus(LOG_LAG).isBefore(lastStepAt)
                                ? Finding.error("not-measured", "it exited before the training did, so it took no part")
                                        .on(node)
                                : Finding.warning(
                                                "not-measured",
                                                "no log states the number of GPUs, so only its exit status shows that it took part")
                                        .on(node));
    }
}
