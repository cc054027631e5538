package dev.cvs.jobs.internal;

import dev.cvs.Shell;
import dev.cvs.internal.shared.Bundled;
import java.time.Duration;
import java.util.Optional;

/** What the checks before every launch share. */
public final class LaunchChecks {
    /** Defines {@code refuse MESSAGE} and {@code need_program NAME}. */
    public static final String FUNCTIONS = Bundled.script(LaunchChecks.class, "checks.sh");

    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    /** Setup may install packages. */
    private static final Duration SETUP_TIMEOUT = Duration.ofMinutes(30);

    private LaunchChecks() {}

    /** The {@link #FUNCTIONS}, and then the job's {@code setup}. */
    public static String start(Optional<String> setup) {
        return FUNCTIONS
                + setup.map(script -> "set_up " + Shell.quote(script) + "\n").orElse("");
    }

    public static Duration timeout(Optional<String> setup) {
        return setup.isPresent() ? SETUP_TIMEOUT : TIMEOUT;
    }
}
