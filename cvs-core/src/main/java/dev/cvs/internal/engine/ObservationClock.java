package dev.cvs.internal.engine;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;

/** How far the runner knows what a job's processes have done. A pause, a frozen link or a backlog of output sets that back. */
final class ObservationClock {
    /** Longer than a poll takes. */
    private static final Duration LAPSE = Duration.ofSeconds(5);

    /** A job that has lost less than this part of its time had enough of it. */
    private static final int HARMLESS_PART = 10;

    private final Duration harmless;
    private Instant roundBegan;
    private Duration lag = Duration.ZERO;
    private Duration lost = Duration.ZERO;
    private boolean waitedForCommand;

    ObservationClock(Instant started, Duration timeout) {
        roundBegan = started;
        harmless = timeout.dividedBy(HARMLESS_PART);
    }

    /** All that happened before this has been delivered, for the processes that this round of polling has asked. */
    synchronized Instant heardUntil() {
        return roundBegan.minus(lag);
    }

    synchronized void lagging(Duration by) {
        lag = Comparators.max(lag, by);
    }

    /** A round in which the job waits for a command is long without being a lapse. */
    synchronized void waitedForCommand() {
        waitedForCommand = true;
    }

    synchronized void lose(Duration time) {
        lost = lost.plus(time);
    }

    synchronized void nextRound(Instant now) {
        Duration length = Duration.between(roundBegan, now);
        if (lag.compareTo(LAPSE) > 0 || (length.compareTo(LAPSE) > 0 && !waitedForCommand)) {
            lost = lost.plus(length);
        }
        roundBegan = now;
        lag = Duration.ZERO;
        waitedForCommand = false;
    }

    /** Whether the job may be late because it had to wait for the runner. */
    synchronized boolean heldUp() {
        return lost.compareTo(harmless) > 0;
    }
}
