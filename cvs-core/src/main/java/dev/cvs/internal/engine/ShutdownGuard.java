package dev.cvs.internal.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.cluster.Orchestrator;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** While it is installed, a JVM shutdown cancels the run and waits for it to clean up. */
final class ShutdownGuard implements AutoCloseable {
    private static final Duration MAX_CLEANUP = Duration.ofMinutes(3);

    /** As global as the shutdown itself: runs may share an orchestrator, so none is closed before all have cleaned up. */
    private static final Set<CountDownLatch> RUNS = ConcurrentHashMap.newKeySet();

    private final CountDownLatch finished = new CountDownLatch(1);
    private final Thread hook;

    private ShutdownGuard(Cancellation cancellation, Orchestrator orchestrator) {
        hook = new Thread(
                () -> {
                    cancellation.request();
                    awaitAllRuns();
                    // The JVM halts when its hooks return, perhaps before the caller gets to close it.
                    orchestrator.close();
                },
                "cvs-shutdown");
    }

    static ShutdownGuard install(Cancellation cancellation, Orchestrator orchestrator) {
        ShutdownGuard guard = new ShutdownGuard(cancellation, orchestrator);
        RUNS.add(guard.finished);
        try {
            Runtime.getRuntime().addShutdownHook(guard.hook);
        } catch (IllegalStateException shuttingDown) {
            cancellation.request();
        }
        return guard;
    }

    private static void awaitAllRuns() {
        long deadline = System.nanoTime() + MAX_CLEANUP.toNanos();
        for (CountDownLatch run : RUNS) {
            boolean unused = Uninterruptibles.awaitUninterruptibly(run, Duration.ofNanos(deadline - System.nanoTime()));
        }
    }

    @Override
    public void close() {
        RUNS.remove(finished);
        finished.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException ignored) {
            // The shutdown has begun, and the hook is about to return.
        }
    }
}
