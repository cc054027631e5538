package dev.cvs.training.internal.crash;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import dev.cvs.log.LogLine;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects the signs of failure in one log, and tells the cause from what followed it. */
public final class FailureSigns {
    private static final Pattern ABOUT_A_PEER = Pattern.compile(
            "Connection (?:closed|reset) by (?:remote )?peer|Broken pipe|DistNetworkError|DistStoreError|DistBackendError"
                    + "|Rendezvous\\w*Error|gloo/transport|remote process exited|Socket Timeout|[Cc]oordination service");

    /** PyTorch puts this before the lines of an exception that nothing has caught. */
    private static final Pattern UNCAUGHT = Pattern.compile("\\[rank\\d+\\]: $");

    private static final int DETAIL_CHARS = 200;
    private static final int MAX_VICTIMS = 100_000;

    private final RootCauses rootCauses = new RootCauses();

    // The first sign of each cause, in the order of the log.
    private final Map<Cause, FailureEvidence> signs = new LinkedHashMap<>();
    private final Set<Integer> victims = new HashSet<>();
    private @Nullable FailureEvidence suspect;
    private @Nullable FailureEvidence survived;
    private String complaint = "";
    private boolean nextIsIgnored;
    private boolean stopped;

    /** Takes a line with all the causes that it matched. */
    public void accept(LogLine line, Map<Cause, MatchResult> matches, Instant seen) {
        Cause cause = Collections.min(matches.keySet());
        MatchResult match = requireNonNull(matches.get(cause));
        FailureOrigin origin = FailureOrigin.of(line.text());
        if (cause == Cause.EXCEPTION) {
            exception(line, match.start(1), origin, seen);
        } else if (cause == Cause.EXIT && match.groupCount() > 0) {
            OptionalInt localRank =
                    FailureOrigin.whole(match.groupCount() > 1 ? Optional.of(match.group(2)) : Optional.empty());
            exited(
                    origin.withExit(FailureOrigin.whole(Optional.of(match.group(1))), localRank),
                    Optional.of(line),
                    seen);
        } else {
            String detail =
                    cause == Cause.GPU_ERROR ? excerpt(line, match.start()).replaceFirst("^\\S+: +", "") : "";
            note(new FailureEvidence(cause, detail, Optional.of(line), origin, seen));
        }
    }

    /** Takes the exit code of a rank or of its launcher. */
    public void exited(FailureOrigin origin, Optional<LogLine> line, Instant seen) {
        int code = origin.exitCode().orElse(0);
        if (code == 0) {
            return;
        }
        Cause cause = Cause.ofExitCode(code);
        if (suspect != null && cause == Cause.EXIT && code > 0 && code < 128) {
            note(suspect);
            suspect = null;
        }
        note(new FailureEvidence(cause, cause == Cause.EXIT ? complaint : "", line, origin, seen));
    }

    /** Takes words that would explain an exit. The first since the last step count, as later ones only relay them. */
    public void complained(String words) {
        if (complaint.isEmpty()) {
            complaint = shortened(words);
        }
    }

    public void rootCauseBegins(LogLine line) {
        rootCauses.begin(line);
    }

    /** Takes every line, since torchrun's account of the root cause has no keyword on each. */
    public void follow(LogLine line) {
        rootCauses.accept(line);
    }

    public void ignoreNextException() {
        nextIsIgnored = true;
    }

    /** The run went on, so an exception that was printed before did not end it. */
    public void wentOn() {
        complaint = "";
        if (suspect != null) {
            survived = requireNonNullElse(survived, suspect);
            suspect = null;
        }
    }

    /** From now on, processes die because we end them. Only a decisive sign is still news. */
    public void stopped() {
        stopped = true;
    }

    /** An exception after which nothing shows that the run went on. It may have been caught. */
    public Optional<FailureEvidence> suspect() {
        return Optional.ofNullable(suspect);
    }

    /** An exception that the run outlived. */
    public Optional<FailureEvidence> survived() {
        return Optional.ofNullable(survived);
    }

    /** The sign that explains the others, with the process that it began in. */
    public Optional<FailureEvidence> cause() {
        return first(cause -> cause.weight == Cause.Weight.DECISIVE)
                .or(() -> first(cause -> cause != Cause.EXIT).map(this::orSilentDeath))
                .or(() -> first(cause -> true))
                .map(sign -> rootCauses.of(sign, victims).map(sign::from).orElse(sign));
    }

    /** A rank that is killed says nothing, so its peers complain before its launcher reports it. */
    private FailureEvidence orSilentDeath(FailureEvidence first) {
        return first.cause() == Cause.PEER_LOST || first.cause() == Cause.COLLECTIVE_ERROR
                ? first(cause -> cause == Cause.KILLED || cause == Cause.SEGFAULT)
                        // A shell or srun also reports the victims that were killed in clearing up.
                        .filter(death -> death.origin().localRank().isPresent())
                        .orElse(first)
                : first;
    }

    private Optional<FailureEvidence> first(Predicate<Cause> wanted) {
        return signs.values().stream().filter(sign -> wanted.test(sign.cause())).findFirst();
    }

    private void exception(LogLine line, int start, FailureOrigin origin, Instant seen) {
        String detail = excerpt(line, start);
        Cause cause = ABOUT_A_PEER.matcher(line.text()).find() ? Cause.PEER_LOST : Cause.EXCEPTION;
        FailureEvidence sign = new FailureEvidence(cause, detail, Optional.of(line), origin, seen);
        if (UNCAUGHT.matcher(line.text()).region(0, start).find() || signs.containsKey(Cause.EXIT)) {
            note(sign);
        } else if (nextIsIgnored) {
            survived = requireNonNullElse(survived, sign);
        } else if (!stopped) {
            suspect = sign;
        }
        nextIsIgnored = false;
    }

    private void note(FailureEvidence sign) {
        if (stopped && sign.cause().weight != Cause.Weight.DECISIVE) {
            return;
        }
        if (sign.cause().isEcho() && victims.size() < MAX_VICTIMS) {
            sign.origin().rank().ifPresent(victims::add);
        }
        // A launcher's line with the rank and the exit code says more than the dying process's own.
        signs.merge(
                sign.cause(),
                sign,
                (first, later) -> first.origin().equals(FailureOrigin.UNKNOWN)
                                && later.origin().localRank().isPresent()
                        ? first.from(later.origin())
                        : first);
    }

    private static String excerpt(LogLine line, int start) {
        return shortened(line.text().substring(start));
    }

    static String shortened(String text) {
        return Ascii.truncate(text.strip(), DETAIL_CHARS, "...");
    }
}
