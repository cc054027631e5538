package dev.cvs.ops;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.jobs.internal.failure.FailureOrigin;
import dev.cvs.jobs.internal.failure.FailureSigns;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** The signs of a job, each with who showed it, sorted into first causes and their echoes. */
final class Testimony {
    /** A sign, and who showed it. */
    record Sign(Actor who, FailureEvidence evidence) {
        FailureCause cause() {
            return evidence.cause();
        }
    }

    /** Failures that a process came to by itself. */
    final List<Sign> own = new ArrayList<>();

    /** Complaints about other ranks. */
    final List<Sign> echoes = new ArrayList<>();

    /** That the scheduler or a signal ended it. */
    final List<Sign> endings = new ArrayList<>();

    /** Bad exits without a reason. */
    final List<Sign> exits = new ArrayList<>();

    /** Everyone who has a voice, by their keys. */
    final Map<String, Actor> actors = new LinkedHashMap<>();

    Testimony(JobOutput output, List<String> lostNodes) {
        Map<Voice, List<FailureEvidence>> signs = Maps.toMap(output.voices, Voice::signs);
        Map<Path, Long> cancelledAt = new HashMap<>();
        signs.forEach((voice, all) -> all.stream()
                .filter(sign -> sign.cause().isScheduler())
                .forEach(sign -> cancelledAt.merge(voice.file, Voice.lineOf(sign), Math::min)));
        signs.forEach((voice, all) -> {
            meet(output.locator.of(voice, FailureOrigin.UNKNOWN));
            boolean afterEcho = false;
            for (FailureEvidence evidence : all) {
                Sign sign = new Sign(output.locator.of(voice, evidence.origin()), evidence);
                meet(sign.who());
                sort(sign, afterEcho, Voice.lineOf(evidence) > cancelledAt.getOrDefault(voice.file, Long.MAX_VALUE));
                afterEcho |= sign.cause().isEcho();
            }
        });
        lostNodes.forEach(node -> own.add(new Sign(
                Actor.ofNode(node, OptionalInt.empty()),
                new FailureEvidence(
                        FailureCause.NODE_FAILURE,
                        "",
                        Optional.empty(),
                        FailureOrigin.UNKNOWN,
                        FailureSigns.UNTIMED))));
        // Once a rank has given up waiting, launchers kill the rest, and so the one that hangs.
        if (echoes.stream().anyMatch(sign -> sign.cause() == FailureCause.COLLECTIVE_TIMEOUT)) {
            own.removeIf(sign -> sign.cause() == FailureCause.KILLED);
        }
        // An exit code only repeats what a process has said itself.
        Set<String> explained = own.stream()
                .filter(sign -> sign.cause() != FailureCause.KILLED)
                .map(sign -> sign.who().key())
                .collect(toSet());
        Set<String> victims = complainers();
        own.removeIf(sign -> sign.cause() == FailureCause.KILLED
                && (explained.contains(sign.who().key())
                        || (victims.contains(sign.who().key())
                                && sign.evidence().origin().localRank().isEmpty())));
    }

    private void meet(Actor who) {
        if (!who.key().isEmpty()) {
            actors.putIfAbsent(who.key(), new Actor(who.key(), who.node(), OptionalInt.empty()));
        }
    }

    private void sort(Sign sign, boolean afterEcho, boolean afterCancel) {
        FailureCause cause = sign.cause();
        // A rank that is killed says nothing, so its peers complain before its launcher reports it.
        boolean silentDeath = (cause == FailureCause.KILLED || cause == FailureCause.SEGFAULT)
                && (sign.evidence().origin().localRank().isPresent()
                        || sign.evidence().origin().host().isPresent());
        if (cause.isScheduler() || cause == FailureCause.TERMINATED) {
            endings.add(sign);
        } else if (cause.isEcho()) {
            echoes.add(sign);
        } else if (cause == FailureCause.EXIT) {
            exits.add(sign);
        } else if (cause.isDecisive() || (!afterCancel && (!afterEcho || silentDeath))) {
            own.add(sign);
        }
    }

    Set<String> complainers() {
        return echoes.stream().map(sign -> sign.who().key()).collect(toSet());
    }

    boolean isEmpty() {
        return own.isEmpty() && echoes.isEmpty() && endings.isEmpty() && exits.isEmpty();
    }
}
