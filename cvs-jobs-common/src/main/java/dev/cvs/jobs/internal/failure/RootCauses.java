package dev.cvs.jobs.internal.failure;

import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the "Root Cause" entries of torchrun's summaries. Each node writes one, so a merged log has the victims' too. */
final class RootCauses {
    private static final Pattern FIELD = Pattern.compile(
            "\\b(?:time +: (?<time>\\S+)|host +: (?<host>[\\w.-]+)|rank +: (?<rank>\\d{1,7}) \\(local_rank: (?<local>\\d{1,6})"
                    + "|exitcode +: (?<code>-?\\d{1,3})\\b)");

    private static final int MAX_ENTRIES = 10_000;
    private static final int MAX_ENTRY_LINES = 2000;
    private static final int USUAL_RANKS_PER_NODE = 8;

    private static final class Entry {
        String time = "";
        Optional<String> host = Optional.empty();
        OptionalInt rank = OptionalInt.empty();
        OptionalInt localRank = OptionalInt.empty();
        OptionalInt exitCode = OptionalInt.empty();

        boolean sharesNodeWith(int other) {
            int first = rank.orElse(0) - localRank.orElse(0);
            return other >= first && other < first + Math.max(USUAL_RANKS_PER_NODE, localRank.orElse(0) + 1);
        }
    }

    // By the prefix that srun or pdsh gives the lines, since several nodes may be writing at once.
    private final Map<String, Entry> open = new HashMap<>();
    private final List<Entry> entries = new ArrayList<>();
    private long lastLine;

    void begin(String source, LogLine line) {
        if (entries.size() + open.size() < MAX_ENTRIES) {
            open.put(source, new Entry());
            lastLine = line.line() + MAX_ENTRY_LINES;
        }
    }

    void accept(String source, LogLine line) {
        if (open.isEmpty()) {
            return;
        }
        if (line.line() > lastLine) {
            open.clear();
        }
        Entry entry = open.get(source);
        Matcher field = FIELD.matcher(line.text());
        if (entry == null || !field.find()) {
            return;
        }
        if (field.group("time") != null) {
            entry.time = field.group("time");
        } else if (field.group("host") != null) {
            entry.host = Optional.of(field.group("host"));
        } else if (field.group("rank") != null) {
            entry.rank = FailureOrigin.whole(Optional.of(field.group("rank")));
            entry.localRank = FailureOrigin.whole(Optional.of(field.group("local")));
        } else {
            entry.exitCode = FailureOrigin.whole(Optional.of(field.group("code")));
            entries.add(entry);
            open.remove(source);
        }
    }

    /**
     * The process that failed first, among those that fit the sign.
     *
     * @param victims ranks that were seen to complain of another
     */
    Optional<FailureOrigin> of(FailureEvidence sign, Set<Integer> victims) {
        OptionalInt rank = sign.origin().rank();
        boolean echo = sign.cause().isEcho();
        boolean bySignal = Set.of(FailureCause.KILLED, FailureCause.SEGFAULT, FailureCause.TERMINATED)
                .contains(sign.cause());
        List<Entry> fitting = entries.stream()
                .filter(entry -> echo || !victims.contains(entry.rank.orElse(-1)))
                .filter(entry -> echo || rank.isEmpty() || entry.sharesNodeWith(rank.getAsInt()))
                .filter(entry -> bySignal
                        ? FailureCause.ofExitCode(entry.exitCode.orElse(0)) == sign.cause()
                        : FailureCause.ofExitCode(entry.exitCode.orElse(0)) != FailureCause.TERMINATED)
                .sorted(Comparator.comparing((Entry entry) -> !entry.rank.equals(rank))
                        .thenComparing(entry -> entry.time))
                .toList();
        // The times have whole seconds, so a tie between nodes says nothing.
        boolean tied = fitting.size() > 1
                && !fitting.get(0).rank.equals(rank)
                && fitting.get(0).time.equals(fitting.get(1).time)
                && !fitting.get(0).host.equals(fitting.get(1).host);
        return fitting.stream()
                .filter(entry -> !tied)
                .findFirst()
                .map(entry -> new FailureOrigin(entry.rank, entry.localRank, entry.host, entry.exitCode));
    }
}
