package dev.cvs.health.internal.text;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Doubles;
import dev.cvs.log.LogLine;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lines of the form {@code name=value}, as our own probes print them. */
public final class KeyValues {
    private final ListMultimap<String, LogLine> lines = LinkedListMultimap.create();

    /** Lines of another form are passed over. */
    public KeyValues(List<LogLine> output) {
        for (LogLine line : output) {
            int equals = line.text().indexOf('=');
            if (equals > 0 && !valueOf(line).isEmpty()) {
                lines.put(line.text().substring(0, equals), line);
            }
        }
    }

    /** The first line that gives the name a value. */
    public @Nullable LogLine line(String name) {
        return Iterables.getFirst(lines.get(name), null);
    }

    /** Every value of the name. */
    public List<String> all(String name) {
        return lines.get(name).stream().map(KeyValues::valueOf).toList();
    }

    /** The first value of the name. */
    public Optional<String> text(String name) {
        return all(name).stream().findFirst();
    }

    /** The first value of the name, if that is a number. */
    public Optional<Double> number(String name) {
        return text(name).map(Doubles::tryParse).filter(Double::isFinite);
    }

    /** A number that the probe always prints. */
    public double required(String name) {
        return number(name).orElseThrow(() -> new UnreadableOutputException(name + " could not be read", line(name)));
    }

    private static String valueOf(LogLine line) {
        return line.text().substring(line.text().indexOf('=') + 1).strip();
    }
}
