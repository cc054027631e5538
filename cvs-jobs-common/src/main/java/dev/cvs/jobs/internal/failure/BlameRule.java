package dev.cvs.jobs.internal.failure;

import dev.cvs.internal.shared.HostList;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells the node on which a failure began from the nodes that failed because of it. */
public final class BlameRule {
    /** Nodes are polled apart, so signs that are seen closer together than this have no order. */
    private static final Duration CLEARLY_EARLIER = Duration.ofSeconds(1);

    /** These come of an image, a mount or a path that is wrong, and the node must not be drained for them. */
    private static final Pattern SET_UP = Pattern.compile("(FileNotFound|Permission)Error");

    private BlameRule() {}

    /**
     * Who is at fault.
     *
     * @param first what explains the failure best
     * @param culprits the evidence against each node that is at fault; none if no node stands out
     * @param rivals the nodes that show the like of the first, with its own
     */
    public record Blame(FailureEvidence first, List<FailureEvidence> culprits, List<String> rivals) {
        /** One for each culprit, or else one that names nobody. */
        public List<Finding> findings() {
            if (!culprits.isEmpty()) {
                return culprits.stream()
                        .map(sign -> sign.finding().on(sign.origin().host().orElseThrow()))
                        .toList();
            }
            if (rivals.size() > 1 && first.cause().canBlame()) {
                String all = "; on " + HostList.fold(rivals) + ", none of them alone or clearly first";
                return List.of(Finding.fail(first.cause().code, first.what() + all)
                        .shownBy(first.line().orElse(null)));
            }
            return List.of(first.finding());
        }
    }

    /**
     * Weighs the cause that each failed node's own log gives.
     *
     * @param alone whether the job had one node. With no other to compare, a fault of the job looks just like one of the node.
     */
    public static Optional<Blame> of(Collection<FailureEvidence> signs, boolean alone) {
        List<FailureEvidence> credible = signs.stream()
                .filter(sign -> !followsATimeout(sign, signs))
                .sorted(Comparator.comparing(
                                (FailureEvidence sign) -> !sign.cause().isHardware())
                        .thenComparing(sign -> sign.cause().weight)
                        .thenComparing(FailureEvidence::seen))
                .toList();
        if (credible.isEmpty()) {
            return Optional.empty();
        }
        FailureEvidence first = credible.get(0);
        List<String> rivals = credible.stream()
                .filter(sign -> sign.cause().weight == first.cause().weight)
                .filter(sign -> alike(sign, first) || !clearlyBefore(first, sign))
                .flatMap(sign -> sign.origin().host().stream())
                .distinct()
                .toList();
        boolean standsOut = !alone
                && rivals.size() == 1
                && first.cause().canBlame()
                && !SET_UP.matcher(first.detail()).lookingAt();
        List<FailureEvidence> culprits = credible.stream()
                .filter(sign ->
                        first.cause().isHardware() ? sign.cause().isHardware() : standsOut && sign.equals(first))
                .filter(sign -> sign.origin().host().isPresent())
                .toList();
        return Optional.of(new Blame(first, culprits, rivals));
    }

    /** The findings for a failure in a log that all nodes share. Such a log shows no times, so only a host that is alone stands out. */
    public static List<Finding> inSharedLog(FailureSigns log, FailureEvidence failure) {
        // It does not show who was signalled first, and only torchrun says whose exit came first.
        boolean vague = failure.cause() == FailureCause.TERMINATED
                || (failure.cause() == FailureCause.EXIT
                        && failure.origin().rank().isEmpty());
        return vague
                ? List.of(failure.finding())
                : of(log.withLikeOnes(failure), false).orElseThrow().findings();
    }

    /** A node that gives up waiting takes the others down, and they need not say why. */
    private static boolean followsATimeout(FailureEvidence sign, Collection<FailureEvidence> all) {
        return (sign.cause().weight == FailureCause.Weight.BARE
                        || sign.cause() == FailureCause.EXCEPTION
                        || sign.cause() == FailureCause.GPU_ERROR)
                && all.stream()
                        .anyMatch(other ->
                                other.cause() == FailureCause.COLLECTIVE_TIMEOUT && !clearlyBefore(sign, other));
    }

    private static boolean alike(FailureEvidence one, FailureEvidence other) {
        return one.cause() == other.cause()
                && one.detail().replaceAll("\\d+", "").equals(other.detail().replaceAll("\\d+", ""));
    }

    private static boolean clearlyBefore(FailureEvidence one, FailureEvidence other) {
        return one.seen().plus(CLEARLY_EARLIER).isBefore(other.seen());
    }
}
