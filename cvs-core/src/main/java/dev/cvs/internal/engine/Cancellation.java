package dev.cvs.internal.engine;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.CancelledException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The request to end one run. It interrupts the run's thread, and stays on record for the engine to find, since a listener or a
 * job may swallow an interrupt.
 */
public final class Cancellation {
    /** After the request, a listener that takes this long holds up the cleanup. */
    private static final Duration LISTENER_PATIENCE = Duration.ofSeconds(1);

    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean requested;
    private @Nullable Thread runner;
    private @Nullable Thread watchdog;
    private @Nullable Runnable listenerCall;
    private boolean listenerOverdue;

    /** Any thread may ask. Only the first request interrupts, since a second interrupt would cut the cleanup short. */
    public synchronized void request() {
        if (!requested) {
            requested = true;
            interruptRunner();
        }
    }

    /** Whether an interrupt is among the causes of the exception. */
    static boolean explains(Throwable failure) {
        return Throwables.getCausalChain(failure).stream().anyMatch(InterruptedException.class::isInstance);
    }

    boolean requested() {
        return requested;
    }

    /** Throws {@link CancelledException} if the run is to end. */
    void check() {
        if (requested) {
            throw CancelledException.after(new InterruptedException());
        }
    }

    /** Does the run on the calling thread. No interrupt comes from here afterwards. */
    <T> T covering(Supplier<T> run) {
        begin();
        try {
            return run.get();
        } finally {
            end().ifPresent(Uninterruptibles::joinUninterruptibly);
        }
    }

    /** Makes a call to a listener, and says whether it ended without being forced to. */
    boolean allow(Runnable call) {
        synchronized (this) {
            listenerCall = call;
            listenerOverdue = false;
        }
        try {
            call.run();
        } finally {
            synchronized (this) {
                listenerCall = null;
            }
        }
        synchronized (this) {
            return !listenerOverdue;
        }
    }

    private synchronized void begin() {
        runner = Thread.currentThread();
        if (requested) {
            interruptRunner();
        }
    }

    private synchronized Optional<Thread> end() {
        runner = null;
        ended.countDown();
        return Optional.ofNullable(watchdog);
    }

    private void interruptRunner() {
        if (runner != null) {
            runner.interrupt();
            watchdog = new Thread(this::watchListeners, "cvs-cancel");
            watchdog.start();
        }
    }

    @SuppressWarnings("ReferenceEquality") // It matters whether this is the very same call.
    private void watchListeners() {
        Runnable before = null;
        do {
            synchronized (this) {
                if (before != null && before == listenerCall && runner != null) {
                    listenerOverdue = true;
                    runner.interrupt();
                }
                before = listenerCall;
            }
        } while (!Uninterruptibles.awaitUninterruptibly(ended, LISTENER_PATIENCE));
    }
}
