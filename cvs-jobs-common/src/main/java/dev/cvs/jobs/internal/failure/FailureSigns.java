package dev.cvs.jobs.internal.failure;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import dev.cvs.jobs.internal.KeywordMatcher;
import dev.cvs.log.LogLine;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects the signs of failure in one log, and tells the cause from what followed it. */
public final class FailureSigns {
    /** When the lines of a log count as seen, if nothing tells. */
    public static final Instant UNTIMED = Instant.EPOCH;

    /** PyTorch puts this before the lines of an exception that nothing has caught. */
    private static final Pattern UNCAUGHT = Pattern.compile("\\[rank\\d+\\]: $");

    private static final int DETAIL_CHARS = 200;
    private static final int MAX_VICTIMS = 100_000;

    private final RootCauses rootCauses = new RootCauses();

    // The first sign of each cause, in the order of the log.
    private final Map<FailureCause, FailureEvidence> signs = new LinkedHashMap<>();
    private final Table<FailureCause, String, FailureEvidence> byHost = TreeBasedTable.create();
    private final Set<Integer> victims = new HashSet<>();
    private @Nullable FailureEvidence suspect;
    private @Nullable FailureEvidence survived;
    private String complaint = "";
    private boolean nextIsIgnored;
    private boolean stopped;
    private String libraryWarning = "";
    private final UnreachablePeers peers;
    private final Consumer<FailureEvidence> listener;

    public FailureSigns() {
        this(new UnreachablePeers(), sign -> {});
    }

    /** For one of the logs of a job. The listener gets every sign, and not only the first of its kind. */
    public FailureSigns(UnreachablePeers peers, Consumer<FailureEvidence> listener) {
        this.peers = peers;
        this.listener = listener;
    }

    /** Takes the next line of a log that is one node's or one launcher's. */
    public void accept(LogLine line, Instant seen) {
        accept("", line, seen);
    }

    /** The same for a log that several share, where the source is the label that the line had. */
    public void accept(String source, LogLine line, Instant seen) {
        accept(source, line, FailureSignatures.MATCHER.find(line.text()), seen);
    }

    /** The same for a line that has been searched for {@link FailureSignatures#RULES}, and perhaps for more. */
    public void accept(String source, LogLine line, List<KeywordMatcher.Hit<Enum<?>>> hits, Instant seen) {
        if (!hits.isEmpty()) {
            Map<FailureCause, MatchResult> causes = new EnumMap<>(FailureCause.class);
            String words = "";
            for (KeywordMatcher.Hit<Enum<?>> hit : hits) {
                if (hit.meaning() instanceof FailureCause cause) {
                    causes.putIfAbsent(cause, hit.match());
                } else if (hit.meaning() == FailureSignatures.Context.COMPLAINT) {
                    words = hit.match().group(1);
                } else if (hit.meaning() == FailureSignatures.Context.ROOT_CAUSE) {
                    rootCauses.begin(source, line);
                } else if (hit.meaning() == FailureSignatures.Context.LIBRARY_WARNING) {
                    libraryWarning = shortened(hit.match().group(1));
                } else {
                    peers.accept(source, line, hit);
                }
                nextIsIgnored |= hit.meaning() == FailureSignatures.Context.EXCEPTION_IGNORED;
            }
            Optional<FailureCause> setUp = causes.keySet().stream()
                    .filter(cause -> cause.blame == FailureCause.Blame.SET_UP)
                    .findFirst();
            causes.keySet().removeIf(cause -> cause.blame == FailureCause.Blame.SET_UP);
            if (!causes.isEmpty()) {
                take(FailureOrigin.of(source, line.text()), line, causes, setUp, seen);
            } else if (complaint.isEmpty()) {
                // The first since the last step counts, as later ones only relay it.
                complaint = shortened(words);
            }
        }
        rootCauses.accept(source, line);
    }

