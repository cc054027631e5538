package dev.cvs.training.internal.crash;

import com.google.common.base.Ascii;
import dev.cvs.log.LinePrefix;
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
            "\\bsrun: error: ([\\w.-]+): task|\\[NODE-\\d+\\(([\\w.-]+)\\)\\]|Rank \\d+, node ([\\w.-]+),|, node: ([\\w.-]+)");
    /** pdsh's prefix, which is told from a program's name by a digit. */
    private static final Pattern HOST_LABEL = Pattern.compile("(?=.*\\d)(?!python|mlx\\d|.*\\.(?:sh|py)$)[\\w.-]+");

    /** What the prefixes of a line tell. */
    static FailureOrigin of(String line) {
        String start = Ascii.truncate(line, 1000, "");
        return new FailureOrigin(
                whole(firstGroup(RANK, start)),
                OptionalInt.empty(),
                labelledHost(start).or(() -> firstGroup(HOST, start)),
                OptionalInt.empty());
    }

    /** The label nearest to the start that is not a launcher's number or tag. After a rank's tag comes the program's own text. */
    private static Optional<String> labelledHost(String line) {
        return LinePrefix.of(line).sources().stream()
                .takeWhile(source -> !source.matches("\\[(?:rank|default)\\d+]"))
                .filter(source -> !source.matches("\\d+|[\\[(].*"))
                .findFirst()
                .filter(source -> HOST_LABEL.matcher(source).matches() && line.contains(source + ": "));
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

    String words(boolean victim) {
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

    Map<String, String> labels() {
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
