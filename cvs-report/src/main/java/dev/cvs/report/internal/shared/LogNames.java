package dev.cvs.report.internal.shared;

import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Whose a log of a run folder is. */
public final class LogNames {

    private LogNames() {}

    /** The node that a log is named after. The name of another may begin with it. */
    public static Optional<String> owner(String log, Set<String> nodes) {
        String name = log.substring(log.lastIndexOf('/') + 1);
        return IntStream.iterate(name.lastIndexOf('.'), end -> end > 0, end -> name.lastIndexOf('.', end - 1))
                .mapToObj(end -> name.substring(0, end))
                .filter(nodes::contains)
                .findFirst();
    }
}
