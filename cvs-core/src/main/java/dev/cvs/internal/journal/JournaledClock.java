package dev.cvs.internal.journal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cvs.RunClock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** See {@link Journal#around(RunClock)}. */
final class JournaledClock implements RunClock {
    private final RunClock clock;
    private final Journal journal;
    private volatile @Nullable Instant lastReplayed;
    private volatile Duration away = Duration.ZERO;

    JournaledClock(RunClock clock, Journal journal) {
        this.clock = clock;
        this.journal = journal;
    }

    @Override
    public Instant now() {
        return journal.answer("now", this::live, JournaledClock::write, json -> {
            Instant then = read(json);
            lastReplayed = then;
            return then;
        });
    }

    @Override
    public Instant wallTime() {
        return journal.answer("wall-time", clock::wallTime, JournaledClock::write, JournaledClock::read);
    }

    @Override
    public void sleep(Duration duration) throws InterruptedException {
        if (!journal.replaying()) {
            journal.pause();
            clock.sleep(duration);
        }
    }

    private Instant live() {
        Instant now = clock.now();
        Instant last = lastReplayed;
        if (last != null) {
            away = Duration.between(last, now);
            lastReplayed = null;
        }
        return now.minus(away);
    }

    private static Object write(Instant time) {
        return Duration.between(Instant.EPOCH, time).toNanos();
    }

    private static Instant read(JsonNode nanos) {
        return Instant.EPOCH.plusNanos(nanos.asLong());
    }
}
