package dev.cvs.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cvs.RunClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;

/** A clock on which sleeping takes no real time. */
public final class VirtualClock implements RunClock {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);

    @SuppressWarnings("ThreadLocalUsage") // Each clock has branches of its own, and each removes its value.
    private final ThreadLocal<AtomicReference<Instant>> branches = new ThreadLocal<>();

    private volatile Instant holdAt = Instant.MAX;
    private final CountDownLatch held = new CountDownLatch(1);

    /** A clock that stands at the epoch. */
    public VirtualClock() {}

    @Override
    public Instant now() {
        return requireNonNull(timeline().get());
    }

    @Override
    public void sleep(Duration duration) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (now().isAfter(holdAt)) {
            held.countDown();
            try {
                Thread.sleep(Long.MAX_VALUE);
            } finally {
                holdAt = Instant.MAX;
            }
        }
        advance(duration);
    }

    /** Stops the time this long from now: whoever sleeps then waits for an interrupt. So a test can cancel a job that runs. */
    public void holdAfter(Duration duration) {
        checkState(held.getCount() > 0, "a clock can be held only once");
        holdAt = now().plus(duration);
    }

    /** Waits, in real time, until the clock is {@linkplain #holdAfter held}. */
    public void awaitHold() throws InterruptedException {
        if (!held.await(1, TimeUnit.MINUTES)) {
            throw new AssertionError("the clock did not get to the time of holdAfter");
        }
    }

    /** Moves the clock on. */
    public void advance(Duration duration) {
        checkArgument(!duration.isNegative(), "time cannot go backwards");
        timeline().updateAndGet(before -> before.plus(duration));
    }

    /** The work has its own time from now on. When it ends, the clock catches up with it. */
    @Override
    public <T> Callable<T> branch(Callable<T> work) {
        AtomicReference<Instant> own = new AtomicReference<>(now());
        return () -> {
            branches.set(own);
            try {
                return work.call();
            } finally {
                now.accumulateAndGet(now(), BinaryOperator.maxBy(Comparator.naturalOrder()));
                branches.remove();
            }
        };
    }

    private AtomicReference<Instant> timeline() {
        return requireNonNullElse(branches.get(), now);
    }
}
