package dev.cvs.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.cvs.RunClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/** A clock on which sleeping takes no real time. */
public final class VirtualClock implements RunClock {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);

    /** A clock that stands at the epoch. */
    public VirtualClock() {}

    @Override
    public Instant now() {
        return requireNonNull(now.get());
    }

    @Override
    public void sleep(Duration duration) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        advance(duration);
    }

    /** Moves the clock on. */
    public void advance(Duration duration) {
        checkArgument(!duration.isNegative(), "time cannot go backwards");
        now.updateAndGet(before -> before.plus(duration));
    }
}