    private void take(
            FailureOrigin origin,
            LogLine line,
            Map<FailureCause, MatchResult> matches,
            Optional<FailureCause> setUp,
            Instant seen) {
        FailureCause cause = Collections.min(matches.keySet());
        MatchResult match = requireNonNull(matches.get(cause));
        if (cause == FailureCause.EXCEPTION) {
            FailureCause meant =
                    setUp.orElse(FailureSignatures.isAboutAPeer(line.text()) ? FailureCause.PEER_LOST : cause);
            exception(
                    new FailureEvidence(meant, excerpt(line, match.start(1)), Optional.of(line), origin, seen),
                    line,
                    match.start(1));
        } else if (cause == FailureCause.EXIT && match.groupCount() > 0) {
            OptionalInt localRank =
                    FailureOrigin.whole(match.groupCount() > 1 ? Optional.of(match.group(2)) : Optional.empty());
            exited(
                    origin.withExit(FailureOrigin.whole(Optional.of(match.group(1))), localRank),
                    Optional.of(line),
                    seen);
        } else {
            String detail = cause == FailureCause.GPU_ERROR
                    ? excerpt(line, match.start()).replaceFirst("^\\S+: +", "")
                    : cause == FailureCause.COLLECTIVE_ERROR ? libraryWarning : "";
            note(new FailureEvidence(cause, detail, Optional.of(line), origin, seen));
        }
    }

    /** Takes the exit code of a rank or of its launcher. */
    public void exited(FailureOrigin origin, Optional<LogLine> line, Instant seen) {
        int code = origin.exitCode().orElse(0);
        if (code == 0) {
            return;
        }
        FailureCause cause = FailureCause.ofExitCode(code);
        if (suspect != null && cause == FailureCause.EXIT && code > 0 && code < 128) {
            note(suspect);
            suspect = null;
        }
        note(new FailureEvidence(cause, cause == FailureCause.EXIT ? complaint : "", line, origin, seen));
    }

    /** The run went on, so an exception that was printed before did not end it. */
    public void wentOn() {
        complaint = "";
        libraryWarning = "";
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
        return first(cause -> cause.weight == FailureCause.Weight.DECISIVE)
                .or(() -> first(cause -> cause != FailureCause.EXIT).map(this::orSilentDeath))
                .or(() -> first(cause -> true))
                .map(sign -> rootCauses.of(sign, victims).map(sign::from).orElse(sign))
                .map(sign -> peers.common()
                        .filter(unused -> sign.cause().isEcho())
                        .map(peer -> new FailureEvidence(
                                sign.cause(), peer.words(), Optional.of(peer.line()), sign.origin(), sign.seen()))
                        .orElse(sign));
    }

    /** The evidence, and that of each other host which showed the same cause. */
    List<FailureEvidence> withLikeOnes(FailureEvidence evidence) {
        List<FailureEvidence> all = new ArrayList<>(List.of(evidence));
        byHost.row(evidence.cause()).values().stream()
                .filter(other -> !other.origin().host().equals(evidence.origin().host())
                        && !other.line().equals(evidence.line()))
                .forEach(all::add);
        return all;
    }

    /** A rank that is killed says nothing, so its peers complain before its launcher reports it. */
    private FailureEvidence orSilentDeath(FailureEvidence first) {
        return first.cause() == FailureCause.PEER_LOST || first.cause() == FailureCause.COLLECTIVE_ERROR
                ? first(cause -> cause == FailureCause.KILLED || cause == FailureCause.SEGFAULT)
                        // A shell or srun also reports the victims that were killed in clearing up.
                        .filter(death -> death.origin().localRank().isPresent())
                        .orElse(first)
                : first;
    }

    private Optional<FailureEvidence> first(Predicate<FailureCause> wanted) {
        return signs.values().stream().filter(sign -> wanted.test(sign.cause())).findFirst();
    }

    private void exception(FailureEvidence sign, LogLine line, int start) {
        if (UNCAUGHT.matcher(line.text()).region(0, start).find() || signs.containsKey(FailureCause.EXIT)) {
            note(sign);
        } else if (nextIsIgnored) {
            survived = requireNonNullElse(survived, sign);
        } else if (!stopped) {
            suspect = sign;
        }
        nextIsIgnored = false;
    }

    private void note(FailureEvidence sign) {
        if (stopped && sign.cause().weight != FailureCause.Weight.DECISIVE) {
            return;
        }
        listener.accept(sign);
        if (sign.cause().isEcho() && victims.size() < MAX_VICTIMS) {
            sign.origin().rank().ifPresent(victims::add);
        }
        sign.origin().host().ifPresent(host -> byHost.row(sign.cause()).putIfAbsent(host, sign));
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

    public static String shortened(String text) {
        return Ascii.truncate(text.strip(), DETAIL_CHARS, "...");
    }
}
