package dev.cvs.rccl;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a launcher puts before each line, such as {@code " 0: "}, {@code "[1,0]<stdout>:"} or a timestamp. It is learned
 * from the table's header line: the rows have the same shape before them, perhaps with other numbers.
 */
record LauncherPrefix(Pattern shape) {
    static final LauncherPrefix NONE = like("");

    private static final int LONGEST = 300;

    static LauncherPrefix like(String example) {
        if (example.length() > LONGEST) {
            return like("");
        }
        String shape = Pattern.compile("(\\d+)|(\\s+)|[^\\d\\s]+")
                .matcher(example.strip())
                .results()
                .map(part -> part.group(1) != null
                        ? "\\s*\\d+"
                        : part.group(2) != null ? "\\s*" : Pattern.quote(part.group()))
                .collect(joining());
        return new LauncherPrefix(Pattern.compile("\\s*" + shape));
    }

    /** The line without the prefix, or nothing if it came from elsewhere. */
    Optional<String> strip(String line) {
        Matcher matcher = shape.matcher(line);
        return matcher.lookingAt() ? Optional.of(line.substring(matcher.end())) : Optional.empty();
    }
}
