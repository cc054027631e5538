package dev.cvs.internal.cluster;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.cvs.CancelledException;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Lets a job's operations outlast a link that drops for a while. */
final class OutageRetries {
    private static final Duration PAUSE = Duration.ofMillis(500);

    private final Duration patience;
    private final Set<Node> everHeard = ConcurrentHashMap.newKeySet();
    private final Map<Node, Long> lostSince = new ConcurrentHashMap<>();

    OutageRetries(Duration patience) {
        this.patience = patience;
    }

    void note(Node node, State state) {
        if (state == State.UNREACHABLE) {
            lostSince.putIfAbsent(node, System.nanoTime());
        } else if (state == State.EXITED) {
            everHeard.add(node);
            lostSince.remove(node);
        }
    }

    boolean hasAnswered(Node node) {
        return everHeard.contains(node);
    }

    /**
     * Runs the operation, and again on the nodes that were out of reach, for as long as they may come back. A node that has
     * never answered is not waited for, and one that stays away is waited for once.
     *
     * @param operation gives one answer for each node, in order
     */
    <T> List<T> outlast(List<Node> nodes, Function<List<Node>, List<T>> operation, Function<T, State> state) {
        List<T> first = operation.apply(nodes);
        if (first.stream().noneMatch(answer -> state.apply(answer) == State.UNREACHABLE)) {
            return first;
        }
        long began = System.nanoTime();
        Map<Node, T> answers = new LinkedHashMap<>();
        Streams.forEachPair(nodes.stream(), first.stream(), answers::put);
        while (true) {
            List<Node> awaited = List.copyOf(Maps.filterEntries(
                            answers,
                            answer -> state.apply(answer.getValue()) == State.UNREACHABLE
                                    && mayReturn(answer.getKey(), began))
                    .keySet());
            if (awaited.isEmpty()) {
                return List.copyOf(answers.values());
            }
            pause();
            Streams.forEachPair(awaited.stream(), operation.apply(awaited).stream(), answers::put);
        }
    }

    private boolean mayReturn(Node node, long began) {
        long now = System.nanoTime();
        return hasAnswered(node)
                && Math.max(now - began, now - lostSince.getOrDefault(node, began)) < patience.toNanos();
    }

    private static void pause() {
        try {
            Thread.sleep(PAUSE.toMillis());
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        }
    }
}
