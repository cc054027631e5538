package dev.cvs.command;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.immutables.value.Value;

/** The configuration of a {@code command} job. */
@Value.Immutable
public interface CommandConfig {
    /** Which nodes run the command. */
    enum RunOn {
        ALL,
        /** Only the first. The others are not measured, and so are {@code SKIPPED}. */
        HEAD
    }

    /** A bash script. It stops at its first failing step, unless it has {@code set +e}. */
    @Help("A bash script. Each of its steps must succeed, unless it has 'set +e'.")
    String run();

    /** Which nodes run it. */
    @Help("Which nodes run it.")
    @Value.Default
    default RunOn runOn() {
        return RunOn.ALL;
    }

    /** The numbers to read from its output. */
    @Help("The numbers to read from its output.")
    List<OutputMetric> metrics();

    /** Refuses an empty script, which would pass without doing anything. */
    @Value.Check
    default void check() {
        checkArgument(!run().isBlank(), "run is empty");
        Set<String> names = new HashSet<>();
        metrics().forEach(metric -> checkArgument(names.add(metric.name()), "metrics has '%s' twice", metric.name()));
    }

    /** Starts an empty configuration. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link CommandConfig}. */
    final class Builder extends ImmutableCommandConfig.Builder {}
}
