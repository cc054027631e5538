package dev.cvs.training.internal.crash;

import dev.cvs.internal.shared.HostList;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells the node on which a failure began from the nodes that failed because of it. */
public final class Culprit {
    /** Nodes are polled apart, so signs that are seen closer together than this have no order. */
    private static final Duration CLEARLY_EARLIER = Duration.ofSeconds(1);

    /** These come of an image, a mount or a path that is wrong, and the node must not be drained for them. */
    private static final Pattern SET_UP = Pattern.compile("(ModuleNotFound|Import|FileNotFound|Permission)Error");

    private Culprit() {}

    /**
     * The findings for a lost run.
     *
     * @param signs the cause that each failed node's own log gives
     * @param nodes the number of nodes in the run
     */
    public static List<Finding> of(Map<String, FailureEvidence> signs, int nodes, SetUpMistakes mistakes) {
        List<FailureEvidence> credible = signs.values().stream()
                .filter(sign -> !followsATimeout(sign, signs.values()))
                .sorted(Comparator.comparing((FailureEvidence sign) -> sign.cause().weight)
                        .thenComparing(FailureEvidence::seen))
                .toList();
        if (credible.isEmpty()) {
            return List.of();
        }
        List<Finding> broken = credible.stream()
                .filter(sign -> sign.cause().blame == Cause.Blame.HARDWARE)
                .map(Culprit::blaming)
                .toList();
        if (!broken.isEmpty()) {
            return broken;
        }
        FailureEvidence first = credible.get(0);
        List<FailureEvidence> rivals = credible.stream()
                .filter(sign -> sign.cause().weight == first.cause().weight)
                .filter(sign -> alike(sign, first) || !clearlyBefore(first, sign))
                .toList();
        Optional<Finding> mistake = mistakes.explaining(first, nodes > 1 && rivals.size() == 1);
        if (mistake.isPresent()
                || !first.cause().canBlame()
                || SET_UP.matcher(first.detail()).lookingAt()) {
            return List.of(mistake.orElseGet(first::finding));
        }
        if (rivals.size() > 1) {
            String all = HostList.fold(rivals.stream().map(Culprit::node).toList());
            return List.of(Finding.fail(
                            first.cause().code, first.what() + "; on " + all + ", none of them alone or clearly first")
                    .shownBy(first.line().orElse(null)));
        }
        // With no other node to compare, a fault of the job looks just like one of the node.
        return List.of(nodes > 1 ? blaming(first) : first.finding());
    }

    /** A node that gives up waiting takes the others down, and they need not say why. */
    private static boolean followsATimeout(FailureEvidence sign, Collection<FailureEvidence> all) {
        return (sign.cause().weight == Cause.Weight.BARE
                        || sign.cause() == Cause.EXCEPTION
                        || sign.cause() == Cause.GPU_ERROR)
                && all.stream()
                        .anyMatch(other -> other.cause() == Cause.COLLECTIVE_TIMEOUT && !clearlyBefore(sign, other));
    }

    private static boolean alike(FailureEvidence one, FailureEvidence other) {
        return one.cause() == other.cause()
                && one.detail().replaceAll("\\d+", "").equals(other.detail().replaceAll("\\d+", ""));
    }

    private static boolean clearlyBefore(FailureEvidence one, FailureEvidence other) {
        return one.seen().plus(CLEARLY_EARLIER).isBefore(other.seen());
    }

    private static Finding blaming(FailureEvidence sign) {
        return sign.finding().on(node(sign));
    }

    private static String node(FailureEvidence sign) {
        return sign.origin().host().orElseThrow();
    }
}
