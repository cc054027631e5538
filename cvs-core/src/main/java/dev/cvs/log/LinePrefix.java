package dev.cvs.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    private static final int MAX_LENGTH = 400;
    private static final String CLOCK = "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d++)?+";
    private static final String TIME =
            "(?:\\d{4}[-/]\\d\\d[-/]\\d\\d[T _]" + CLOCK + "(?:Z| UTC| ?[-+]\\d\\d:?\\d\\d)?+"
                    + "|(?:[A-Z][a-z]{2} ){1,2}+ ?\\d\\d? " + CLOCK + "(?:(?: [A-Z]{3,4})? 20\\d\\d\\b)?+"
                    + "|" + CLOCK + "|\\d{10}\\.\\d++)";
    private static final String STAMP = TIME + "(?::? |<std(?:out|err)>:|$)|\\[" + TIME + "]:? ?";
    private static final Pattern STAMPED = Pattern.compile(STAMP);
    private static final Pattern PART = Pattern.compile("\\s*+(?:" + STAMP + "|\\[ *+\\d++\\.\\d++]:?|<std(?:out|err)>:"
            + "|(\\[[^\\]{\"]++]|\\([^()]*\\bpid=[^()]*+\\))(?!,)(?: ?:)?"
            + "|([\\w.-]++)(?<!Error|Exception)(?::| ++\\|)(?= |$))");

    public LinePrefix {
        sources = List.copyOf(sources);
    }

    /** The prefix of a line, which may be no more than its indentation. */
    public static LinePrefix of(String line) {
        List<String> sources = new ArrayList<>();
        Matcher part = PART.matcher(line).useAnchoringBounds(false).useTransparentBounds(true);
        int limit = Math.min(line.length(), MAX_LENGTH);
        int end = 0;
        for (int parts = 0; parts < MAX_PARTS && part.region(end, limit).lookingAt(); parts++) {
            Stream.of(part.group(1), part.group(2)).filter(Objects::nonNull).forEach(sources::add);
            end = part.end();
        }
        while (end < line.length() && Character.isWhitespace(line.charAt(end))) {
            end++;
        }
        return new LinePrefix(end, sources);
    }

    /** The line without a timestamp at its very start. It keeps its indentation. */
    public static String stripTime(String line) {
        Matcher stamp = STAMPED.matcher(line);
        return stamp.lookingAt() ? line.substring(stamp.end()) : line;
    }

    /** The line without its prefix. */
    public static String strip(String line) {
        return line.substring(of(line).length());
    }
}
