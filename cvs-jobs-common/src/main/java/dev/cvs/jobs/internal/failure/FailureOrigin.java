package dev.cvs.jobs.internal.failure;

import com.google.common.base.Ascii;
import dev.cvs.internal.shared.LogSources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Which process a {@link FailureEvidence} comes from, as far as that is known. */
public record FailureOrigin(OptionalInt rank, OptionalInt localRank, Optional<String> host, OptionalInt exitCode) {
    public static final FailureOrigin UNKNOWN =
            new FailureOrigin(OptionalInt.empty(), OptionalInt.empty(), Optional.empty(), OptionalInt.empty());

    // The last one counts: torchrun's own prefix, which comes first, has the rank within the node.
    private static final Pattern RANK =
            Pattern.compile("^.{0,200}(?:\\[rank-?(\\d{1,7})(?:/\\d+)?\\]|Rank (\\d{1,7})(?=: found|, node ))");
    private static final Pattern HOST = Pattern.compile(
            "\\bsrun: error: ([\\w.-]+): task|\\[NODE-\\d+\\(([\\w.-]+)\\)\\]|Rank \\d+, node ([\\w.-]+),|, node: ([\\w.-]+)"
                    + "|(?<![\\w.-])([\\w.-]++):\\d++:\\d++ \\[\\d++] (?:\\S+ )?(?:\\(\\w+\\) )?NCCL "
                    + "|Node failure on ([\\w.-]+)(?![\\w.,\\[-])|(?<![\\w.-])([\\w.-]++): Test (?:CUDA|HIP) failure \\S+ 'system not|pid=\\d+, ip=([\\d.]+)\\)");

    /** What a line tells, and the label that a launcher had put before it. */
    public static FailureOrigin of(String source, String line) {
        String start = Ascii.truncate(line, 1000, "");
        return new FailureOrigin(
                whole(firstGroup(RANK, start)),
                OptionalInt.empty(),
                LogSources.hostIn(source).or(() -> firstGroup(HOST, start)),
                OptionalInt.empty());
    }

    static OptionalInt whole(Optional<String> digits) {
        return digits.stream().mapToInt(Integer::parseInt).findAny();
    }

    public FailureOrigin withExit(OptionalInt code, OptionalInt local) {
        return new FailureOrigin(rank, local, host, code);
    }

    /** Places it on a node whose ranks start at this one. */
    public FailureOrigin on(String node, int firstRank) {
        // A rank below the node's first can only be one that was counted within the node.
        OptionalInt global = IntStream.concat(rank.stream(), localRank.stream())
                .map(given -> given < firstRank ? firstRank + given : given)
                .findFirst();
        return new FailureOrigin(global, localRank, Optional.of(node), exitCode);
    }

    public String words(boolean victim) {
        List<String> parts = new ArrayList<>();
        rank.ifPresent(number -> parts.add("rank " + number));
        host.ifPresent(parts::add);
        String who = String.join(" on ", parts);
        String exit = exitCode.isPresent() ? " with exit code " + exitCode.getAsInt() : "";
        if (who.isEmpty()) {
            return exit;
        }
        return victim ? "; reported by " + who + ", which need not be at fault" : "; " + who + " failed first" + exit;
    }

    public Map<String, String> labels() {
        Map<String, String> labels = new LinkedHashMap<>();
        rank.ifPresent(number -> labels.put("rank", Integer.toString(number)));
        host.ifPresent(name -> labels.put("host", name));
        exitCode.ifPresent(code -> labels.put("exit_code", Integer.toString(code)));
        return labels;
    }

    private static Optional<String> firstGroup(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        return matcher.find()
                ? IntStream.rangeClosed(1, matcher.groupCount())
                        .mapToObj(matcher::group)
                        .filter(Objects::nonNull)
                        .findFirst()
                : Optional.empty();
    }
}
