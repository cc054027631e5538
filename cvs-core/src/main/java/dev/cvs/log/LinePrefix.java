package dev.cvs.log;

import com.google.common.base.CharMatcher;
import dev.cvs.internal.shared.PrefixKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What launchers and log collectors have put before a line: timestamps, and the labels of srun, mpirun, torchrun, pdsh,
 * Ray, kubectl and Docker Compose, in any order.
 *
 * <p>One line cannot show whether {@code word: } is a host or the program's own text. It counts as a prefix unless it
 * names an exception, so use this to find where a message may start, and keep the whole line for everything else.
 *
 * @param length where the rest of the line starts, after any blanks
 * @param sources the labels without the timestamps, such as {@code 3}, {@code gpu-07} or {@code [rank3]}
 */
public record LinePrefix(int length, List<String> sources) {
    private static final int MAX_PARTS = 8;

    public LinePrefix {
        sources = List.copyOf(sources);
    }

    /** The prefix of a line, which may be no more than its indentation. */
    public static LinePrefix of(String line) {
        List<String> sources = new ArrayList<>();
        int end = afterBlanks(line, 0);
        for (int parts = 0; parts < MAX_PARTS; parts++) {
            int start = end;
            Optional<PrefixKind.Match> part = Stream.of(PrefixKind.values())
                    .flatMap(kind -> kind.at(line, start).stream())
                    .findFirst();
            if (part.isEmpty()) {
                break;
            }
            part.map(PrefixKind.Match::label).filter(label -> !label.isEmpty()).ifPresent(sources::add);
            end = afterBlanks(line, part.get().end());
        }
        return new LinePrefix(end, sources);
    }

    private static int afterBlanks(String line, int start) {
        int end = CharMatcher.whitespace().negate().indexIn(line, start);
        return end < 0 ? line.length() : end;
    }

    /** The line without a timestamp at its very start. It keeps its indentation. */
    public static String stripTime(String line) {
        return line.substring(
                PrefixKind.TIME.at(line, 0).map(PrefixKind.Match::end).orElse(0));
    }

    /** The line without its prefix. */
    public static String strip(String line) {
        return line.substring(of(line).length());
    }
}
