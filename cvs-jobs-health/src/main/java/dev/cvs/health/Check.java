package dev.cvs.health;

import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.ServiceLoader;

/**
 * One kind of look at a node. Found by {@link ServiceLoader}, so it needs a public constructor without arguments, and
 * keeps no state. It says what to run and judges what came back; it does no I/O of its own.
 */
public interface Check {
    /** What a suite calls it. */
    String name();

    /** One line for {@code cvs list}. */
    String description();

    /** Every metric that it may measure. */
    List<Metric> metrics();

    /**
     * What to run on each node. A check of your own finds its settings in {@link HealthConfig#options}.
     *
     * @throws IllegalArgumentException if the settings are wrong; this is first called when the suite is read
     */
    List<Probe> probes(HealthConfig config);

    /** Whether it loads the node, and so must run alone, after the quick checks. */
    default boolean exclusive() {
        return false;
    }

    /** Judges one node's readings. An exception makes this check {@code ERROR} on this node and spares the others. */
    void judge(Inspection node);

    /** For {@code cvs verify}: judges a tool's saved output. There are no readings. */
    default void judgeSaved(List<LogLine> lines, Inspection file) {
        file.report(Finding.error("unreadable", "the check '" + name() + "' cannot judge saved output"));
    }
}
