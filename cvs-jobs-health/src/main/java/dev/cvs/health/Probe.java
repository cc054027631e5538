package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.internal.shared.ConfigChecks;
import java.time.Duration;
import java.util.Optional;

/**
 * A bash script that a check wants run. A node's probes run side by side, each in a process group and under a time limit
 * of its own, in the C locale.
 *
 * @param name unique within its check; it also names the log
 * @param script it exits with 127 if a tool is missing, and with 126 if it is not permitted
 * @param summary what {@code --dry-run} shows of it
 * @param timeout in place of {@link HealthConfig#checkTimeout}
 */
public record Probe(String name, String script, String summary, Optional<Duration> timeout) {
    /** Refuses a name that no file could have, and a limit that no script could keep. */
    public Probe {
        checkArgument(
                name.matches("[A-Za-z0-9][A-Za-z0-9_.-]{0,79}"),
                "name '%s' may only have letters, digits, '_', '.' and '-'",
                name);
        timeout.ifPresent(limit -> ConfigChecks.positive("timeout", limit));
    }

    /** A probe under the job's usual time limit, which a dry run shows whole. */
    public static Probe of(String name, String script) {
        return new Probe(name, script, script.strip(), Optional.empty());
    }

    /** The same probe, which a dry run shows in these few words. */
    public Probe withSummary(String summary) {
        return new Probe(name, script, summary, timeout);
    }

    /** The same probe with a time limit of its own. */
    public Probe withTimeout(Duration timeout) {
        return new Probe(name, script, summary, Optional.of(timeout));
    }
}
