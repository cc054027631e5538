package dev.cvs.health.internal;

import dev.cvs.result.Metric;
import java.util.List;

/** The name of one of our checks or watchers, its line in {@code cvs list}, and what it may measure. */
public abstract class Described {
    private final String name;
    private final String description;
    private final List<Metric> metrics;

    protected Described(String name, String description, List<Metric> metrics) {
        this.name = name;
        this.description = description;
        this.metrics = metrics;
    }

    public final String name() {
        return name;
    }

    public final String description() {
        return description;
    }

    public final List<Metric> metrics() {
        return metrics;
    }
}
