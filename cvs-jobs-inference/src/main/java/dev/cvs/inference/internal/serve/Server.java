package dev.cvs.inference.internal.serve;

import dev.cvs.inference.internal.plan.ServerLayout;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRole;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.inference.internal.read.Cause;
import dev.cvs.inference.internal.read.ServerLog;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** One life of a server: its processes, and why it was lost. */
final class Server {
    /** How long a sign of trouble waits for a better one, since a victim may be heard from before the culprit. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    final ServerPlacement placement;
    final ServerLayout layout;

    /** What its start measured, which each of its cells reports. */
    final BenchmarkFigures start = new BenchmarkFigures();

    /** The longest sequence that it says it takes. */
    OptionalInt context = OptionalInt.empty();

    /** Whether the text of its answers means anything. */
    boolean trained = true;

    private final List<ServerProcess> ranks = new ArrayList<>();
    private Optional<ServerFault> symptom = Optional.empty();
    private Optional<Instant> troubledSince = Optional.empty();
    private Optional<ServerFault> loss = Optional.empty();
    private boolean ready;

    Server(ServerPlacement placement, ServerLayout layout) {
        this.placement = placement;
        this.layout = layout;
    }

    ServerProcess add(ServerRole role, String node) {
        ServerProcess rank = new ServerProcess(role, node);
        ranks.add(rank);
        return rank;
    }

    List<ServerProcess> ranks() {
        return Collections.unmodifiableList(ranks);
    }

    void nowReady() {
        ready = true;
        ranks.forEach(rank -> rank.log.nowServing());
    }

    boolean wasReady() {
        return ready;
    }

    Optional<ServerFault> loss() {
        return loss;
    }

    boolean sound() {
        return loss.isEmpty() && !unsettled();
    }

    /** Whether something is wrong, and the cause is not known yet. */
    boolean unsettled() {
        return loss.isEmpty() && (symptom.isPresent() || troubledSince.isPresent());
    }

    void lose(ServerFault fault) {
        loss = loss.or(() -> Optional.of(fault));
    }

    /** It did not answer. That is the reason for its loss only if none of its processes soon gives a better one. */
    void suspect(ServerFault fault) {
        symptom = symptom.or(() -> Optional.of(fault));
    }

    /** Call it after each look at the processes. */
    void assess(Instant now) {
        List<ServerProcess> down = ranks.stream()
                .filter(ServerProcess::down)
                .sorted(Comparator.comparing(rank -> rank.clue().cause()))
                .toList();
        if (loss.isPresent() || (down.isEmpty() && symptom.isEmpty())) {
            return;
        }
        troubledSince = troubledSince.or(() -> Optional.of(now));
        boolean waited = ranks.isEmpty() || !now.isBefore(troubledSince.get().plus(GRACE));
        Optional<Finding> interruption =
                down.stream().flatMap(rank -> rank.interruption().stream()).findFirst();
        if (interruption.isPresent()) {
            lose(ServerFault.certain(interruption.get()));
        } else if (down.isEmpty()) {
            loss = symptom.filter(unused -> waited);
        } else if (waited || ranks.size() == 1 || ownFault(down.get(0))) {
            lose(blame(down));
        }
    }

    private ServerFault blame(List<ServerProcess> down) {
        // The first node reports the failure of any rank as its own crash, so a crash elsewhere explains more.
        List<ServerProcess> crashedWorkers = down.stream()
                .filter(rank -> rank.clue().cause() == Cause.CRASH
                        && !rank.node.equals(placement.head().name()))
                .toList();
        boolean worker = down.get(0).clue().cause() == Cause.CRASH && crashedWorkers.size() == 1;
        ServerProcess first = worker ? crashedWorkers.get(0) : down.get(0);
        Finding death = first.death(ready);
        if (!worker && !ownFault(first) && ranks.stream().anyMatch(rank -> !rank.node.equals(first.node))) {
            return ServerFault.certain(death);
        }
        Cause cause = first.clue().cause();
        boolean damning = cause == Cause.GPU_FAULT || (ready && cause.kind() != Cause.Kind.SIZING);
        return damning ? ServerFault.certain(death.on(first.node)) : ServerFault.suspected(death.on(first.node));
    }

    /** Whether no other rank could have caused its end. Ray relays its workers' lines, with their address. */
    private static boolean ownFault(ServerProcess rank) {
        ServerLog.Clue clue = rank.clue();
        LogLine line = clue.line();
        boolean relayed =
                clue.cause() != Cause.KILLED && line != null && line.text().contains(", ip=");
        return clue.cause() != Cause.CRASH && clue.cause().kind() != Cause.Kind.ECHO && !relayed;
    }
}
