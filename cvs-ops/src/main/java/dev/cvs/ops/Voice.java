package dev.cvs.ops;

import com.google.common.base.Ascii;
import dev.cvs.jobs.internal.KeywordMatcher;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.jobs.internal.failure.UnreachablePeers;
import dev.cvs.log.LogLine;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The lines of one file that have one label, or none: those of a task, of a node, or of all that write there unlabelled. */
final class Voice {
    private static final int MAX_SIGNS = 20_000;
    private static final int MAX_LINE = 2000;

    /** An exception this close to the end was not outlived. */
    private static final int LAST_LINES = 20;

    final Path file;
    final String label;
    final FailureSigns reader;

    /** The hosts that its lines say they come from; two show that it is shared. */
    final Set<String> hosts = new HashSet<>();

    private final Map<List<Object>, FailureEvidence> signs = new LinkedHashMap<>();
    private long lastLine;

    Voice(Path file, String label, UnreachablePeers peers) {
        this.file = file;
        this.label = label;
        reader = new FailureSigns(peers, this::keep);
    }

    void accept(LogLine line, List<KeywordMatcher.Hit<Enum<?>>> hits) {
        lastLine = line.line();
        reader.accept(label, line, hits, FailureSigns.UNTIMED);
    }

    /** The first of each kind from each rank. */
    private void keep(FailureEvidence sign) {
        if (signs.size() < MAX_SIGNS) {
            signs.computeIfAbsent(
                    List.of(sign.cause(), sign.origin()),
                    unused -> new FailureEvidence(
                            sign.cause(),
                            sign.detail(),
                            sign.line()
                                    .map(line -> new LogLine(
                                            line.file(), line.line(), Ascii.truncate(line.text(), MAX_LINE, "..."))),
                            sign.origin(),
                            sign.seen()));
        }
    }

    /** In the order of their lines. */
    List<FailureEvidence> signs() {
        return Stream.concat(
                        signs.values().stream(),
                        reader.suspect().filter(sign -> lastLine - lineOf(sign) < LAST_LINES).stream())
                .sorted(Comparator.comparingLong(Voice::lineOf))
                .toList();
    }

    static long lineOf(FailureEvidence sign) {
        return sign.line().map(LogLine::line).orElse(0L);
    }
}
