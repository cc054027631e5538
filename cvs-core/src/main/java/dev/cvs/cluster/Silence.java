package dev.cvs.cluster;

import java.time.Duration;
import java.util.Optional;

/**
 * A time in which a process wrote nothing, counted from its start by its node's clock.
 *
 * @param to absent while it lasts, as it does once the process has ended
 */
public record Silence(Duration from, Optional<Duration> to) {}
