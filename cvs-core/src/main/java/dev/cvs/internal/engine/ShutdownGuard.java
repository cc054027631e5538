package dev.cvs.internal.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.cluster.Orchestrator;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** While it is installed, a JVM shutdown interrupts the running thread and waits for that thread to clean up. */
final class ShutdownGuard implements AutoCloseable {
    private static final Duration MAX_CLEANUP = Duration.ofMinutes(3);

    /** As global as the shutdown itself: runs may share an orchestrator, so none is closed before all have cleaned up. */
    private static final Set<CountDownLatch> RUNS = ConcurrentHashMap.newKeySet();

    private final CountDownLatch finished = new CountDownLatch(1);
    private final Thread hook;

    private ShutdownGuard(Thread runner, Orchestrator orchestrator) {
        hook = new Thread(
                () -> {
                    runner.interrupt();
                    awaitAllRuns();
                    // The JVM halts when its hooks return, perhaps before the caller gets to close it.
                    orchestrator.close();
                },
                "cvs-shutdown");
    }

    static ShutdownGuard install(Orchestrator orchestrator) {
        ShutdownGuard guard = new ShutdownGuard(Thread.currentThread(), orchestrator);
        RUNS.add(guard.finished);
        try {
            Runtime.getRuntime().addShutdownHook(guard.hook);
        } catch (IllegalStateException shuttingDown) {
            Thread.currentThread().interrupt();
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
