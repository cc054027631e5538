package dev.cvs.ops;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.jobs.internal.failure.FailureOrigin;
import dev.cvs.jobs.internal.failure.FailureSigns;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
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
        // Files have no order but their times. What follows a cancel or a timeout anywhere is due to that.
        Optional<LocalDateTime> givenUp = signs.values().stream()
                .flatMap(List::stream)
                .filter(sign -> sign.cause().isScheduler() || sign.cause() == FailureCause.COLLECTIVE_TIMEOUT)
                .flatMap(sign -> LogTime.of(sign).stream())
                .min(Comparator.naturalOrder());
        signs.forEach((voice, all) -> {
            meet(output.locator.of(voice, FailureOrigin.UNKNOWN));
            boolean afterEcho = false;
            for (FailureEvidence evidence : all) {
                Sign sign = new Sign(output.locator.of(voice, evidence.origin()), evidence);
                meet(sign.who());
                boolean late = Voice.lineOf(evidence) > cancelledAt.getOrDefault(voice.file, Long.MAX_VALUE)
                        || givenUp.filter(moment -> LogTime.isAfter(evidence, moment))
                                .isPresent();
                sort(sign, afterEcho, late);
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
        dropLaterFailures();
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

    /** A failure of another kind that came clearly after the first is its consequence. A hardware fault never is. */
    private void dropLaterFailures() {
        own.stream()
                .filter(sign -> LogTime.of(sign.evidence()).isPresent())
                .min(Comparator.comparing(sign -> LogTime.of(sign.evidence()).orElseThrow()))
                .ifPresent(first -> own.removeIf(sign -> !sign.cause().isDecisive()
                        && sign.cause() != first.cause()
                        && LogTime.isAfter(
                                sign.evidence(), LogTime.of(first.evidence()).orElseThrow())));
    }

    private void meet(Actor who) {
        if (!who.key().isEmpty()) {
            actors.putIfAbsent(who.key(), new Actor(who.key(), who.node(), OptionalInt.empty()));
        }
    }

    private void sort(Sign sign, boolean afterEcho, boolean late) {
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
        } else if (cause.isDecisive() || (!late && (!afterEcho || silentDeath))) {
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
