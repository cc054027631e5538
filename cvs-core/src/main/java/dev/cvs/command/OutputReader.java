package dev.cvs.command;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.cvs.Numbers;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one node's output for the configured metrics. */
final class OutputReader {
    private static final int MAX_VALUES = 10_000;

    private final String node;
    private final List<Values> perMetric;
    private @Nullable LogLine lastLine;

    OutputReader(String node, List<OutputMetric> metrics) {
        this.node = node;
        perMetric = metrics.stream().map(Values::new).toList();
    }

    static Metric declare(OutputMetric metric) {
        return new Metric(metric.name(), metric.unit(), metric.better(), List.of(), false);
    }

    void accept(LogLine line) {
        if (!line.text().isBlank()) {
            lastLine = line;
        }
        perMetric.forEach(one -> one.accept(line));
    }

    /** The names of the metrics that it has a value of. */
    Stream<String> found() {
        return perMetric.stream().filter(one -> !one.values.isEmpty()).map(one -> one.config.name());
    }

    /** A metric may be absent, unless it is among those that are owed. */
    Outcome finish(ProcessStatus ending, Set<String> owed) {
        Outcome.Builder outcome = Outcome.builder();
        ending.finding().ifPresent(finding -> outcome.addFindings(finding.shownBy(lastLine)));
        List<String> absent = new ArrayList<>();
        for (Values one : perMetric) {
            // The last value of a script that was cut short is not its result.
            if (one.config.take() == OutputMetric.Take.ALL || ending.state() == State.EXITED) {
                one.values.forEach(value -> outcome.addMeasurements(value.on(node)));
            }
            if (one.trouble != null) {
                outcome.addFindings(one.trouble.on(node));
            } else if (one.values.isEmpty()) {
                absent.add(one.config.name());
            }
        }
        if (ending.succeeded()) {
            outcome.addChecked(node);
            if (!absent.isEmpty()) {
                String message = "no line matches the pattern of " + String.join(" or ", absent);
                // One metric may be optional, but a command that yields none has measured nothing.
                Finding finding = absent.size() == perMetric.size() || !Collections.disjoint(absent, owed)
                        ? Finding.error("missing-metric", message)
                        : Finding.warning("missing-metric", message);
                outcome.addFindings(finding.on(node).shownBy(lastLine));
            }
        }
        return outcome.build();
    }

    /** The values of one metric. */
    private static final class Values {
        private final OutputMetric config;
        private final Metric metric;
        private final Matcher matcher;
        private final Deque<Measurement> values = new ArrayDeque<>();
        private @Nullable Finding trouble;

        Values(OutputMetric config) {
            this.config = config;
            metric = declare(config);
            matcher = Pattern.compile(config.pattern()).matcher("");
        }

        void accept(LogLine line) {
            // Each search may read the rest of the line, so their number is bounded too.
            int matches = 0;
            for (matcher.reset(line.text()); matches <= MAX_VALUES && matcher.find(); matches++) {
                String text = Strings.nullToEmpty(matcher.group(1)).strip();
                OptionalDouble value = Numbers.parse(text);
                if (config.take() == OutputMetric.Take.LAST
                        && !values.isEmpty()
                        && Double.isFinite(values.getLast().value())) {
                    values.removeLast();
                }
                if (value.isPresent() && values.size() < MAX_VALUES && matches < MAX_VALUES) {
                    values.add(metric.measured(value.getAsDouble()).shownBy(line));
                } else if (trouble == null) {
                    String why = value.isEmpty()
                            ? "its pattern matched '" + Ascii.truncate(text, 60, "...") + "', which is not a number"
                            : "it has more than " + MAX_VALUES + " values; narrow the pattern, or set take: last";
                    trouble = Finding.error("unreadable", metric.name() + " cannot be read: " + why)
                            .shownBy(line);
                }
            }
        }
    }
}
