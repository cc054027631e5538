package dev.cvs.burnin.internal.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.re2j.Pattern;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.List;
import java.util.Optional;

/** A user's pattern for lines that fail a node. It takes linear time, whatever it is. */
public final class FailPattern {
    private final Pattern pattern;

    private FailPattern(String expression) {
        pattern = ConfigChecks.linePattern("fail_patterns", expression);
    }

    /** Refuses an expression that cannot be read, or that any line would match. */
    @CanIgnoreReturnValue
    public static List<FailPattern> all(List<String> expressions) {
        return expressions.stream().map(FailPattern::new).toList();
    }

    public Optional<Finding> judge(LogLine line) {
        return pattern.matcher(line.text()).find()
                ? Optional.of(Finding.fail("fail-pattern", "a line matches '" + pattern + "'")
                        .shownBy(line))
                : Optional.empty();
    }
}
