package dev.cvs.health.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.RunClock;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.job.Watcher;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A watcher that runs the same probes before and after a job, and compares what they showed on each node.
 *
 * @param <T> what it sees of one node
 */
public abstract class ProbeWatcher<T> implements Watcher {
    /** The code of a look that could not be taken. */
    protected static final String NOT_WATCHED = "not-watched";

    private static final Duration LIMIT = Duration.ofSeconds(25);

    /**
     * One look at one node.
     *
     * @param seen empty only if a finding says why
     * @param findings what kept the look from being whole
     * @param lacks what should be there to watch and is not; after the job, the comparison reports that
     */
    public record Look<T>(Optional<T> seen, List<Finding> findings, List<String> lacks) {
        /** A look that showed nothing. */
        public static <T> Look<T> failed(Finding why) {
            return new Look<>(Optional.empty(), List.of(why), List.of());
        }
    }

    /** What to run. */
    protected abstract List<Probe> probes();

    /** What the probes showed. It may throw {@link UnreadableOutputException}. */
    protected abstract Look<T> read(ProbeRound.Answer answer);

    /** What happened between the two looks. Unless the second is whole, what it does not show may still be there. */
    protected abstract List<Finding> changes(T before, T after, boolean whole);

    /** What to say of a probe that did not succeed. */
    protected static Finding failureOf(ProbeReading reading) {
        return reading.hung() ? Finding.fail("hung", reading.explain()) : Finding.error(NOT_WATCHED, reading.explain());
    }

    /** Whether this fault is only a warning unless the job has asked for the watcher. */
    protected boolean needsAsking(Finding finding) {
        return false;
    }

    @Override
    public final Snapshot snapshot(Orchestrator hosts) {
        List<Finding> early = new ArrayList<>();
        Map<String, Look<T>> before = new LinkedHashMap<>();
        look(hosts).forEach((node, look) -> {
            // What was wrong already is not this job's doing, but it leaves nothing to compare with.
            List<String> reasons =
                    look.findings().isEmpty() ? look.lacks() : Lists.transform(look.findings(), Finding::message);
            reasons.forEach(reason -> early.add(on(node, Finding.error(NOT_WATCHED, "before the job: " + reason))));
            if (reasons.isEmpty()) {
                before.put(node, look);
            }
        });
        return () -> ImmutableList.copyOf(Iterables.concat(early, compare(hosts, before)));
    }

    /** It watches whatever it can read. A fault that it sees fails the node, and a doubt is a warning. */
    @Override
    public final Optional<Snapshot> snapshotUnasked(Orchestrator hosts) {
        Map<String, Look<T>> before = Maps.filterValues(
                look(hosts), look -> look.seen().isPresent() && look.lacks().isEmpty());
        return Optional.of(() -> compare(hosts, before).stream()
                .map(finding -> finding.verdict() == Verdict.ERROR || needsAsking(finding)
                        ? finding.withVerdict(Verdict.PASS)
                        : finding)
                .toList());
    }

    private List<Finding> compare(Orchestrator hosts, Map<String, Look<T>> before) {
        if (before.isEmpty()) {
            return List.of();
        }
        List<Finding> all = new ArrayList<>();
        look(hosts.on(List.copyOf(before.keySet()))).forEach((node, after) -> {
            Look<T> first = requireNonNull(before.get(node));
            List<Finding> own = new ArrayList<>(after.findings());
            own.removeAll(first.findings());
            after.seen().ifPresent(now -> own.addAll(changes(first.seen().orElseThrow(), now, own.isEmpty())));
            own.forEach(finding -> all.add(on(node, finding)));
        });
        return all;
    }

    private Map<String, Look<T>> look(Orchestrator hosts) {
        Map<String, Look<T>> looks = new LinkedHashMap<>();
        ProbeRound.of(probes(), LIMIT)
                .run(hosts, RunClock.system(), false)
                .forEach(answer -> looks.put(answer.node(), lookAt(answer)));
        return looks;
    }

    private Look<T> lookAt(ProbeRound.Answer answer) {
        try {
            return answer.trouble().isPresent() ? Look.failed(answer.trouble().get()) : read(answer);
        } catch (UnreadableOutputException e) {
            return Look.failed(e.finding());
        }
    }

    private Finding on(String node, Finding finding) {
        return finding.on(node).labelled(Map.of("watcher", name()));
    }
}
