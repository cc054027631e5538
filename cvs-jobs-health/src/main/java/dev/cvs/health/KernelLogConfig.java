package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.log.Patterns;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** The settings of the {@code kernel-log} check. */
@Value.Immutable
public interface KernelLogConfig {
    /** How bad a kernel message is. Later constants are worse. */
    enum Severity {
        /** The hardware corrected it, or it is worth knowing. */
        WARNING,
        /** It ends a job, but the job itself is the usual cause. */
        FAULT,
        /** The hardware or its driver is at fault. */
        CRITICAL
    }

    /** The lowest severity that fails a node. */
    @Help("The lowest severity that fails. Default: critical, but fault for saved output.")
    Optional<Severity> failOn();

    /** How far back to look, by the node's own uptime. */
    @Help("How far back to look. Default: to the boot, but what heals counts only for some days.")
    Optional<Duration> since();

    /** RE2 expressions for messages to pass over. */
    @Help("RE2 expressions for messages to pass over.")
    List<String> ignore();

    /** Refuses an expression that cannot be read, and what would hide everything. */
    @Value.Check
    default void check() {
        since().ifPresent(window -> ConfigChecks.positive("since", window));
        for (String expression : ignore()) {
            Patterns.check("ignore", expression);
            checkArgument(
                    !com.google.re2j.Pattern.compile(expression).matcher("").find(),
                    "ignore: '%s' matches an empty line",
                    expression);
        }
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link KernelLogConfig}. */
    final class Builder extends ImmutableKernelLogConfig.Builder {}
}
