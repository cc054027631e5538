package dev.cvs.slurm.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives each node a working step, starting few of them, and keeping a dead node from spoiling that of the others. */
@SuppressWarnings("FutureReturnValueIgnored") // Every path completes the nodes' places.
final class AgentSteps implements AutoCloseable {
    /** Every node of a step reads the requests to all, which bounds how many may share one. */
    static final int NODES_PER_STEP = 32;

    /** A node that could not be reached is not tried again sooner, or every poll would cost a step. */
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    private final Srun srun;
    private final boolean linger;
    private final Map<String, List<String>> neighbours = new HashMap<>();
    private final Map<String, CompletableFuture<AgentStep>> places = new HashMap<>();
    private final Map<String, Long> failedAt = new HashMap<>();
    private final List<AgentStep> started = new ArrayList<>();
    private boolean closed;

    AgentSteps(Srun srun, List<String> nodes, boolean linger) {
        this.srun = srun;
        this.linger = linger;
        nodes.stream().collect(groupingBy(srun.shares::of)).values().stream()
                .flatMap(alike -> Lists.partition(alike, NODES_PER_STEP).stream())
                .forEach(group -> group.forEach(node -> neighbours.put(node, group)));
    }

    /** The node's step, which is started if need be. */
    AgentStep of(String node) throws IOException {
        return TransportWaits.join(place(node));
    }

    /** Retired steps are kept until now, since what was started in them may still run. */
    @Override
    public synchronized void close() {
        closed = true;
        started.forEach(AgentStep::close);
    }

    private synchronized CompletableFuture<AgentStep> place(String node) {
        if (homeless(node)) {
            List<String> group = srun.suspects.contains(node)
                    ? List.of(node)
                    : requireNonNull(neighbours.get(node)).stream()
                            .filter(other -> other.equals(node) || (homeless(other) && !srun.suspects.contains(other)))
                            .toList();
            group.forEach(member -> places.put(member, new CompletableFuture<>()));
            start(group);
        }
        return requireNonNull(places.get(node));
    }

    private boolean homeless(String node) {
        CompletableFuture<AgentStep> place = places.get(node);
        if (place == null) {
            return true;
        }
        return place.isCompletedExceptionally()
                ? System.nanoTime() - failedAt.getOrDefault(node, 0L) > RETRY_PAUSE.toNanos()
                : place.isDone() && place.join().retired();
    }

    private void start(List<String> group) {
        try {
            if (closed) {
                throw new IOException("the orchestrator is closed");
            }
            AgentStep step = new AgentStep(srun, group, linger);
            started.add(step);
            step.ready.whenComplete((unused, failure) -> settle(group, step, failure));
        } catch (IOException e) {
            group.forEach(node -> fail(node, e));
        }
    }

    /** Slurm fails a whole step for one bad node. Those that answered try again together, and the others alone. */
    private synchronized void settle(List<String> group, AgentStep step, @Nullable Throwable failure) {
        if (failure == null) {
            group.forEach(srun.suspects::remove);
            group.forEach(node -> requireNonNull(places.get(node)).complete(step));
        } else if (group.size() == 1) {
            fail(group.get(0), failure);
        } else {
            List<String> heard = step.heard();
            List<String> together = heard.size() < group.size() ? heard : List.of();
            if (!together.isEmpty()) {
                start(together);
            }
            group.stream().filter(node -> !together.contains(node)).forEach(node -> start(List.of(node)));
        }
    }

    private void fail(String node, Throwable why) {
        srun.suspects.add(node);
        failedAt.put(node, System.nanoTime());
        requireNonNull(places.get(node)).completeExceptionally(why);
    }
}
