package dev.cvs;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;

/** The engine's sense of time. Tests give it a virtual one, so that an hour's deadline passes at once. */
public interface RunClock {
    /** The present. It never goes backwards. */
    Instant now();

    /**
     * The time of day, to compare with another machine's. In a resumed job it is ahead of {@link #now}, which leaves out the
     * time in which there was no runner.
     */
    default Instant wallTime() {
        return now();
    }

    /** Lets this much time pass. */
    void sleep(Duration duration) throws InterruptedException;

    /**
     * Marks work that is about to run on a thread of its own, beside other such work. A virtual clock lets their waits
     * overlap instead of adding up.
     */
    default <T> Callable<T> branch(Callable<T> work) {
        return work;
    }

    /** Real time, unaffected by later changes to the machine's clock. */
    static RunClock system() {
        Instant origin = Instant.now();
        long originNanos = System.nanoTime();
        return new RunClock() {
            @Override
            public Instant now() {
                return origin.plusNanos(System.nanoTime() - originNanos);
            }

            @Override
            public void sleep(Duration duration) throws InterruptedException {
                Thread.sleep(duration.toMillis());
            }
        };
    }
}
