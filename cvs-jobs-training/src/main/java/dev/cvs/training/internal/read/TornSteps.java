package dev.cvs.training.internal.read;

import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds a NaN or an infinity in the pieces of a step line that another rank's output has cut in two. */
final class TornSteps {
    private static final String NOT_FINITE = "[-+]?(?:nan|inf(?!o))";

    /** It may have the other rank's text glued to it. A word before "loss" makes it another loss, such as the best so far. */
    private static final Pattern NAMED =
            Pattern.compile("(?i)(?:^(?:oss|ss|s)?|lm[ _]loss|(?<![a-z] |\\w)loss|grad[ _]norm): *" + NOT_FINITE
                    + "|nan iterations: +[1-9]");

    /** The rest of a field whose name, or even the start of whose value, stayed on the first line. */
    private static final Pattern REST =
            Pattern.compile("(?i)^(?:[\\w ]{0,12}:)? *(?:" + NOT_FINITE + "|an|n|nf|f)(?: *[|,]|  | *$)");

    private TornSteps() {}

    /** The line is no whole step line. It may be the rest of one if the last step line was not whole. */
    static Optional<Finding> notFinite(LogLine line, boolean mayBeTheRest) {
        String text = line.text();
        boolean named = (text.startsWith(":") || text.contains("s:") || text.contains("norm:"))
                && NAMED.matcher(text).find();
        return named || (mayBeTheRest && REST.matcher(text).find())
                ? Optional.of(Finding.fail("not-finite", "a piece of a step line shows a NaN or an infinity")
                        .shownBy(line))
                : Optional.empty();
    }
}
