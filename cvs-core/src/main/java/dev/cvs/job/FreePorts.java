package dev.cvs.job;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.primitives.Ints;
import dev.cvs.CvsException;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds TCP ports that no socket uses on any of some nodes. */
final class FreePorts {
    // Below the range from which the kernel numbers outgoing connections, and below Kubernetes' node ports.
    private static final int FIRST = 20_000;
    private static final int END = 30_000;
    private static final int MAX_PORTS = 1000;
    private static final Command LIST_USED = Command.probe(
            "cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | tr -s ' ' : | grep -oE '[0-9]+:[0-9A-F]{8,32}:[0-9A-F]{4}:'"
                    + " | cut -d: -f3 | sort -u");

    private FreePorts() {}

    /** See {@link JobContext#freePorts}. */
    static List<Integer> on(Orchestrator orchestrator, int count, long seed) {
        checkArgument(count >= 1 && count <= MAX_PORTS, "between 1 and %s ports can be asked for", MAX_PORTS);
        // A node that does not answer is the job's to report, when it starts its work there.
        Set<Integer> used = orchestrator.exec(LIST_USED).stream()
                .flatMap(result -> result.stdout().lines())
                .flatMap(port -> Stream.ofNullable(Ints.tryParse(port.strip(), 16)))
                .collect(toSet());
        List<Integer> free = IntStream.range(FIRST, END)
                .filter(port -> !used.contains(port))
                .boxed()
                .collect(toCollection(ArrayList::new));
        if (free.size() < count) {
            throw new CvsException("fewer than " + count + " ports from " + FIRST + " to " + (END - 1) + " are free");
        }
        // At random, so that instances which ask at the same moment do not take the same ones.
        Collections.shuffle(free, new Random(seed));
        return List.copyOf(free.subList(0, count));
    }
}
