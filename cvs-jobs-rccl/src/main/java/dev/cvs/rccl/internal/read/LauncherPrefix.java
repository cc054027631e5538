package dev.cvs.rccl.internal.read;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a launcher puts before each line, such as {@code " 0: "}, {@code "[1,0]<stdout>:"} or a timestamp. It is learned
 * from the table's header line: the rows have the same shape before them, perhaps with other numbers.
 */
record LauncherPrefix(Pattern shape) {
    static final LauncherPrefix NONE = new LauncherPrefix(Pattern.compile("\\s*"));
    private static final String DAY_OR_MONTH =
            "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
    private static final Pattern PART = Pattern.compile("(\\d+)|(\\s+)|(" + DAY_OR_MONTH + ")|.");

    private static final int LONGEST = 300;

    static LauncherPrefix like(String example) {
        if (example.length() > LONGEST) {
            return NONE;
        }
        String shape = PART.matcher(example.strip())
                .results()
                .map(LauncherPrefix::shapeOf)
                .collect(joining());
        return new LauncherPrefix(Pattern.compile("\\s*+" + shape));
    }

    private static String shapeOf(MatchResult part) {
        if (part.group(1) != null) {
            return "\\s*+\\d++";
        }
        if (part.group(2) != null) {
            return "\\s*+";
        }
        // A run may go on past midnight.
        return part.group(3) != null ? DAY_OR_MONTH : Pattern.quote(part.group());
    }

    /** The line without the prefix, or nothing if it came from elsewhere. */
    Optional<String> strip(String line) {
        Matcher matcher = shape.matcher(line);
        return matcher.lookingAt() ? Optional.of(line.substring(matcher.end())) : Optional.empty();
    }
}
