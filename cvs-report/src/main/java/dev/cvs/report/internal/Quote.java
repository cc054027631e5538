package dev.cvs.report.internal;

import dev.cvs.Numbers;
import dev.cvs.result.Finding;
import java.util.Optional;
import java.util.regex.Pattern;

/** A finding's message, cut where it quotes the value that it is about. How the message is worded does not matter. */
record Quote(String before, double value, String after) {
    /** Empty unless the message has the value, or its ratio to another that a gate names, exactly once. */
    static Optional<Quote> of(Finding finding, MetricReading reading) {
        return reading.figures()
                .filter(Double::isFinite)
                .mapToObj(figure -> of(finding.message(), figure))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** The message with other text in the value's place. */
    String with(String text) {
        return before + text + after;
    }

    private static Optional<Quote> of(String message, double figure) {
        String[] parts =
                message.split("(?<![\\w.-])" + Pattern.quote(Numbers.format(figure)) + "(?![\\d%]|\\.\\d)", -1);
        return parts.length == 2 ? Optional.of(new Quote(parts[0], figure, parts[1])) : Optional.empty();
    }
}
