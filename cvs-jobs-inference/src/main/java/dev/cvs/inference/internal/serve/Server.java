package dev.cvs.inference.internal.serve;

import com.google.common.collect.ImmutableSet;
import dev.cvs.inference.internal.plan.ServerLayout;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRole;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.jobs.internal.failure.BlameRule;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureEvidence;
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

    /** The model does not fit, which is the node's fault only if others like it cope. */
    private static final ImmutableSet<FailureCause> SIZING =
            ImmutableSet.of(FailureCause.OUT_OF_MEMORY, FailureCause.KV_CACHE, FailureCause.NO_GPU);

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
                .sorted(Comparator.comparing(rank -> rank.why().cause() != FailureCause.EXCEPTION))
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
        } else {
            blame(down, waited || ranks.size() == 1);
        }
    }

    /** Unless the wait is over, only a failure that no other rank could have caused settles it. */
    private void blame(List<ServerProcess> down, boolean waited) {
        List<FailureEvidence> signs = down.stream()
                .map(rank -> rank.evidence(rank.node.equals(placement.head().name())))
                .toList();
        BlameRule.Blame blame = BlameRule.of(signs, false).orElseThrow();
        ServerProcess first = down.get(signs.indexOf(blame.first()));
        FailureCause cause = first.why().cause();
        boolean own = !blame.culprits().isEmpty()
                || (cause.isSetUp() && blame.first().origin().host().isPresent());
        if (!waited && !(own && blame.first().cause().isOwn())) {
            return;
        }
        Finding death = first.death(ready);
        if (!own && ranks.stream().anyMatch(rank -> !rank.node.equals(first.node))) {
            lose(SIZING.contains(cause) ? ServerFault.suspected(death) : ServerFault.certain(death));
        } else if (cause.isHardware() || (ready && !SIZING.contains(cause))) {
            lose(ServerFault.certain(death.on(first.node)));
        } else {
            lose(ServerFault.suspected(death.on(first.node)));
        }
    }
}
